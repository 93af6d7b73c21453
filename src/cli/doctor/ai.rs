//! Whether the active AI profile can be called.

use config::Settings;
use domain::ai::{self, ProviderTarget, VKey};
use entities::{Store, StoreError, profiles};

use super::{Findings, Status, reachability};

pub async fn check(findings: &mut Findings, settings: &Settings, store: &Store) -> Result<(), StoreError> {
    let Some(active) = profiles::active(store).await? else {
        let detail =
            "none is active, so runs that want AI fall back. Run `leadscore create-ai-profile --activate`";
        findings.add("ai_profile", Status::Warning, detail);
        return Ok(());
    };
    let (version, spec) = (active.profile.version, active.profile.spec.clone());
    findings.add(
        "ai_profile",
        Status::Ok,
        format!("version {version}, {} at {}", spec.model, spec.provider.kind()),
    );

    let route = ai::route(Some(active.profile.into()), VKey::from_header(b"any"), &settings.providers);
    if let Ok(route) = &route
        && let Some(fault) = reachability::fault(route.url(), settings).await
    {
        findings.add(
            "ai_provider",
            Status::Warning,
            format!("{fault}. Until that is mended, runs fall back"),
        );
    }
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
    findings.add("ai_key", status, detail);

    if settings.shutdown_grace <= 2 * spec.timeout.get() {
        let detail = "a deploy can interrupt runs. Unset AI_PLATFORM_SHUTDOWN_GRACE, or set it over twice the profile's timeout";
        findings.add("shutdown_grace", Status::Warning, detail);
    }
    Ok(())
}
