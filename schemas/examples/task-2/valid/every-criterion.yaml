$schema: ./task-2.schema.json
schemaVersion: 2
taskId: speed-up-import
description: Importing a large file takes under a second.
criteria:
  - id: scope
    type: changes
    description: Only the importer changes.
    allow: [/src/importer/, /tests/, /REPORT.md]
    deny: [conftest.py]
    keep: [/tests/]
    require: ['/src/importer/*.{py,pyx}']
  - id: suite
    type: suite
    tests: [/checks/]
    except: [/tests/output/]
    onChange: fail
  - id: unit
    type: run
    directory: api
    results: {format: junit, path: .handoff/reports/api.xml}
    command: [python, -m, pytest, --junitxml=out/junit.xml]
    inputs: [/src/, /tests/]
    except: ['*.md']
    outputs: [./out/]
    signers: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIENA5QOcu1VuSEG2Dzw3A+Qf4iSnt4VQsF5+6Wj3OAld ci]
  - id: tests
    type: tests
    path: out/junit.xml
    minPassed: 40
    maxSkipped: 0
    mustPass: [tests.test_import.test_large_file]
  - id: timing
    type: data
    path: out/timing.txt
    format: json
    assertions:
      - {pointer: /seconds, atLeast: 0, atMost: 0.99}
      - {pointer: /error, equals: null}
      - {pointer: /samples, schema: {type: array, minItems: 10}}
      - {schemaFile: schemas/timing.json}
  - id: report
    type: file
    path: REPORT.md
    minBytes: 200
    maxBytes: 20000
    sections: [Method, Results]
    match: ['^Status: done$']
    forbid: ['\bTODO\b']
  - id: fixture
    type: file
    path: tests/données/large.csv
    sha256: BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD
  - id: review
    type: approval
    description: The timings were taken on the large file.
    inputs: [/src/, /out/]
    except: ['*.md']
    signers:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIENA5QOcu1VuSEG2Dzw3A+Qf4iSnt4VQsF5+6Wj3OAld
ignore: [__pycache__/, '*.log', '!expected.log']
