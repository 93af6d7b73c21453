//! The command that prints usage.

use clap::Subcommand;

use super::context::Context;

#[derive(Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _: &Context) -> anyhow::Result<()> {
    match command {}
}
