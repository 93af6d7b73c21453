//! The command that copies a SQLite database.

use clap::Subcommand;

use super::context::Context;

#[derive(Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _: &Context) -> anyhow::Result<()> {
    match command {}
}
