//! `handoff schema`

mod check;
mod diff;
mod show;

use super::CommandResult;
use crate::os::parallel;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  handoff schema diff released/ schemas/

Exit codes are in each subcommand's --help.")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print a built-in schema of an input or an output, or list them
    Show(show::Args),
    /// Find what the build would refuse in a directory of schemas, and run its examples
    Check(check::Args),
    /// Prove that a change to a schema is compatible, or show a document that it breaks
    Diff(diff::Args),
}

pub fn run(args: &Args) -> CommandResult {
    parallel::with_deep_stack(|| match &args.command {
        Command::Show(args) => show::run(args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
    })
}
