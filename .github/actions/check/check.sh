#!/bin/bash
# The action's one step. It uses the `handoff` on the path, or else builds the action's own version.
set -euo pipefail

# A step that ends early has this status too.
status=blocked
trap 'echo "status=$status" >>"$GITHUB_OUTPUT"' EXIT

if ! command -v handoff >/dev/null; then
    if ! command -v cargo >/dev/null; then
        echo "::error::handoff is not on the path, and there is no cargo to build it. Install it in an earlier step."
        exit 2
    fi
    echo "::notice::Building handoff, which takes minutes. To spare that, install its wheel in an earlier step."
    # From the action's directory, so that the checked work cannot choose the toolchain.
    (cd "$GITHUB_ACTION_PATH/../../.." && cargo install --locked --path . --root "$RUNNER_TEMP/handoff")
    PATH=$RUNNER_TEMP/handoff/bin:$PATH
fi

check=(handoff check)
[ -z "${INPUT_TASK:-}" ] || check+=("--task=$INPUT_TASK")
[ -z "${INPUT_ROOT:-}" ] || check+=("--root=$INPUT_ROOT")
[ -z "${INPUT_START:-}" ] || check+=("--start=$INPUT_START")
[ -z "${INPUT_BASE:-}" ] || check+=("--base=$INPUT_BASE")

# The verdict is that of the second run, which prints the annotations.
"${check[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
code=0
"${check[@]}" --format github || code=$?

case $code in
0) status=completed ;;
1) status=failed ;;
3)
    status=pending
    # Any other value fails, so that a misspelt one cannot let work through.
    [ "${INPUT_FAIL_ON_REVIEW:-}" != false ] || code=0
    ;;
esac
exit "$code"
