<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="passes" time="0.003277" classname="test"/>
	<testcase name="fails" time="0.001239" classname="test" failure="'a\n  ...\nok 3 - x' == 'b'">
		<failure type="testCodeFailure" message="'a\n  ...\nok 3 - x' == 'b'">
[Error [ERR_TEST_FAILURE]: 'a\n  ...\nok 3 - x' == 'b'] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 'a\n  ...\nok 3 - x' == 'b'
      at TestContext.&lt;anonymous> (/shop/test/node.js:5:28)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 'a\n  ...\nok 3 - x',
    expected: 'b',
    operator: '=='
  }
}
		</failure>
	</testcase>
	<testcase name="skipped" time="0.000126" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="expected failure" time="0.000227" classname="test" failure="Failed">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="Failed">
[Error [ERR_TEST_FAILURE]: Failed] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Failed
      at TestContext.&lt;anonymous> (/shop/test/node.js:7:55)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail'
  }
}
		</failure>
	</testcase>
	<testcase name="a # SKIP \ inthe name" time="0.000137" classname="test"/>
	<testsuite name="parent" time="0.001775" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="host">
		<testcase name="first" time="0.000455" classname="test"/>
		<testcase name="second" time="0.000429" classname="test" failure="Failed">
			<failure type="testCodeFailure" message="Failed">
Error [ERR_TEST_FAILURE]: Failed
    at TestContext.&lt;anonymous> (/shop/test/node.js:11:11) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Failed
      at TestContext.&lt;anonymous> (/shop/test/node.js:11:39)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at TestContext.test (node:internal/test_runner/test:292:20)
      at TestContext.&lt;anonymous> (/shop/test/node.js:11:11)
      at async Test.run (node:internal/test_runner/test:797:9)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail'
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testsuite name="parent that fails" time="0.002275" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="host">
		<testcase name="child" time="0.000320" classname="test"/>
	</testsuite>
	<testsuite name="group" time="0.000866" disabled="0" errors="0" tests="2" failures="0" skipped="0" hostname="host">
		<testsuite name="inner" time="0.000390" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="host">
			<testcase name="inside" time="0.000152" classname="test"/>
		</testsuite>
		<testcase name="empty" time="0.000131" classname="test"/>
	</testsuite>
	<testcase name="skipped group" time="0.000072" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<!-- tests 11 -->
	<!-- suites 4 -->
	<!-- pass 5 -->
	<!-- fail 4 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 151.25171 -->
</testsuites>
