//! Whether this node's settings let a profile reach its provider.

use domain::{
    ai::{ProviderAccess, ProviderTarget},
    values::endpoint::{Endpoint, Environment},
};

#[derive(Clone, Copy)]
pub enum Access {
    ServerKey,
    NoServerKey,
    /// A server on this machine, which usually needs no key.
    LocalWithoutKey,
    CallersKey,
    NoAiHubUrl,
    NeedsHttps,
}

/// Returns the base URL that this node would call.
pub fn url_of<'a>(provider: &'a ProviderTarget, providers: &'a ProviderAccess) -> Option<&'a Endpoint> {
    provider.base_url().or(providers.aihub_url.as_ref())
}

impl Access {
    pub fn of(provider: &ProviderTarget, providers: &ProviderAccess) -> Self {
        match (provider, url_of(provider, providers)) {
            (_, None) => Self::NoAiHubUrl,
            (_, Some(url)) if !url.is_allowed_in(providers.environment) => Self::NeedsHttps,
            (ProviderTarget::AiHub, _) => Self::CallersKey,
            (_, Some(url)) if providers.keys.contains_key(url) => Self::ServerKey,
            (_, Some(url)) if !url.is_allowed_in(Environment::Production) => Self::LocalWithoutKey,
            _ => Self::NoServerKey,
        }
    }

    /// Returns why the profile cannot work, or is unlikely to.
    pub fn warning(self) -> Option<&'static str> {
        match self {
            Self::ServerKey | Self::LocalWithoutKey | Self::CallersKey => None,
            Self::NoServerKey => Some(
                "AI_PLATFORM_PROVIDER_KEYS has no key for its Base URL, so a provider that needs one will refuse \
                 every call.",
            ),
            Self::NoAiHubUrl => {
                Some("AI_PLATFORM_AIHUB_URL is not set on the server, so AIHub cannot be called.")
            }
            Self::NeedsHttps => Some("Its Base URL is not https, so it is never called in production."),
        }
    }
}
