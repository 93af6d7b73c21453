//! An AI profile: which model scores, where it is served, and how long it may take.

use std::{fmt, ops::RangeInclusive, time::Duration};

use serde::Serialize;
use strum::{Display, EnumIter, EnumString};

use super::ProfileOptions;
use crate::values::endpoint::{Endpoint, Environment};

const MAX_MODEL_CHARS: usize = 255;
const TIMEOUT_MILLIS: RangeInclusive<u64> = 100..=600_000;
const TOKEN_LIMITS: RangeInclusive<u32> = 1..=1_000_000;
/// The shortest answer that the second call asks for does not fit in fewer tokens.
const FEWEST_USEFUL_TOKENS: u32 = 32;
const TEMPERATURES: RangeInclusive<f64> = 0.0..=2.0;

/// A profile never changes. Any change makes a new version.
#[derive(Clone, Debug, PartialEq)]
pub struct AiProfile {
    pub version: i32,
    pub spec: ProfileSpec,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProfileSpec {
    pub provider: ProviderTarget,
    pub model: ModelName,
    pub timeout: ProfileTimeout,
    pub options: ProfileOptions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProviderTarget {
    /// AIHub has no URL of its own, so that no profile can send V-Keys elsewhere.
    AiHub,
    OpenAiCompatible(Endpoint),
}

impl ProviderTarget {
    pub fn kind(&self) -> ProviderKind {
        match self {
            Self::AiHub => ProviderKind::AiHub,
            Self::OpenAiCompatible(_) => ProviderKind::OpenAiCompatible,
        }
    }

    pub fn base_url(&self) -> Option<&Endpoint> {
        match self {
            Self::AiHub => None,
            Self::OpenAiCompatible(base_url) => Some(base_url),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, EnumIter)]
pub enum ProviderKind {
    #[serde(rename = "aihub")]
    #[strum(serialize = "aihub")]
    AiHub,
    #[serde(rename = "openai-compatible")]
    #[strum(serialize = "openai-compatible")]
    OpenAiCompatible,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ModelName(String);

impl ModelName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The time allowed for both calls together, in whole milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProfileTimeout(Duration);

impl ProfileTimeout {
    pub const DEFAULT: Self = Self(Duration::from_secs(60));

    pub fn get(self) -> Duration {
        self.0
    }
}

/// An unchecked profile, from a command, a form or a database row.
#[derive(Clone, Debug, PartialEq)]
pub struct ProfileDraft {
    pub provider: ProviderKind,
    pub model: String,
    pub url: Option<String>,
    pub timeout: Duration,
    pub options: ProfileOptions,
}

/// The message never repeats the value: a key may have been pasted there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {message}")]
pub struct ProfileError {
    pub field: ProfileField,
    pub message: String,
}

/// A field is displayed as the command's flag is spelt, without the dashes in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum ProfileField {
    Url,
    Model,
    Timeout,
    TokenLimit,
    Temperature,
}

impl ProfileField {
    fn error(self, message: impl fmt::Display) -> ProfileError {
        ProfileError { field: self, message: message.to_string() }
    }
}

impl ProfileDraft {
    /// Checks a new profile. It reports every fault, so that a form can show them all at once.
    pub fn validate(self, environment: Environment) -> Result<ProfileSpec, Vec<ProfileError>> {
        let errors = self.option_errors().into_iter().chain(self.reasons_never_to_finish()).collect();
        self.into_spec(environment, errors)
    }

    /// Reads a stored profile, which is accepted even if it could not be created today. Whether a node may call its URL
    /// is decided for each run.
    pub fn restore(self) -> Result<ProfileSpec, Vec<ProfileError>> {
        let errors = self.option_errors();
        self.into_spec(Environment::Development, errors)
    }

    fn into_spec(
        self,
        environment: Environment,
        option_errors: Vec<ProfileError>,
    ) -> Result<ProfileSpec, Vec<ProfileError>> {
        let options = self.options;
        match (self.provider(environment), self.model(), self.timeout(), option_errors) {
            (Ok(provider), Ok(model), Ok(timeout), errors) if errors.is_empty() => {
                Ok(ProfileSpec { provider, model, timeout, options })
            }
            (provider, model, timeout, errors) => Err([provider.err(), model.err(), timeout.err()]
                .into_iter()
                .flatten()
                .chain(errors)
                .collect()),
        }
    }

    fn provider(&self, environment: Environment) -> Result<ProviderTarget, ProfileError> {
        let field = ProfileField::Url;
        match (self.provider, self.url.as_deref().filter(|url| !url.trim().is_empty())) {
            (ProviderKind::AiHub, None) => Ok(ProviderTarget::AiHub),
            (ProviderKind::AiHub, Some(_)) => {
                Err(field.error("expected none: aihub is always called at AI_PLATFORM_AIHUB_URL"))
            }
            (ProviderKind::OpenAiCompatible, None) => {
                Err(field.error("expected the server's base URL, such as https://api.openai.com/v1"))
            }
            (ProviderKind::OpenAiCompatible, Some(url)) => {
                let base_url = Endpoint::parse_base(url, environment).map_err(|error| field.error(error))?;
                if base_url.url().path().ends_with("/chat/completions") {
                    return Err(field.error("expected the base URL, without /chat/completions"));
                }
                Ok(ProviderTarget::OpenAiCompatible(base_url))
            }
        }
    }

    fn model(&self) -> Result<ModelName, ProfileError> {
        let name = self.model.trim();
        if (1..=MAX_MODEL_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control) {
            Ok(ModelName(name.to_owned()))
        } else {
            Err(ProfileField::Model.error(format!("expected 1 to {MAX_MODEL_CHARS} printable characters")))
        }
    }

    fn timeout(&self) -> Result<ProfileTimeout, ProfileError> {
        match u64::try_from(self.timeout.as_millis()) {
            Ok(millis) if TIMEOUT_MILLIS.contains(&millis) => {
                Ok(ProfileTimeout(Duration::from_millis(millis)))
            }
            _ => Err(ProfileField::Timeout.error("expected 100ms to 10m")),
        }
    }

    fn option_errors(&self) -> Vec<ProfileError> {
        let mut errors = Vec::new();
        if !TOKEN_LIMITS.contains(&self.options.token_limit) {
            errors
                .push(ProfileField::TokenLimit.error(format!("expected {FEWEST_USEFUL_TOKENS} to 1000000")));
        }
        if self.options.temperature.is_some_and(|temperature| !TEMPERATURES.contains(&temperature)) {
            errors.push(ProfileField::Temperature.error("expected 0 to 2"));
        }
        errors
    }

    fn reasons_never_to_finish(&self) -> Vec<ProfileError> {
        let mut errors = Vec::new();
        let interval = self.options.call_interval();
        // A run may wait for as long as its timeout, and it waits one interval between its two calls.
        if self.timeout().is_ok() && self.timeout <= interval {
            errors.push(ProfileField::Timeout.error(format!(
                "expected at least {}s, or more calls per minute: a run would time out while it waits for its second call",
                interval.as_secs() + 1
            )));
        }
        if (1..FEWEST_USEFUL_TOKENS).contains(&self.options.token_limit) {
            let message = format!("expected at least {FEWEST_USEFUL_TOKENS}: no answer fits in fewer tokens");
            errors.push(ProfileField::TokenLimit.error(message));
        }
        errors
    }
}

#[cfg(test)]
mod tests {
    use super::{ProfileField::*, ProviderKind::*, *};

    fn draft(provider: ProviderKind, url: Option<&str>) -> ProfileDraft {
        ProfileDraft {
            provider,
            model: " gpt-test ".into(),
            url: url.map(Into::into),
            timeout: ProfileTimeout::DEFAULT.get(),
            options: ProfileOptions::default(),
        }
    }

    fn faults(draft: ProfileDraft) -> Vec<ProfileField> {
        draft.validate(Environment::Production).unwrap_err().iter().map(|error| error.field).collect()
    }

    #[test]
    fn stray_spaces_and_a_final_slash_are_dropped() {
        let spec = draft(OpenAiCompatible, Some(" https://example.com/v1/ "));
        let spec = spec.validate(Environment::Production).unwrap();
        assert_eq!(spec.model.as_str(), "gpt-test");
        assert_eq!(spec.provider.base_url().unwrap().to_string(), "https://example.com/v1");
    }

    #[test]
    fn a_profile_cannot_redirect_aihub() {
        assert_eq!(faults(draft(AiHub, Some("https://example.com"))), [Url]);
        assert!(draft(AiHub, Some("")).validate(Environment::Production).is_ok());
    }

    #[test]
    fn an_openai_compatible_profile_needs_a_safe_base_url() {
        for url in [None, Some("http://127.0.0.1/v1"), Some("https://example.com/v1/chat/completions")] {
            assert_eq!(faults(draft(OpenAiCompatible, url)), [Url], "{url:?}");
        }
    }

    #[test]
    fn a_profile_that_can_never_finish_is_refused_when_new_and_read_when_stored() {
        let with = |calls_per_minute: u32, token_limit, seconds| ProfileDraft {
            timeout: Duration::from_secs(seconds),
            options: ProfileOptions {
                calls_per_minute: calls_per_minute.try_into().ok(),
                token_limit,
                ..Default::default()
            },
            ..draft(AiHub, None)
        };
        for (draft, field) in
            [(with(1, 4096, 60), Timeout), (with(10, 4096, 6), Timeout), (with(0, 8, 60), TokenLimit)]
        {
            assert!(draft.clone().restore().is_ok());
            assert_eq!(faults(draft), [field]);
        }
        assert!(with(1, 32, 62).validate(Environment::Production).is_ok());
    }

    #[test]
    fn every_fault_is_reported() {
        let options = ProfileOptions { token_limit: 0, temperature: Some(f64::NAN), ..Default::default() };
        let draft = ProfileDraft {
            model: "a\nb".into(),
            timeout: Duration::ZERO,
            options,
            ..draft(OpenAiCompatible, None)
        };
        assert_eq!(faults(draft), [Url, Model, Timeout, TokenLimit, Temperature]);
    }
}
