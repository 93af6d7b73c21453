//! The form for a new version.

use std::iter;

use actix_web::{
    HttpResponse,
    http::StatusCode,
    web::{Data, Query},
};
use actors::Node;
use askama::Template;
use domain::ai::{OutputMode, ProviderKind, ReasoningEffort, TokenLimitField};
use entities::profiles;
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::{
    fields::{Errors, Fields, NOT_SENT},
    typed_url,
};
use crate::admin::{
    error::PageError,
    page,
    session::{Posted, Session},
};

#[derive(Template)]
#[template(path = "admin/profile_editor.html")]
struct EditorPage {
    session: Session,
    from: Option<i32>,
    /// The newest version when the form was first shown. If the form is sent twice, a later version with the same
    /// fields is taken as the work of its first copy.
    latest_version: Option<i32>,
    fields: Fields,
    errors: Errors,
    dropped_from_url: Option<String>,
}

#[derive(Deserialize)]
pub struct EditorQuery {
    from: Option<i32>,
}

pub async fn show(
    node: Data<Node>,
    session: Session,
    query: Query<EditorQuery>,
) -> Result<HttpResponse, PageError> {
    let stored = profiles::list(node.store()).await?;
    let find = |version| stored.iter().find(|it| it.profile.version == version).ok_or(PageError::NotFound);
    let original = query.from.map(find).transpose()?;
    Ok(page::show(&EditorPage {
        session,
        from: query.from,
        latest_version: Some(stored.first().map_or(0, |latest| latest.profile.version)),
        fields: Fields::prefilled(original.map(|original| &original.profile.spec)),
        errors: Errors::default(),
        dropped_from_url: None,
    }))
}

pub async fn create(
    node: Data<Node>,
    posted: Posted,
    query: Query<EditorQuery>,
) -> Result<HttpResponse, PageError> {
    let (fields, latest_version) =
        (Fields::posted(&posted.form), posted.form.text("latest_version").parse().ok());
    match fields.validate(node.routing().providers().environment) {
        Ok(spec) => {
            let (store, author) = (node.store(), posted.author());
            let stored =
                profiles::create_once(store, &author, &spec, fields.activate, latest_version).await?;
            Ok(super::back_to_list(stored.profile.version))
        }
        Err(errors) => {
            let (url, dropped_from_url) = typed_url::without_secrets(&fields.url);
            let (session, fields) = (posted.session, Fields { url, ..fields });
            let editor =
                EditorPage { session, from: query.from, latest_version, fields, errors, dropped_from_url };
            Ok(page::render(StatusCode::UNPROCESSABLE_ENTITY, &editor))
        }
    }
}

fn choices<T: IntoEnumIterator + ToString>() -> Vec<String> {
    T::iter().map(|choice| choice.to_string()).collect()
}

fn reasoning_choices() -> Vec<String> {
    iter::once(NOT_SENT.into()).chain(choices::<ReasoningEffort>()).collect()
}
