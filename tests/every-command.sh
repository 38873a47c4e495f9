# Sourced, from the checkout, by the scripts that must hold for every command.

# every_command RUNNER PROJECT ROOT: fills and enters PROJECT, then gives RUNNER each command's arguments.
# ROOT is PROJECT's path as the binary sees it.
every_command() {
    local run=$1 project=$2 root=$3
    local event='"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "scout-report.md"}'
    cp -R docs/examples/delivery/. docs/examples/hand-off/* schemas "$project"
    cp -R docs/examples/bug-fix "$project"
    cp -R tests/released/0.1.0 "$project/released"
    cd "$project"

    "$run" init
    "$run" init --host claude
    "$run" start
    # The gate always exits 0, so only its log shows that it worked.
    XDG_STATE_HOME=$root/state "$run" gate --root bug-fix <<<'{"hook_event_name": "UserPromptSubmit", "session_id": "s"}'
    XDG_STATE_HOME=$root/state "$run" gate <<<'{"hook_event_name": "Stop", "session_id": "s"}'
    XDG_STATE_HOME=$root/state "$run" gate --log --root bug-fix
    grep -q 'nothing changed' state/handoff/turns/*/log.json
    "$run" check --root bug-fix
    ssh-keygen -q -t ed25519 -N '' -C atlas -f key
    echo "atlas $(cat key.pub)" >signers
    echo "{schemaVersion: 2, taskId: t, criteria: [{id: a, type: approval, inputs: [/out/], signers: [$(cat key.pub)]}]}" >signed.yaml
    rm .handoff/start.json
    "$run" approve a --task signed.yaml --sign key
    "$run" check --task signed.yaml
    echo '{schemaVersion: 2, taskId: t, gitignore: true, criteria: [{id: s, type: suite}]}' >out/handoff.yaml
    echo 'def test_a(): assert a' >out/test_a.py
    git init -q -b main out
    git -C out add .
    git -C out -c user.name=n -c user.email=n -c commit.gpgSign=false commit -qm m
    git -C out gc -q
    echo a >out/handoff.yaml
    echo 'def test_b(): assert b' >>out/test_a.py
    "$run" check --root out --base main
    rm -rf out/.git out/handoff.yaml out/test_a.py
    "$run" task --artifact-root out --task-id t
    "$run" receipt --task-id t --tool t --tool-version 1 --input orders.csv --output out/* --result out/totals.json
    "$run" incoming --block scout-report.md
    "$run" seal --refresh --sign key scout-report.md
    "$run" incoming --block --strict --signers signers scout-report.md
    "$run" hook <<<"{$event}"
    "$run" hook --block <<<"{$event, \"cwd\": \"$root\"}"
    "$run" audit --tree .
    "$run" seal out/report.md --from a@1.0.0 --to b@1.0.0 --kind report --objective Review
    "$run" validate task.json
    "$run" schema show task
    "$run" schema check schemas
    "$run" schema diff --write-baseline accepted.json released/schemas schemas
    "$run" completions bash
    # Last, because tests/syscalls goes on to read this run's calls.
    "$run" verify --artifact-root "$root" --input-json task.json
}
