//! `doctor`: checks an installation, and says how to mend each fault. It changes nothing, and sends no HTTP request.

mod ai;
mod database;
mod reachability;
mod webhooks;

use anyhow::ensure;
use config::{Settings, Sources};
use serde::Serialize;

use super::output::{Output, table};
use crate::serve::open_files::OpenFiles;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// The operator may intend this.
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: Status,
    detail: String,
}

#[derive(Default, Serialize)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, check: &'static str, status: Status, detail: impl ToString) {
        self.0.push(Finding { check, status, detail: detail.to_string() });
    }
}

pub async fn run(sources: &Sources, output: Output) -> anyhow::Result<()> {
    let mut findings = Findings::default();
    match Settings::load(sources) {
        Ok(settings) => check_all(&mut findings, &settings).await,
        Err(error) => findings.add("settings", Status::Failed, error),
    }
    output.show(&findings, |Findings(findings)| {
        let row = |finding: &Finding| {
            let status = match finding.status {
                Status::Ok => "ok",
                Status::Warning => "warning",
                Status::Failed => "FAILED",
            };
            [status.into(), finding.check.into(), finding.detail.clone()]
        };
        table(["STATUS", "CHECK", "DETAIL"], findings.iter().map(row))
    })?;
    let failure = findings.0.iter().find(|finding| finding.status == Status::Failed);
    ensure!(failure.is_none(), "{}", failure.map_or("", |finding| &finding.detail));
    Ok(())
}

async fn check_all(findings: &mut Findings, settings: &Settings) {
    findings.add("settings", Status::Ok, format!("valid, for {}", settings.environment));
    for warning in &settings.warnings {
        findings.add("settings", Status::Warning, warning);
    }
    if let Some(warning) = OpenFiles::raise_limit(settings).warning() {
        findings.add("open_files", Status::Warning, warning);
    }
    let Some(store) = database::check(findings, settings).await else { return };
    let checks =
        [webhooks::check(findings, settings, &store).await, ai::check(findings, settings, &store).await];
    for error in checks.into_iter().filter_map(Result::err) {
        findings.add("database", Status::Failed, error);
    }
    store.close().await;
}
