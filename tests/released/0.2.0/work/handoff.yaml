schemaVersion: 2
taskId: answer
criteria:
  - id: scope
    type: changes
    allow: [/answer.json, /NOTES.md]
    require: [/answer.json]
  - id: unit
    type: run
    command: [sh, test.sh]
    outputs: [junit.xml]
    signers:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIC1yCy9YY9giaGnpBPFxvnp58w8+WEsHw9KxLqTfCOHt ci
  - id: tests
    type: tests
    path: junit.xml
    mustPass: [answer]
  - id: value
    type: data
    path: answer.json
    assertions: [{pointer: /answer, equals: 42, schema: {type: integer}}]
  - id: notes
    type: file
    path: NOTES.md
    sections: [Method]
  - id: review
    type: approval
    signers:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKbsJvs7xRlek84l0m8VXuCQJJBGmn/waHPS62bZWRxb reviewer
