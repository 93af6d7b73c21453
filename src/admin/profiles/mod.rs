//! The versions of the AI profile, and which of them is active.

pub mod access;
pub mod editor;
mod fields;
mod typed_url;

use actix_web::{
    HttpResponse,
    web::{Data, Path, Query},
};
use actors::Node;
use askama::Template;
use domain::{ai::AiProfile, values::endpoint::Endpoint};
use entities::{
    audit::{self, Action, AuditedChange},
    profiles::{self, StoredProfile},
};
use serde::Deserialize;

use self::access::Access;
use super::{
    HOME,
    error::PageError,
    page,
    session::{Posted, Session},
};

const HISTORY: [Action; 3] =
    [Action::AiProfileCreated, Action::AiProfileActivated, Action::AiProfileDeactivated];
const HISTORY_LENGTH: u64 = 50;

#[derive(Template)]
#[template(path = "admin/profiles.html")]
struct ProfilesPage {
    session: Session,
    rows: Vec<Row>,
    active: Option<i32>,
    previous: Option<i32>,
    /// The version that this admin has just saved or activated. A reload keeps it, however old that news is.
    changed: Option<i32>,
    history: Vec<AuditedChange>,
}

impl ProfilesPage {
    fn active_warning(&self) -> Option<(i32, &'static str)> {
        let row = self.rows.iter().find(|row| row.stored.active)?;
        Some((row.stored.profile.version, row.access.warning()?))
    }

    fn is_rollback(&self, row: &Row) -> bool {
        self.previous == Some(row.stored.profile.version)
    }

    /// Returns the changed version as long as its creation is the latest change of all.
    fn just_saved(&self) -> Option<i32> {
        let latest = self.history.first().filter(|change| change.action == Action::AiProfileCreated)?;
        self.changed.filter(|version| version.to_string() == latest.subject)
    }

    fn just_activated(&self) -> Option<i32> {
        self.changed.filter(|&version| Some(version) == self.active)
    }
}

struct Row {
    stored: StoredProfile,
    /// Where this node would send the calls.
    url: Option<Endpoint>,
    access: Access,
}

#[derive(Deserialize)]
pub struct ListQuery {
    changed: Option<i32>,
}

pub async fn list(
    node: Data<Node>,
    session: Session,
    query: Query<ListQuery>,
) -> Result<HttpResponse, PageError> {
    let (mut stored, providers) = (profiles::list(node.store()).await?, node.routing().providers());
    let active = stored.iter().find(|it| it.active).map(|it| it.profile.version);
    let activations = audit::latest(node.store(), &[Action::AiProfileActivated], HISTORY_LENGTH).await?;
    let previous = previous_version(active, &activations);
    // The sort is stable, so the others stay newest first.
    stored.sort_by_key(|it| (!it.active, Some(it.profile.version) != previous));
    let row = |stored: StoredProfile| Row {
        url: access::url_of(&stored.profile.spec.provider, &providers).cloned(),
        access: Access::of(&stored.profile.spec.provider, &providers),
        stored,
    };
    Ok(page::show(&ProfilesPage {
        session,
        active,
        previous,
        changed: query.changed,
        rows: stored.into_iter().map(row).collect(),
        history: audit::latest(node.store(), &HISTORY, HISTORY_LENGTH).await?,
    }))
}

/// Returns the version that was active most recently, other than the active one. `activations` is newest first.
fn previous_version(active: Option<i32>, activations: &[AuditedChange]) -> Option<i32> {
    activations
        .iter()
        .filter_map(|change| change.subject.parse().ok())
        .find(|&version| Some(version) != active)
}

pub async fn activate(
    node: Data<Node>,
    posted: Posted,
    version: Path<i32>,
) -> Result<HttpResponse, PageError> {
    profiles::activate(node.store(), &posted.author(), *version).await?.ok_or(PageError::NotFound)?;
    Ok(back_to_list(*version))
}

#[derive(Template)]
#[template(path = "admin/deactivate.html")]
struct DeactivatePage {
    session: Session,
    profile: AiProfile,
}

pub async fn confirm_deactivation(
    node: Data<Node>,
    session: Session,
    version: Path<i32>,
) -> Result<HttpResponse, PageError> {
    let StoredProfile { profile, active, .. } =
        profiles::find(node.store(), *version).await?.ok_or(PageError::NotFound)?;
    Ok(if active { page::show(&DeactivatePage { session, profile }) } else { page::redirect(HOME) })
}

pub async fn deactivate(
    node: Data<Node>,
    posted: Posted,
    version: Path<i32>,
) -> Result<HttpResponse, PageError> {
    let deactivated = profiles::deactivate(node.store(), &posted.author(), Some(*version)).await?;
    // The second request of a double click finds AI already off, which is what the admin asked for.
    if deactivated.is_none() && profiles::active(node.store()).await?.is_some() {
        return Err(PageError::NoLongerActive);
    }
    Ok(page::redirect(HOME))
}

fn back_to_list(changed: i32) -> HttpResponse {
    page::redirect(&format!("{HOME}?changed={changed}"))
}
