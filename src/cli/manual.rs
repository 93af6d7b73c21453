//! Commands that describe the command line, for packages and shells.

use std::{fs, path::PathBuf};

use anyhow::Context as _;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use super::{Cli, output::print};

#[derive(Subcommand)]
pub enum Command {
    /// Print completions for a shell
    Completions { shell: Shell },
    /// Write the manual pages into a folder
    Man { folder: PathBuf },
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "leadscore", &mut script);
            Ok(print(&String::from_utf8(script)?)?)
        }
        Command::Man { folder } => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}. Name another folder", folder.display())),
    }
}
