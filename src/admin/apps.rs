//! The list of apps, and revoking one.

use actix_web::{
    HttpResponse,
    http::StatusCode,
    web::{Data, Path, Query},
};
use actors::Node;
use askama::Template;
use domain::{values::ids::AppId, webhook::Protocol};
use entities::{
    apps::{self, App, Change, ChangeError},
    events::{self, Backlog},
};
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::{
    error::PageError,
    page,
    session::{Posted, Session},
};

#[derive(Template)]
#[template(path = "admin/apps.html")]
struct AppsPage {
    session: Session,
    rows: Vec<Row>,
    just_revoked: Option<App>,
    gone: Option<AppId>,
}

struct Row {
    app: App,
    has_namesake: bool,
    mapped: bool,
    /// A protocol that pending events need, and that the app's mapping no longer has.
    missing_protocol: Option<Protocol>,
    backlog: Backlog,
}

#[derive(Deserialize)]
pub struct ListQuery {
    revoked: Option<AppId>,
}

pub async fn list(
    node: Data<Node>,
    session: Session,
    query: Query<ListQuery>,
) -> Result<HttpResponse, PageError> {
    show_list(&node, session, query.revoked).await
}

/// `revoked` is the app that the admin wanted to revoke, of which the page says what is true now.
async fn show_list(node: &Node, session: Session, revoked: Option<AppId>) -> Result<HttpResponse, PageError> {
    let (apps, backlogs) = (apps::list(node.store()).await?, events::backlogs(node.store()).await?);
    let pending = events::pending_protocols(node.store()).await?;
    let found = apps.iter().find(|app| Some(app.app_id) == revoked);
    let (just_revoked, gone) =
        (found.filter(|app| !app.active).cloned(), revoked.filter(|_| found.is_none()));
    let row = |app: &App| {
        let mapped = node.routing().mapping(app.app_id).map(|mapping| mapping.protocol());
        let is_missing = |&protocol: &Protocol| {
            mapped.is_some_and(|mapped| mapped != protocol) && pending.contains(&(app.app_id, protocol))
        };
        Row {
            has_namesake: apps.iter().any(|other| other.name == app.name && other.app_id != app.app_id),
            mapped: mapped.is_some(),
            missing_protocol: Protocol::iter().find(is_missing),
            backlog: backlogs.get(&app.app_id).copied().unwrap_or_default(),
            app: app.clone(),
        }
    };
    let status = if gone.is_some() { StatusCode::NOT_FOUND } else { StatusCode::OK };
    Ok(page::render(status, &AppsPage { session, rows: apps.iter().map(row).collect(), just_revoked, gone }))
}

#[derive(Template)]
#[template(path = "admin/revoke.html")]
struct RevokePage {
    session: Session,
    app: App,
}

pub async fn confirm(node: Data<Node>, session: Session, id: Path<AppId>) -> Result<HttpResponse, PageError> {
    match apps::find(node.store(), *id).await? {
        Some(app) if app.active || app.key_prepared => Ok(page::show(&RevokePage { session, app })),
        _ => show_list(&node, session, Some(*id)).await,
    }
}

pub async fn revoke(node: Data<Node>, posted: Posted, id: Path<AppId>) -> Result<HttpResponse, PageError> {
    match apps::change(node.store(), &posted.author(), *id, Change::Revoke).await {
        Ok(app) => Ok(page::redirect(&format!("/admin/apps?revoked={}", app.app_id))),
        Err(ChangeError::Store(error)) => Err(error.into()),
        Err(_) => show_list(&node, posted.session, Some(*id)).await,
    }
}
