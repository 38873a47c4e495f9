<testsuite><testcase name="answer"/></testsuite>
