//! The `handoff` command.

fn main() -> std::process::ExitCode {
    handoff_verify::run_command_line()
}
