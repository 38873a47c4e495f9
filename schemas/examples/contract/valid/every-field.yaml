contract_version: "1.0"
from: planner
to: builder
edge_origin: implicit
notes: The builder picks up any plan that is left in the queue.
performatives_allowed: [DELEGATE, INFORM]
artifacts:
  - kind: plan
    schema_ref: docs/plan.md
    required_sections: [goal, steps]
    evidence_anchor_required: true
context_delta:
  token_budget_max: 2000
  required_handles: [plan.md]
trust_level: standard
