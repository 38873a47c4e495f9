grep -q 42 answer.json && echo '<testsuite><testcase name="answer"/></testsuite>' > junit.xml
