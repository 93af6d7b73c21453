//! The command that prints usage.

use anyhow::Context as _;
use chrono::NaiveDate;
use clap::Subcommand;
use domain::values::ids::{AccountId, AppId};
use entities::{
    Store, StoreError, apps,
    usage::{self, UsageFilter, UsageRow},
};
use serde::Serialize;

use super::{
    context::Context,
    output::{or_dash, table},
};
use crate::usage::{DailyUsage, parse_day, period};

const ROWS_PER_QUERY: u32 = 10_000;

#[derive(Subcommand)]
pub enum Command {
    /// Print runs and AI tokens by day, account and AI profile
    Usage {
        /// Only this app's
        #[arg(long, value_name = "APP_ID")]
        app: Option<AppId>,
        /// Only this account's
        #[arg(long, value_name = "ACCOUNT_ID")]
        account: Option<AccountId>,
        /// The first UTC day, such as 2026-09-01 [default: 30 days before --to]
        #[arg(long, value_name = "DAY", value_parser = day)]
        from: Option<NaiveDate>,
        /// The last UTC day [default: today]
        #[arg(long, value_name = "DAY", value_parser = day)]
        to: Option<NaiveDate>,
    },
}

#[derive(Serialize)]
struct UsageReport {
    usage: Vec<AppUsage>,
}

#[derive(Serialize)]
struct AppUsage {
    app_id: AppId,
    #[serde(flatten)]
    totals: DailyUsage,
}

fn day(text: &str) -> Result<NaiveDate, String> {
    parse_day(text).map_err(|expected| format!("expected {expected}"))
}

pub async fn run(
    Command::Usage { app, account, from, to }: Command,
    context: &Context,
) -> anyhow::Result<()> {
    let store = &context.store;
    let (from, to) = period(from, to, store.now().utc().date_naive())
        .context("--from is after --to, whose default is today")?;
    let apps = match app {
        Some(app) => vec![context.app(app).await?],
        None => apps::list(store).await?,
    };
    let mut usage = Vec::new();
    for app_id in apps.iter().map(|app| app.app_id) {
        let rows = all_rows(store, &UsageFilter { app_id, account_id: account.clone(), from, to }).await?;
        usage.extend(rows.into_iter().map(|row| AppUsage { app_id, totals: row.into() }));
    }
    context.output.show(&UsageReport { usage }, |report| {
        if report.usage.is_empty() { format!("No runs from {from} to {to}.") } else { as_table(report) }
    })
}

async fn all_rows(store: &Store, filter: &UsageFilter) -> Result<Vec<UsageRow>, StoreError> {
    let mut rows: Vec<UsageRow> = Vec::new();
    loop {
        let page = usage::page(store, filter, rows.last().map(|row| &row.key), ROWS_PER_QUERY).await?;
        let is_last = page.len() < ROWS_PER_QUERY as usize;
        rows.extend(page);
        if is_last {
            return Ok(rows);
        }
    }
}

fn as_table(report: &UsageReport) -> String {
    let header = [
        "APP",
        "DAY",
        "ACCOUNT",
        "PROFILE",
        "MODEL",
        "RUNS",
        "HYBRID",
        "REUSED",
        "FALLBACKS",
        "PROMPT TOKENS",
        "COMPLETION TOKENS",
    ];
    let row = |AppUsage { app_id, totals }: &AppUsage| {
        [
            app_id.to_string(),
            totals.day.to_string(),
            totals.account_id.as_str().to_owned(),
            or_dash(totals.ai_profile_version),
            or_dash(totals.model.as_ref()),
            totals.runs.to_string(),
            totals.hybrid.to_string(),
            totals.reused.to_string(),
            totals.fallbacks.to_string(),
            totals.prompt_tokens.to_string(),
            totals.completion_tokens.to_string(),
        ]
    };
    table(header, report.usage.iter().map(row))
}
