name: handoff check
description: Check work against what its task says counts as done, with annotations and a job summary.
inputs:
  task:
    description: The task. The default is handoff.yaml in the root.
    default: ''
  root:
    description: The directory that contains the work. The default is the task's.
    default: ''
  start:
    description: The start record. The default is .handoff/start.json under the root.
    default: ''
  base:
    description: A git revision, such as origin/main. The start and the task then come from where HEAD left it.
    default: ''
  fail-on-review:
    description: Whether work that waits for review or a signature fails the step. With false, it only warns.
    default: 'true'
outputs:
  status:
    description: completed, failed, blocked or pending. The step fails unless it is completed, or pending with fail-on-review false.
    value: ${{ steps.check.outputs.status }}
runs:
  using: composite
  steps:
    - id: check
      shell: bash
      # As variables, so that the shell never takes an input for code.
      env:
        INPUT_TASK: ${{ inputs.task }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_START: ${{ inputs.start }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON_REVIEW: ${{ inputs.fail-on-review }}
      run: bash "$GITHUB_ACTION_PATH/check.sh"
