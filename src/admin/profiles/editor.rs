//! The form for a new version.

use std::str::FromStr;

use actix_web::{
    HttpResponse,
    http::StatusCode,
    web::{Data, Query},
};
use actors::Node;
use askama::Template;
use domain::{
    ai::{
        OutputMode, ProfileDraft, ProfileField, ProfileOptions, ProfileSpec, ProfileTimeout, ProviderKind,
        TokenLimitField,
    },
    values::endpoint::Environment,
};
use entities::profiles;
use serde::Deserialize;
use strum::IntoEnumIterator;

use crate::admin::{
    error::PageError,
    form::Form,
    page,
    session::{Posted, Session},
};

/// The fields as they are typed.
struct Fields {
    provider: String,
    model: String,
    url: String,
    timeout: String,
    token_limit: String,
    token_limit_field: String,
    temperature: String,
    output_mode: String,
    activate: bool,
}

/// Messages, each with the name of its field.
#[derive(Default)]
struct Errors(Vec<(&'static str, String)>);

impl Errors {
    fn of(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, _)| *field == name).map(|(_, message)| message.as_str())
    }

    fn parse<T: FromStr>(&mut self, name: &'static str, text: &str, expected: &str) -> Option<T> {
        text.parse().inspect_err(|_| self.0.push((name, format!("expected {expected}")))).ok()
    }
}

impl Fields {
    /// Those of `spec`, or else the defaults.
    fn prefilled(spec: Option<&ProfileSpec>) -> Self {
        let options = spec.map(|spec| spec.options).unwrap_or_default();
        let timeout = spec.map_or(ProfileTimeout::DEFAULT, |spec| spec.timeout);
        Self {
            provider: spec.map_or(ProviderKind::OpenAiCompatible, |spec| spec.provider.kind()).to_string(),
            model: spec.map(|spec| spec.model.to_string()).unwrap_or_default(),
            url: spec.and_then(|spec| spec.provider.base_url()).map(ToString::to_string).unwrap_or_default(),
            timeout: humantime::format_duration(timeout.get()).to_string(),
            token_limit: options.token_limit.to_string(),
            token_limit_field: options.token_limit_field.to_string(),
            temperature: options.temperature.map(|it| it.to_string()).unwrap_or_default(),
            output_mode: options.output_mode.to_string(),
            activate: false,
        }
    }

    /// A field that is left out has its default.
    fn posted(form: &Form) -> Self {
        let default = Self::prefilled(None);
        let field = |name, default| form.get(name).map_or(default, |text| text.trim().to_owned());
        Self {
            provider: field("provider", default.provider),
            model: field("model", default.model),
            url: field("url", default.url),
            timeout: field("timeout", default.timeout),
            token_limit: field("token_limit", default.token_limit),
            token_limit_field: field("token_limit_field", default.token_limit_field),
            temperature: field("temperature", default.temperature),
            output_mode: field("output_mode", default.output_mode),
            activate: form.get("activate").is_some(),
        }
    }

    /// A field that cannot be read is checked as its default, so that the faults of the others still show.
    fn validate(&self, environment: Environment) -> Result<ProfileSpec, Errors> {
        const LISTED: &str = "one of the listed choices";
        let (mut errors, default) = (Errors::default(), ProfileOptions::default());
        let provider = errors.parse("provider", &self.provider, LISTED);
        let timeout = errors.parse::<humantime::Duration>(
            "timeout",
            &self.timeout,
            "a time with its unit, such as 60s",
        );
        let token_limit = errors.parse("token_limit", &self.token_limit, "a whole number, such as 4096");
        let token_limit_field = errors.parse("token_limit_field", &self.token_limit_field, LISTED);
        let output_mode = errors.parse("output_mode", &self.output_mode, LISTED);
        let temperature = Some(&self.temperature).filter(|text| !text.is_empty());
        let draft = ProfileDraft {
            provider: provider.unwrap_or(ProviderKind::OpenAiCompatible),
            model: self.model.clone(),
            url: Some(self.url.clone()),
            timeout: timeout.map_or(ProfileTimeout::DEFAULT.get(), Into::into),
            options: ProfileOptions {
                token_limit: token_limit.unwrap_or(default.token_limit),
                token_limit_field: token_limit_field.unwrap_or(default.token_limit_field),
                temperature: temperature
                    .and_then(|text| errors.parse("temperature", text, "a number with a dot, such as 0.2")),
                output_mode: output_mode.unwrap_or(default.output_mode),
                ..default
            },
        };
        match draft.validate(environment) {
            Ok(spec) if errors.0.is_empty() => return Ok(spec),
            Ok(_) => {}
            Err(faults) => {
                errors.0.extend(faults.into_iter().map(|fault| (name_of(fault.field), fault.message)))
            }
        }
        Err(errors)
    }

    /// A key is never sent back, so neither is a URL that may hold one.
    fn without_secrets(mut self) -> Self {
        if !self.url.contains(['.', '/']) || self.url.contains(['@', '?', '#']) {
            self.url.clear();
        }
        self
    }
}

fn name_of(field: ProfileField) -> &'static str {
    match field {
        ProfileField::Url => "url",
        ProfileField::Model => "model",
        ProfileField::Timeout => "timeout",
        ProfileField::TokenLimit => "token_limit",
        ProfileField::Temperature => "temperature",
    }
}

#[derive(Template)]
#[template(path = "admin/profile_editor.html")]
struct EditorPage {
    session: Session,
    from: Option<i32>,
    fields: Fields,
    errors: Errors,
}

#[derive(Deserialize)]
pub struct Origin {
    from: Option<i32>,
}

pub async fn show(
    node: Data<Node>,
    session: Session,
    origin: Query<Origin>,
) -> Result<HttpResponse, PageError> {
    let spec = match origin.from {
        Some(version) => {
            Some(profiles::find(node.store(), version).await?.ok_or(PageError::NotFound)?.profile.spec)
        }
        None => None,
    };
    let fields = Fields::prefilled(spec.as_ref());
    Ok(page::show(&EditorPage { session, from: origin.from, fields, errors: Errors::default() }))
}

pub async fn create(node: Data<Node>, posted: Posted) -> Result<HttpResponse, PageError> {
    let fields = Fields::posted(&posted.form);
    match fields.validate(node.routing().providers().environment) {
        Ok(spec) => {
            let stored = profiles::create(node.store(), &posted.author(), &spec, fields.activate).await?;
            Ok(super::back_to_list(stored.profile.version))
        }
        Err(errors) => {
            let editor =
                EditorPage { session: posted.session, from: None, fields: fields.without_secrets(), errors };
            Ok(page::render(StatusCode::UNPROCESSABLE_ENTITY, &editor))
        }
    }
}

fn choices<T: IntoEnumIterator + ToString>() -> Vec<String> {
    T::iter().map(|choice| choice.to_string()).collect()
}
