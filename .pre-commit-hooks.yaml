# Each runs once on the tree: threads, payloads and references span files.
- id: handoff-audit
  name: handoff audit
  description: Check every ECL envelope against its payload, contract and thread
  language: rust
  entry: handoff audit
  args: [.]
  pass_filenames: false
  always_run: true
- id: handoff-schema-check
  name: handoff schema check
  description: Check a directory of JSON Schemas, with its examples and contracts
  language: rust
  entry: handoff schema check
  pass_filenames: false
  always_run: true
- id: handoff-check
  name: handoff check
  description: Check the work against what its task says counts as done
  language: rust
  entry: handoff check
  pass_filenames: false
  always_run: true
