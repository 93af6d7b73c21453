//! Commands that delete runs.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use anyhow::{Context as _, ensure};
use clap::{Args, Subcommand};
use domain::values::{
    ids::{AccountId, AppId, SubjectRef},
    time::Timestamp,
};
use entities::deletion::{self, Erasure, Expired, ExpiryPolicy, Rebuild, Remnants, Scope};
use serde_json::json;
use tokio::time::sleep_until;

use super::{context::Context, output::plain};
use crate::http::parameters::read_time;

const NOT_REBUILT: &str = "The SQLite file is too large to rebuild without stopping admission, so it may keep \
    fragments of the deleted runs. To clear them, run `leadscore purge --compact` at a quiet time.";

#[derive(Subcommand)]
pub enum Command {
    /// Delete the runs that are past RETENTION now, as the daemon does by itself
    Purge {
        /// Then rebuild a SQLite file of any size, so that it keeps no trace of deleted runs. Admission stops meanwhile
        #[arg(long)]
        compact: bool,
    },
    /// Erase one lead's runs, live ones and unsent events included
    DeleteSubject {
        #[command(flatten)]
        target: ErasureTarget,
        account_id: AccountId,
        subject_ref: SubjectRef,
    },
    /// Erase one account's runs, live ones and unsent events included
    DeleteAccount {
        #[command(flatten)]
        target: ErasureTarget,
        account_id: AccountId,
    },
    /// Erase an app with all its runs, live ones and unsent events included
    DeleteApp(ErasureTarget),
}

#[derive(Args)]
pub struct ErasureTarget {
    app_id: AppId,
    /// Erase only the runs created before this RFC 3339 time. The usage totals and the app then stay
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    before: Option<Timestamp>,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    read_time(text).ok_or("expected an RFC 3339 time, such as 2026-09-30T08:00:00Z")
}

const INCOMPLETE: &str = "the deletion is not complete, so run the command again";

pub async fn run(command: Command, context: &Context) -> anyhow::Result<()> {
    let (runs, rebuild, if_none) = match command {
        Command::Purge { compact } => {
            let runs = purge(context).await?;
            let rebuild = match (compact, runs) {
                (true, _) => Rebuild::Always,
                (false, 0) => Rebuild::Never,
                (false, _) => Rebuild::IfQuick,
            };
            (runs, rebuild, None)
        }
        Command::DeleteSubject { target, account_id, subject_ref } => {
            let runs = erase(context, target, Scope::Subject(account_id, subject_ref)).await?;
            (runs, Rebuild::IfQuick, Some("Check the account and the lead: they are compared exactly."))
        }
        Command::DeleteAccount { target, account_id } => {
            let runs = erase(context, target, Scope::Account(account_id)).await?;
            (runs, Rebuild::IfQuick, Some("Check the account: it is compared exactly."))
        }
        Command::DeleteApp(target) => (erase(context, target, Scope::App).await?, Rebuild::IfQuick, None),
    };
    let failure = if rebuild == Rebuild::Always { "cannot rebuild the file" } else { INCOMPLETE };
    let remnants = deletion::scrub(&context.store, rebuild).await.context(failure)?;
    ensure!(remnants != Remnants::InLog, "{INCOMPLETE}: a reader keeps deleted text in the write-ahead log");
    if runs > 0 && remnants == Remnants::Fragments {
        writeln!(io::stderr(), "{NOT_REBUILT}")?;
    }
    context.output.show(&json!({ "deleted_runs": runs }), |_| match if_none.filter(|_| runs == 0) {
        Some(advice) => format!("Runs deleted: 0\nNo run matches, so nothing was erased. {advice}"),
        None => format!("Runs deleted: {runs}"),
    })
}

/// Returns the number of runs deleted.
async fn purge(Context { store, author, settings, .. }: &Context) -> anyhow::Result<u64> {
    let (mut runs, mut undelivered) = (0, BTreeMap::<AppId, u64>::new());
    let count = |expired: Expired| {
        runs += expired.runs;
        *undelivered.entry(expired.app_id).or_default() += expired.undelivered_events;
    };
    let policy = ExpiryPolicy::new(settings.retention, &settings.retry_schedule);
    let result = deletion::expire(store, author, policy, count).await;
    for (app, events) in undelivered.into_iter().filter(|&(_, events)| events > 0) {
        writeln!(io::stderr(), "Events of app {app} that expired and were never delivered: {events}")?;
    }
    result.map(|()| runs).context(INCOMPLETE)
}

async fn erase(context: &Context, target: ErasureTarget, scope: Scope) -> anyhow::Result<u64> {
    let Context { store, author, .. } = context;
    let app = context.app(target.app_id).await?;
    if !target.yes {
        let what = match &scope {
            Scope::Subject(account, subject) => {
                format!("lead {:?} of account {:?} in", subject.as_str(), account.as_str())
            }
            Scope::Account(account) => format!("account {:?} in", account.as_str()),
            Scope::App => "all of".into(),
        };
        let since =
            target.before.map(|time| format!("the runs created before {time} of ")).unwrap_or_default();
        confirm(&plain(&format!("Erase {since}{what} app {:?}? This cannot be undone.", app.name)))?;
    }
    let erasure = Erasure { app: app.app_id, scope, before: target.before };
    let erased = erasure.run(store, author, || true).await.context(INCOMPLETE)?;
    sleep_until(erased.final_at).await;
    Ok(erased.runs)
}

fn confirm(question: &str) -> anyhow::Result<()> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    let agreed = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    ensure!(agreed, "nothing was erased. Answer yes, or pass --yes");
    Ok(())
}
