//! Commands that delete runs.

use std::io::{self, Write};

use anyhow::{Context as _, ensure};
use clap::{Args, Subcommand};
use domain::values::ids::{AccountId, AppId, SubjectRef};
use entities::{
    apps::{self, Change},
    erasure::{self, Scope},
};
use serde_json::json;

use super::{context::Context, output::plain};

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
        target: Target,
        account_id: AccountId,
        subject_ref: SubjectRef,
    },
    /// Erase one account's runs, live ones and unsent events included
    DeleteAccount {
        #[command(flatten)]
        target: Target,
        account_id: AccountId,
    },
    /// Erase an app with all its runs, live ones and unsent events included
    DeleteApp(Target),
}

#[derive(Args)]
pub struct Target {
    app_id: AppId,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(command: Command, context: &Context) -> anyhow::Result<()> {
    let store = &context.store;
    let compact = matches!(command, Command::Purge { compact: true });
    let deleted = match command {
        Command::Purge { .. } => erasure::purge(store, context.settings.retention).await,
        Command::DeleteSubject { target, account_id, subject_ref } => {
            erase(context, target, Scope::Subject(account_id, subject_ref)).await?
        }
        Command::DeleteAccount { target, account_id } => {
            erase(context, target, Scope::Account(account_id)).await?
        }
        Command::DeleteApp(target) => erase(context, target, Scope::App).await?,
    };
    let runs = deleted.context("the deletion is not complete, so run the command again")?;
    if compact {
        erasure::compact(store).await.context("cannot rebuild the file")?;
    } else if runs > 0 && store.is_slow_to_rebuild().await? {
        writeln!(io::stderr(), "{NOT_REBUILT}")?;
    }
    context.output.show(&json!({ "deleted_runs": runs }), |_| format!("Runs deleted: {runs}"))
}

/// The outer error means that nothing was deleted.
async fn erase(
    context: &Context,
    target: Target,
    scope: Scope,
) -> anyhow::Result<Result<u64, entities::StoreError>> {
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
        confirm(&plain(&format!("Erase {what} app {:?}? This cannot be undone.", app.name)))?;
    }
    if let Scope::App = scope {
        apps::change(store, author, app.app_id, Change::Revoke).await?;
    }
    Ok(erasure::erase(store, author, app.app_id, &scope).await)
}

fn confirm(question: &str) -> anyhow::Result<()> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    let agreed = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    ensure!(agreed, "nothing was erased. Answer yes, or pass --yes");
    Ok(())
}
