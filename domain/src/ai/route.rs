//! Where a run's calls go, and with which key.

use std::{collections::HashMap, sync::Arc};

use secrecy::{ExposeSecret, SecretSlice, SecretString};
use url::Url;

use super::{AiErrorCode, AiProfile, ProviderTarget};
use crate::values::endpoint::{Endpoint, Environment};

/// The caller's own key for AIHub. It cannot be cloned, and is wiped when dropped.
#[derive(Debug)]
pub struct VKey(SecretSlice<u8>);

impl VKey {
    /// Returns `None` if the header is blank.
    pub fn from_header(value: &[u8]) -> Option<Self> {
        let key = value.trim_ascii();
        (!key.is_empty()).then(|| Self(SecretSlice::new(key.into())))
    }
}

/// What a node's settings say about providers.
#[derive(Clone, Debug)]
pub struct ProviderAccess {
    pub environment: Environment,
    pub aihub_url: Option<Endpoint>,
    /// The server's own keys, by base URL.
    pub keys: HashMap<Endpoint, SecretString>,
}

/// The profile, URL and bearer token of one run.
#[derive(Debug)]
pub struct Route {
    profile: Arc<AiProfile>,
    url: Url,
    bearer: Option<Bearer>,
}

#[derive(Debug)]
enum Bearer {
    Caller(VKey),
    Server(SecretString),
}

/// Decides where a run is scored. The V-Key is wiped here unless the provider is AIHub.
pub fn route(
    profile: Option<Arc<AiProfile>>,
    vkey: Option<VKey>,
    access: &ProviderAccess,
) -> Result<Route, AiErrorCode> {
    let profile = profile.ok_or(AiErrorCode::AiNotConfigured)?;
    let (base_url, bearer) = match &profile.spec.provider {
        // The one assumption about AIHub, whose protocol is unverified: it speaks OpenAI's format at this base
        // URL, and takes the V-Key as the bearer token.
        ProviderTarget::AiHub => (
            access.aihub_url.as_ref().ok_or(AiErrorCode::AiNotConfigured)?,
            Some(Bearer::Caller(vkey.ok_or(AiErrorCode::AiVkeyMissing)?)),
        ),
        ProviderTarget::OpenAiCompatible(base_url) => {
            (base_url, access.keys.get(base_url).cloned().map(Bearer::Server))
        }
    };
    // A profile that was made in development may be read in production.
    if !base_url.is_allowed_in(access.environment) {
        return Err(AiErrorCode::AiNotConfigured);
    }
    let mut url = base_url.url().clone();
    url.set_path(&format!("{}/chat/completions", base_url.url().path().trim_end_matches('/')));
    Ok(Route { profile, url, bearer })
}

impl Route {
    pub fn profile(&self) -> &AiProfile {
        &self.profile
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn expose_bearer(&self) -> Option<&[u8]> {
        self.bearer.as_ref().map(|bearer| match bearer {
            Bearer::Caller(VKey(key)) => key.expose_secret(),
            Bearer::Server(key) => key.expose_secret().as_bytes(),
        })
    }

    pub fn carries_vkey(&self) -> bool {
        matches!(self.bearer, Some(Bearer::Caller(_)))
    }
}

#[cfg(test)]
mod tests {
    use super::{AiErrorCode::*, Environment::*, *};
    use crate::ai::{ProfileDraft, ProfileTimeout, ProviderKind};

    fn profile(url: Option<&str>) -> Option<Arc<AiProfile>> {
        let draft = ProfileDraft {
            provider: if url.is_some() { ProviderKind::OpenAiCompatible } else { ProviderKind::AiHub },
            model: "m".into(),
            url: url.map(Into::into),
            timeout: ProfileTimeout::DEFAULT.get(),
            options: Default::default(),
        };
        Some(Arc::new(AiProfile { version: 1, spec: draft.validate(Development).unwrap() }))
    }

    fn access() -> ProviderAccess {
        let base = |url| Endpoint::parse_base(url, Production).unwrap();
        ProviderAccess {
            environment: Production,
            aihub_url: Some(base("https://hub.example")),
            keys: [
                (base("https://ai.example/v1"), "server".into()),
                (base("https://hub.example"), "other".into()),
            ]
            .into(),
        }
    }

    fn vkey() -> Option<VKey> {
        VKey::from_header(b" caller\t")
    }

    #[test]
    fn aihub_takes_the_vkey_and_no_other_key() {
        let with_key = route(profile(None), vkey(), &access()).unwrap();
        assert_eq!(with_key.url().as_str(), "https://hub.example/chat/completions");
        assert_eq!(with_key.expose_bearer().unwrap(), b"caller");
        assert_eq!(route(profile(None), VKey::from_header(b"  "), &access()).unwrap_err(), AiVkeyMissing);
    }

    #[test]
    fn a_server_key_goes_to_its_exact_url_only() {
        let to = |url| route(profile(Some(url)), vkey(), &access()).unwrap();
        assert_eq!(to("https://ai.example/v1/").expose_bearer().unwrap(), b"server");
        for url in ["https://ai.example", "https://ai.example/v1/x", "https://ai.example:444/v1"] {
            assert_eq!(to(url).expose_bearer(), None, "{url}");
        }
    }

    #[test]
    fn without_a_usable_profile_ai_is_not_configured() {
        let no_hub = ProviderAccess { aihub_url: None, ..access() };
        assert_eq!(route(None, vkey(), &access()).unwrap_err(), AiNotConfigured);
        assert_eq!(route(profile(None), None, &no_hub).unwrap_err(), AiNotConfigured);
        assert_eq!(route(profile(Some("http://127.0.0.1:1")), None, &access()).unwrap_err(), AiNotConfigured);
    }

    #[test]
    fn debug_output_holds_no_key() {
        for (url, key) in [(None, "caller"), (Some("https://ai.example/v1"), "server")] {
            let shown = format!("{:?}", route(profile(url), vkey(), &access()).unwrap());
            assert!(shown.contains("REDACTED") && !shown.contains(key), "{shown}");
        }
    }
}
