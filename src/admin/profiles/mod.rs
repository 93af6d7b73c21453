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
    just_changed: Option<i32>,
    history: Vec<AuditedChange>,
}

impl ProfilesPage {
    fn active_warning(&self) -> Option<(i32, &'static str)> {
        let row = self.rows.iter().find(|row| row.stored.active)?;
        Some((row.stored.profile.version, row.access.warning()?))
    }

    fn is_rollback(&self, row: &Row) -> bool {
        self.active.is_some() && self.previous == Some(row.stored.profile.version)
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
    let versions: Vec<_> = stored.iter().map(|it| it.profile.version).collect();
    let active = stored.iter().find(|it| it.active).map(|it| it.profile.version);
    let activations = audit::latest(node.store(), &[Action::AiProfileActivated], HISTORY_LENGTH).await?;
    let previous = previous_version(active, &activations, &versions);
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
        just_changed: query.changed.filter(|version| versions.contains(version)),
        rows: stored.into_iter().map(row).collect(),
        history: audit::latest(node.store(), &HISTORY, HISTORY_LENGTH).await?,
    }))
}

/// Returns the version that was active before this one or, if none was, the next older one. Both lists are newest
/// first.
fn previous_version(active: Option<i32>, activations: &[AuditedChange], versions: &[i32]) -> Option<i32> {
    let mut activated = activations.iter().filter_map(|change| change.subject.parse().ok());
    let next_older =
        || versions.iter().copied().find(|&version| active.is_some_and(|active| version < active));
    activated.find(|&version| Some(version) != active).or_else(next_older)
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
