//! The command line. Each command is a thin layer over `entities`, `actors` or `domain`.

mod admins;
mod apps;
mod backup;
pub mod context;
mod doctor;
mod dry_run;
mod erasure;
mod export;
mod manual;
mod migrate;
mod notifications;
pub mod output;
pub mod profiles;
pub mod result_view;
mod usage;

use std::{
    error::Error,
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    str::FromStr,
};

use clap::{
    Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
    error::ErrorKind,
};
use config::Sources;
use entities::Purpose;
use strum::IntoEnumIterator;

use self::{context::Context, output::Output};
use crate::serve;

/// Scores leads by rules and AI, and reports each result by signed webhook.
///
/// `leadscore dev` shows the whole job with nothing to set up. For production: `migrate`, `create-app`, then `serve`.
/// Settings come from the --config file and from AI_PLATFORM_* variables.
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
    /// Try leadscore: a local database, app and receiver, the real daemon, and some sample leads
    Dev(crate::dev::Dev),
    /// Create or upgrade the database schema
    Migrate,
    /// Run the daemon
    Serve,
    /// Compute one study for the daemon
    #[command(name = serve::study_process::COMMAND, hide = true)]
    RunStudy,
    /// Check the settings, database, mappings and AI profile, and say how to mend each
    Doctor,
    #[command(flatten)]
    Apps(apps::Command),
    #[command(flatten)]
    Profiles(profiles::Command),
    /// Try an AI profile on the sample leads, or judge it with --suite. A V-Key comes from a prompt or standard input
    TestAiProfile(dry_run::TestAiProfile),
    #[command(flatten)]
    Notifications(notifications::Command),
    #[command(flatten)]
    Erasure(erasure::Command),
    #[command(flatten)]
    Admins(admins::Command),
    #[command(flatten)]
    Usage(usage::Command),
    #[command(flatten)]
    Export(export::Command),
    #[command(flatten)]
    Backup(backup::Command),
    #[command(flatten)]
    Analysis(Box<crate::analysis::Command>),
    /// Receive webhooks of both protocols, verify them and print each decision
    Listen(crate::listen::command::Args),
    /// Write the contract packs: OpenAPI, schemas, fixtures and signature vectors
    GenerateContracts(crate::contracts::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

/// What a shell reports for any other tool before `| head`.
const KILLED_BY_SIGPIPE: u8 = 141;

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return usage_error(&error),
    };
    match actix::System::new().block_on(run(cli)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if reader_has_gone(&error) => ExitCode::from(KILLED_BY_SIGPIPE),
        Err(error) => {
            complain(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    let _last_log_lines = serve::logging::FlushGuard;
    let output = Output { json: cli.json };
    let sources = Sources::from_environment(cli.config);
    let context = async || Context::open(&sources, output, Purpose::Command).await;
    match cli.command {
        Command::Dev(command) => command.run(sources.clone(), output).await,
        Command::Migrate => migrate::run(&Context::open(&sources, output, Purpose::Migration).await?).await,
        Command::Serve => serve::run(sources.clone()).await,
        Command::RunStudy => serve::study_process::run(),
        Command::Doctor => doctor::run(&sources, output).await,
        Command::Apps(command) => apps::run(command, &context().await?).await,
        Command::Profiles(command) => profiles::run(command, &context().await?).await,
        Command::TestAiProfile(command) => command.run(&context().await?).await,
        Command::Notifications(command) => notifications::run(command, &context().await?).await,
        Command::Erasure(command) => erasure::run(command, &context().await?).await,
        Command::Admins(command) => admins::run(command, &context().await?).await,
        Command::Usage(command) => usage::run(command, &context().await?).await,
        Command::Export(command) => export::run(command, &context().await?).await,
        Command::Backup(command) => backup::run(command, &sources, output).await,
        Command::Analysis(command) => command.run(output),
        Command::Listen(args) => crate::listen::command::run(args, output).await,
        Command::GenerateContracts(args) => crate::contracts::run(args),
        Command::Manual(command) => manual::run(command),
    }
}

/// Parses an enum by its names, and lists them in the help and the completions.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: IntoEnumIterator + Display + FromStr<Err: Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::iter().map(|value| &*value.to_string().leak()))
        .try_map(|name| name.parse::<T>())
}

/// clap spreads an error over paragraphs. Every failure of ours is one line.
fn usage_error(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let text = error.to_string();
    let is_problem = |line: &&str| !line.starts_with("Usage:") && !line.starts_with("For more information");
    let problem: Vec<_> = text.lines().take_while(is_problem).flat_map(str::split_whitespace).collect();
    complain(&format!("{}. See --help", problem.join(" ").replace(" tip:", ";")));
    ExitCode::from(2)
}

fn complain(line: &str) {
    _ = writeln!(io::stderr(), "{}", output::plain(line));
}

fn reader_has_gone(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
