//! The command line. Each command is a thin layer over `entities`, `actors` or `domain`.

pub mod output;
pub mod result_view;
mod score;

use std::{io, path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};

use self::output::Output;

/// Scores leads by rules and AI, and reports each result by signed webhook.
#[derive(Parser)]
#[command(name = "leadscore", version, max_term_width = 110)]
pub struct Cli {
    /// A TOML file of settings. The environment overrides it
    #[arg(
        long,
        global = true,
        env = "AI_PLATFORM_CONFIG",
        value_name = "FILE",
        help_heading = "Global options"
    )]
    config: Option<PathBuf>,
    /// Print data as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score requests from a file, with no database and no AI
    Score(score::Score),
}

pub fn main() -> ExitCode {
    match actix::System::new().block_on(run(Cli::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if reader_has_gone(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::plain(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    let output = Output { json: cli.json };
    match cli.command {
        Command::Score(command) => command.run(output),
    }
}

fn reader_has_gone(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
