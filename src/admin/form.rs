//! A posted form. Any field may be a V-Key or a password, so all are held as secrets and no error quotes one.

use std::time::Duration;

use actix_web::{FromRequest, HttpRequest, body, dev::Payload};
use futures_util::{FutureExt, future::LocalBoxFuture};
use secrecy::{ExposeSecret, SecretString};
use tokio::time::timeout;
use url::form_urlencoded;

use super::{error::PageError, token::Token};

const MAX_BYTES: usize = 16 << 10;
const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Form {
    fields: Vec<(SecretString, SecretString)>,
    from_elsewhere: bool,
}

impl Form {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.fields
            .iter()
            .find(|(key, _)| key.expose_secret() == name)
            .map(|(_, value)| value.expose_secret())
    }

    /// Returns an empty text if the field is missing.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    /// Returns true if the form was sent from a page that was given to the holder of this cookie.
    pub fn belongs_to(&self, cookie: &Token) -> bool {
        !self.from_elsewhere && cookie.accepts(self.text("csrf_token"))
    }
}

impl FromRequest for Form {
    type Error = PageError;
    type Future = LocalBoxFuture<'static, Result<Self, PageError>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        // A sibling domain can plant a cookie whose token it knows. It cannot make a browser lie in this header.
        let site = request.headers().get("sec-fetch-site");
        let from_elsewhere = site.is_some_and(|site| site == "same-site" || site == "cross-site");
        let whole = body::to_bytes_limited(body::BodyStream::new(payload.take()), MAX_BYTES);
        async move {
            let bytes = match timeout(TIMEOUT, whole).await {
                Ok(Ok(Ok(bytes))) => bytes,
                Ok(Err(_)) => return Err(PageError::FormTooLarge),
                Ok(Ok(Err(_))) | Err(_) => return Err(PageError::FormCutShort),
            };
            let fields =
                form_urlencoded::parse(&bytes).map(|(name, value)| ((*name).into(), (*value).into()));
            Ok(Self { fields: fields.collect(), from_elsewhere })
        }
        .boxed_local()
    }
}
