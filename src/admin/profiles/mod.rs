//! The versions of the AI profile, and which of them is active.

pub mod editor;

use actix_web::{
    HttpResponse,
    web::{Data, Path, Query},
};
use actors::Node;
use askama::Template;
use domain::{
    ai::{ProviderAccess, ProviderTarget},
    values::endpoint::Endpoint,
};
use entities::{
    audit::{self, Action, Change},
    profiles::{self, StoredProfile},
};
use serde::Deserialize;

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
    just_changed: Option<i32>,
    history: Vec<Change>,
}

impl ProfilesPage {
    fn is_rollback(&self, row: &Row) -> bool {
        self.active.is_some_and(|active| row.stored.profile.version < active)
    }
}

struct Row {
    stored: StoredProfile,
    /// Where this node would send the calls.
    url: Option<Endpoint>,
    access: Access,
}

enum Access {
    ServerKey,
    NoServerKey,
    CallersKey,
    NoAiHubUrl,
    NeedsHttps,
}

impl Row {
    fn new(stored: StoredProfile, providers: &ProviderAccess) -> Self {
        let provider = &stored.profile.spec.provider;
        let url = provider.base_url().or(providers.aihub_url.as_ref()).cloned();
        let access = match (provider, &url) {
            (_, None) => Access::NoAiHubUrl,
            (_, Some(url)) if !url.is_allowed_in(providers.environment) => Access::NeedsHttps,
            (ProviderTarget::AiHub, _) => Access::CallersKey,
            (_, Some(url)) if providers.keys.contains_key(url) => Access::ServerKey,
            _ => Access::NoServerKey,
        };
        Self { stored, url, access }
    }
}

#[derive(Deserialize)]
pub struct Done {
    changed: Option<i32>,
}

pub async fn list(node: Data<Node>, session: Session, done: Query<Done>) -> Result<HttpResponse, PageError> {
    let (stored, providers) = (profiles::list(node.store()).await?, node.routing().providers());
    Ok(page::show(&ProfilesPage {
        session,
        active: stored.iter().find(|it| it.active).map(|it| it.profile.version),
        just_changed: stored
            .iter()
            .map(|it| it.profile.version)
            .find(|&version| Some(version) == done.changed),
        rows: stored.into_iter().map(|stored| Row::new(stored, &providers)).collect(),
        history: audit::latest(node.store(), &HISTORY, HISTORY_LENGTH).await?,
    }))
}

pub async fn activate(
    node: Data<Node>,
    posted: Posted,
    version: Path<i32>,
) -> Result<HttpResponse, PageError> {
    profiles::activate(node.store(), &posted.author(), *version).await?.ok_or(PageError::NotFound)?;
    Ok(back_to_list(*version))
}

pub async fn deactivate(
    node: Data<Node>,
    posted: Posted,
    version: Path<i32>,
) -> Result<HttpResponse, PageError> {
    profiles::deactivate(node.store(), &posted.author(), Some(*version))
        .await?
        .ok_or(PageError::NoLongerActive)?;
    Ok(page::redirect(HOME))
}

fn back_to_list(changed: i32) -> HttpResponse {
    page::redirect(&format!("{HOME}?changed={changed}"))
}
