//! The command that copies a SQLite database.

use clap::Subcommand;
use config::Sources;

use super::output::Output;

#[derive(Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _: &Sources, _: Output) -> anyhow::Result<()> {
    match command {}
}
