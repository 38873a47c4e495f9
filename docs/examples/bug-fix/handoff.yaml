schemaVersion: 2
taskId: cap-backoff
description: Retries wait for hours, because the delay is never capped.
criteria:
  - id: scope
    type: changes
    allow: [/backoff.py, /tests/, /NOTES.md]
    keep: [/tests/]
    deny: [conftest.py]
  - id: pytest
    type: run
    command: [python, -m, pytest, --junitxml=reports/junit.xml]
    outputs: [reports]
    except: [/NOTES.md]
  - id: tests
    type: tests
    path: reports/junit.xml
    minPassed: 3
    mustPass: [test_no_delay_passes_the_longest]
  - id: notes
    type: file
    path: NOTES.md
    sections: [Cause, Fix]
    forbid: ['\bTODO\b']
ignore: [__pycache__/, .pytest_cache/, .DS_Store]
