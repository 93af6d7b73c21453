//! `doctor`: checks an installation, and says how to mend each fault. It changes nothing and calls no one.

use anyhow::ensure;
use config::{Settings, Sources};
use domain::{
    ai::{self, ProviderTarget, VKey},
    values::ids::AppId,
    webhook::Protocol,
};
use entities::{ConnectError, Purpose, Store, StoreError, apps, events, profiles};
use serde::Serialize;
use strum::IntoEnumIterator;

use super::output::{Output, table};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// It may be intended.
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
struct Report(Vec<Finding>);

pub async fn run(sources: &Sources, output: Output) -> anyhow::Result<()> {
    let mut report = Report::default();
    report.examine(sources).await;
    output.show(&report, |Report(findings)| {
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
    let failure = report.0.iter().find(|finding| finding.status == Status::Failed);
    ensure!(failure.is_none(), "{}", failure.map_or("", |finding| &finding.detail));
    Ok(())
}

impl Report {
    fn note(&mut self, check: &'static str, status: Status, detail: impl ToString) {
        self.0.push(Finding { check, status, detail: detail.to_string() });
    }

    async fn examine(&mut self, sources: &Sources) {
        let settings = match Settings::load(sources) {
            Ok(settings) => settings,
            Err(error) => return self.note("settings", Status::Failed, error),
        };
        self.note("settings", Status::Ok, format!("valid, for {}", settings.environment));
        for warning in &settings.warnings {
            self.note("settings", Status::Warning, warning);
        }
        let store = match Store::connect(&settings.database_url, Purpose::Command).await {
            Ok(store) => store,
            Err(
                error @ (ConnectError::SchemaMissing
                | ConnectError::SchemaOlder
                | ConnectError::SchemaUnknown(_)),
            ) => {
                return self.note("schema", Status::Failed, error);
            }
            Err(error) => return self.note("database", Status::Failed, error),
        };
        self.note(
            "database",
            Status::Ok,
            if store.file().is_some() { "SQLite, for one daemon" } else { "PostgreSQL" },
        );
        if let Err(error) = store.check_writable().await {
            self.note(
                "database",
                Status::Failed,
                format!("it takes no writes, so no run can be admitted: {error}"),
            );
        }
        self.note("schema", Status::Ok, "current");
        let checks = [self.mappings(&settings, &store).await, self.ai(&settings, &store).await];
        for error in checks.into_iter().filter_map(Result::err) {
            self.note("database", Status::Failed, error);
        }
        store.close().await;
    }

    async fn mappings(&mut self, settings: &Settings, store: &Store) -> Result<(), StoreError> {
        let (apps, backlogs) = (apps::list(store).await?, events::backlogs(store).await?);
        if apps.is_empty() {
            self.note("apps", Status::Warning, "there is no app. Run `leadscore create-app --name NAME`");
        }
        for app in &apps {
            let (id, backlog) = (app.app_id, backlogs.get(&app.app_id).copied().unwrap_or_default());
            match settings.webhooks.get(&id) {
                Some(mapping) => self.protocol(store, id, mapping.protocol()).await?,
                None if (app.active && app.lead_scoring) || backlog.pending > 0 => {
                    let detail =
                        format!("app {id} has no webhook mapping. Add it to AI_PLATFORM_APP_WEBHOOKS");
                    self.note("mapping", Status::Failed, detail);
                }
                None => {}
            }
            if backlog.dead > 0 {
                let mend = format!(
                    "Mend its receiver, then run `leadscore redeliver-notification --dead --app {id}`"
                );
                self.note(
                    "events",
                    Status::Warning,
                    format!("app {id} has dead events: {}. {mend}", backlog.dead),
                );
            }
        }
        for id in settings.webhooks.keys().filter(|&&id| apps.iter().all(|app| app.app_id != id)) {
            let detail =
                format!("there is no app {id}. Correct or remove its entry in AI_PLATFORM_APP_WEBHOOKS");
            self.note("mapping", Status::Warning, detail);
        }
        Ok(())
    }

    async fn protocol(&mut self, store: &Store, app_id: AppId, mapped: Protocol) -> Result<(), StoreError> {
        self.note("mapping", Status::Ok, format!("app {app_id} gets {mapped}"));
        for protocol in Protocol::iter().filter(|&protocol| protocol != mapped) {
            if events::pending_protocols(store).await?.contains(&(app_id, protocol)) {
                let detail = format!(
                    "app {app_id} has pending events for {protocol}. Map it to that protocol until they are sent"
                );
                self.note("events", Status::Failed, detail);
            }
        }
        Ok(())
    }

    async fn ai(&mut self, settings: &Settings, store: &Store) -> Result<(), StoreError> {
        let Some(active) = profiles::active(store).await? else {
            let detail = "none is active, so runs that want AI fall back. Run `leadscore create-ai-profile --activate`";
            self.note("ai_profile", Status::Warning, detail);
            return Ok(());
        };
        let (version, spec) = (active.profile.version, active.profile.spec.clone());
        self.note(
            "ai_profile",
            Status::Ok,
            format!("version {version}, {} at {}", spec.model, spec.provider.kind()),
        );

        let route = ai::route(Some(active.profile.into()), VKey::from_header(b"any"), &settings.providers);
        let (status, detail) = match (route, &spec.provider) {
            (Err(_), ProviderTarget::AiHub) => {
                (Status::Failed, "AIHub has no URL. Set AI_PLATFORM_AIHUB_URL".into())
            }
            (Err(_), ProviderTarget::OpenAiCompatible(url)) => (
                Status::Failed,
                format!("{url} is not called in production. Activate a profile with an https URL"),
            ),
            (Ok(_), ProviderTarget::AiHub) => (Status::Ok, "each request brings its own V-Key".into()),
            (Ok(route), ProviderTarget::OpenAiCompatible(url)) => match route.expose_bearer() {
                Some(_) => (Status::Ok, format!("a key is set for {url}")),
                None => (
                    Status::Warning,
                    format!("{url} gets no key. If it needs one, set AI_PLATFORM_PROVIDER_KEYS"),
                ),
            },
        };
        self.note("ai_key", status, detail);

        if settings.shutdown_grace <= 2 * spec.timeout.get() {
            let detail = "a deploy can interrupt runs. Set AI_PLATFORM_SHUTDOWN_GRACE over twice the profile's timeout";
            self.note("shutdown_grace", Status::Warning, detail);
        }
        Ok(())
    }
}
