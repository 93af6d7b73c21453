//! The list of apps, and revoking one.

use actix_web::{
    HttpResponse,
    web::{Data, Path, Query},
};
use actors::Node;
use askama::Template;
use domain::values::ids::AppId;
use entities::{
    apps::{self, App, Change, ChangeError},
    events::{self, Backlog},
};
use serde::Deserialize;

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
    just_revoked: Option<String>,
}

struct Row {
    app: App,
    mapped: bool,
    backlog: Backlog,
}

#[derive(Deserialize)]
pub struct Done {
    revoked: Option<AppId>,
}

pub async fn list(node: Data<Node>, session: Session, done: Query<Done>) -> Result<HttpResponse, PageError> {
    let (apps, backlogs) = (apps::list(node.store()).await?, events::backlogs(node.store()).await?);
    let just_revoked =
        apps.iter().find(|app| !app.active && Some(app.app_id) == done.revoked).map(|app| app.name.clone());
    let row = |app: App| Row {
        mapped: node.routing().mapping(app.app_id).is_some(),
        backlog: backlogs.get(&app.app_id).copied().unwrap_or_default(),
        app,
    };
    Ok(page::show(&AppsPage { session, rows: apps.into_iter().map(row).collect(), just_revoked }))
}

#[derive(Template)]
#[template(path = "admin/revoke.html")]
struct RevokePage {
    session: Session,
    app: App,
}

pub async fn confirm(node: Data<Node>, session: Session, id: Path<AppId>) -> Result<HttpResponse, PageError> {
    let app = apps::find(node.store(), *id).await?.ok_or(PageError::NotFound)?;
    Ok(page::show(&RevokePage { session, app }))
}

pub async fn revoke(node: Data<Node>, posted: Posted, id: Path<AppId>) -> Result<HttpResponse, PageError> {
    match apps::change(node.store(), &posted.author(), *id, Change::Revoke).await {
        Ok(app) => Ok(page::redirect(&format!("/admin/apps?revoked={}", app.app_id))),
        Err(ChangeError::Store(error)) => Err(error.into()),
        Err(ChangeError::NoSuchApp(_) | ChangeError::NoPreparedKey(_) | ChangeError::IdTaken(_)) => {
            Err(PageError::NotFound)
        }
    }
}
