//! The commands that work on files alone.

mod backtest;

use clap::Subcommand;

use crate::cli::{output::Output, score};

#[derive(Subcommand)]
pub enum Command {
    /// Score requests from a file, with no database and no AI
    Score(score::Score),
    /// Measure a rule set against a CSV export of leads whose outcome is known
    Backtest(backtest::Backtest),
}

impl Command {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        match self {
            Self::Score(command) => command.run(output),
            Self::Backtest(command) => command.run(output),
        }
    }
}
