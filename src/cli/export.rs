//! The command that exports an app's runs.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::ensure;
use clap::Subcommand;
use domain::values::ids::{AccountId, AppId, SubjectRef};
use entities::runs::export::{Export, ExportedRun};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::context::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Write each run with its request as a line of JSON, for backtest --runs or for a customer who asks for their data
    ExportRuns {
        app_id: AppId,
        /// Only this account's runs
        #[arg(long, value_name = "ACCOUNT_ID")]
        account: Option<AccountId>,
        /// Only this lead's runs
        #[arg(long, value_name = "SUBJECT_REF", requires = "account")]
        subject: Option<SubjectRef>,
    },
}

pub async fn run(
    Command::ExportRuns { app_id, account, subject }: Command,
    context: &Context,
) -> anyhow::Result<()> {
    context.app(app_id).await?;
    let mut export = Export::start(&context.store, &context.author, app_id, account, subject).await?;
    let (mut out, progress, mut unreadable) = (BufWriter::new(io::stdout()), progress()?, 0);
    loop {
        let page = export.next_page().await?;
        if page.is_empty() {
            break;
        }
        progress.inc(page.len() as u64);
        for ExportedRun { run_id, request, detail } in page {
            match detail {
                Ok(detail) => {
                    writeln!(out, r#"{{"request":{request},"run":{}}}"#, serde_json::to_string(&detail)?)?
                }
                Err(error) => {
                    unreadable += 1;
                    writeln!(io::stderr(), "run {run_id} is left out: {error}")?;
                }
            }
        }
    }
    out.flush()?;
    if export.finish().await? == 0 {
        writeln!(io::stderr(), "note: no run matches")?;
    }
    ensure!(unreadable == 0, "the export lacks {unreadable} of the runs, which cannot be read");
    Ok(())
}

/// Returns a progress bar, which is hidden where the runs themselves scroll by on the terminal.
fn progress() -> anyhow::Result<ProgressBar> {
    let bar = if io::stdout().is_terminal() { ProgressBar::hidden() } else { ProgressBar::no_length() };
    Ok(bar
        .with_style(ProgressStyle::with_template("Exported {human_pos} runs")?)
        .with_finish(ProgressFinish::AndClear))
}
