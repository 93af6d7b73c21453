//! The command that creates or upgrades the schema.

use std::{
    io::{self, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use entities::{
    DatabaseInfo,
    schema::{self, Progress},
};
use parking_lot::Mutex;
use serde_json::json;

use super::context::Context;

const REPORT_INTERVAL: Duration = Duration::from_secs(2);

pub async fn run(context: &Context) -> anyhow::Result<()> {
    let last_report = Arc::new(Mutex::new(None));
    let applied =
        schema::migrate(&context.store, move |progress| report(progress, &mut last_report.lock())).await?;
    context.store.close().await;
    let database = DatabaseInfo::of(&context.settings.database_url, context.settings.environment)?;
    for warning in context.settings.warnings.iter().map(ToString::to_string).chain(database.warnings) {
        super::complain(&format!("warning: {warning}"));
    }
    context.output.show(&json!({ "applied": applied }), |_| match applied.as_slice() {
        [] => "The schema is already current.".into(),
        names => format!("Applied {}. The schema is current.", names.join(", ")),
    })
}

/// Writes whole lines and no bar, since a migration mostly runs where its output is a log.
fn report(progress: Progress, last_report: &mut Option<Instant>) {
    let line = match progress {
        Progress::Step(step) => step.into(),
        Progress::CopiedRuns { done, total } => {
            if done < total && last_report.is_some_and(|time| time.elapsed() < REPORT_INTERVAL) {
                return;
            }
            *last_report = Some(Instant::now());
            format!("copied {done} of {total} runs")
        }
    };
    _ = writeln!(io::stderr(), "migrate: {line}");
}
