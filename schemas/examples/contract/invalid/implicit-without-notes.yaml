fails_at: /notes
document:
  contract_version: "1.0"
  from: planner
  to: builder
  edge_origin: implicit
  performatives_allowed: [DELEGATE]
  artifacts: [{ kind: plan, schema_ref: docs/plan.md }]
