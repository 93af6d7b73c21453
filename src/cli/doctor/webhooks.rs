//! Whether each app's events can be delivered.

use config::Settings;
use domain::{values::ids::AppId, webhook::Protocol};
use entities::{Store, StoreError, apps, events};
use futures_util::future::join_all;
use strum::IntoEnumIterator;

use super::{Findings, Status, reachability};

pub async fn check(findings: &mut Findings, settings: &Settings, store: &Store) -> Result<(), StoreError> {
    let (apps, backlogs) = (apps::list(store).await?, events::backlogs(store).await?);
    let pending = events::pending_protocols(store).await?;
    if apps.is_empty() {
        findings.add("apps", Status::Warning, "there is no app. Run `leadscore create-app --name NAME`");
    }
    for app in &apps {
        let (id, backlog) = (app.app_id, backlogs.get(&app.app_id).copied().unwrap_or_default());
        match settings.webhooks.get(&id) {
            Some(mapping) => {
                check_protocol(findings, id, mapping.protocol(), |it| pending.contains(&(id, it)))
            }
            None if (app.active && app.lead_scoring) || backlog.pending > 0 => {
                let detail = format!("app {id} has no webhook mapping. Add it to AI_PLATFORM_APP_WEBHOOKS");
                findings.add("mapping", Status::Failed, detail);
            }
            None => {}
        }
        if backlog.dead > 0 {
            let mend =
                format!("Mend its receiver, then run `leadscore redeliver-notification --dead --app {id}`");
            findings.add(
                "events",
                Status::Warning,
                format!("app {id} has dead events: {}. {mend}", backlog.dead),
            );
        }
    }
    for id in settings.webhooks.keys().filter(|&&id| apps.iter().all(|app| app.app_id != id)) {
        let detail = format!(
            "there is no app {id}. Run `leadscore create-app --id {id} --name NAME`, or correct its entry in \
             AI_PLATFORM_APP_WEBHOOKS"
        );
        findings.add("mapping", Status::Warning, detail);
    }
    check_receivers(findings, settings).await;
    Ok(())
}

fn check_protocol(
    findings: &mut Findings,
    id: AppId,
    mapped: Protocol,
    is_pending: impl Fn(Protocol) -> bool,
) {
    findings.add("mapping", Status::Ok, format!("app {id} gets {mapped}"));
    for protocol in Protocol::iter().filter(|&protocol| protocol != mapped && is_pending(protocol)) {
        let detail = format!(
            "app {id} has pending events for {protocol}. Map it to that protocol until they are sent"
        );
        findings.add("events", Status::Failed, detail);
    }
}

async fn check_receivers(findings: &mut Findings, settings: &Settings) {
    let faults = settings.webhooks.iter().map(async |(id, mapping)| {
        let fault = reachability::fault(mapping.url.url(), settings).await?;
        Some(format!(
            "the webhook of app {id} cannot be reached: {fault}. Start its receiver, or correct its url"
        ))
    });
    for detail in join_all(faults).await.into_iter().flatten() {
        findings.add("receiver", Status::Warning, detail);
    }
}
