//! The fields of the profile form, and their validation.

use std::str::FromStr;

use domain::{
    ai::{ProfileDraft, ProfileField, ProfileOptions, ProfileSpec, ProfileTimeout, ProviderKind},
    values::endpoint::Environment,
};

use crate::admin::form::Form;

/// The choice that leaves an option out of the request.
pub const NOT_SENT: &str = "not sent";

/// The fields as they are typed.
pub struct Fields {
    pub provider: String,
    pub model: String,
    pub url: String,
    pub timeout: String,
    pub token_limit: String,
    pub token_limit_field: String,
    pub temperature: String,
    pub output_mode: String,
    pub reasoning_effort: String,
    pub calls_per_minute: String,
    pub mask_contacts: bool,
    pub activate: bool,
}

/// Messages, each with the name of its field.
#[derive(Default)]
pub struct Errors(pub Vec<(&'static str, String)>);

impl Errors {
    pub fn of(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, _)| *field == name).map(|(_, message)| message.as_str())
    }

    fn parse<T: FromStr>(&mut self, name: &'static str, text: &str, expected: &str) -> Option<T> {
        text.parse().inspect_err(|_| self.0.push((name, format!("expected {expected}")))).ok()
    }
}

impl Fields {
    /// Fills the fields from `spec`, or with the defaults.
    pub fn prefilled(spec: Option<&ProfileSpec>) -> Self {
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
            reasoning_effort: options.reasoning_effort.map_or_else(|| NOT_SENT.into(), |it| it.to_string()),
            calls_per_minute: options.calls_per_minute.map(|it| it.to_string()).unwrap_or_default(),
            mask_contacts: options.mask_contacts,
            activate: false,
        }
    }

    /// A field that is left out has its default.
    pub fn posted(form: &Form) -> Self {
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
            reasoning_effort: field("reasoning_effort", default.reasoning_effort),
            calls_per_minute: field("calls_per_minute", default.calls_per_minute),
            mask_contacts: form.get("mask_contacts") != Some("off"),
            activate: form.get("activate").is_some(),
        }
    }

    /// A field that cannot be read is checked as its default, so that the faults of the others still show.
    pub fn validate(&self, environment: Environment) -> Result<ProfileSpec, Errors> {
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
        let reasoning_effort =
            Some(&self.reasoning_effort).filter(|text| !["", NOT_SENT].contains(&text.as_str()));
        let calls_per_minute = Some(&self.calls_per_minute).filter(|text| !text.is_empty());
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
                reasoning_effort: reasoning_effort
                    .and_then(|text| errors.parse("reasoning_effort", text, LISTED)),
                calls_per_minute: calls_per_minute.and_then(|text| {
                    errors.parse("calls_per_minute", text, "a whole number above zero, such as 500")
                }),
                mask_contacts: self.mask_contacts,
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
