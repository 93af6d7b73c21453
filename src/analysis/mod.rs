//! The commands that work on files alone. Each is a thin layer over the `analysis` crate.

mod backtest;
mod bar;
mod files;
mod options;
mod outcomes;
mod report;
mod runs;
mod score;
mod suggest;

use clap::Subcommand;

use crate::cli::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Learn readable rules from the profiles and chats of leads whose outcome is known
    Suggest(suggest::Suggest),
    /// Measure a rule set, or the scores of exported runs, against leads whose outcome is known
    Backtest(backtest::Backtest),
    /// Score a sheet of leads, or whole requests, with no database and no AI
    Score(score::Score),
}

impl Command {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        match self {
            Self::Suggest(command) => command.run(output),
            Self::Backtest(command) => command.run(output),
            Self::Score(command) => command.run(output),
        }
    }
}
