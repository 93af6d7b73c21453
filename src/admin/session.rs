//! The two extractors by which a handler requires a login.

use actix_web::{FromRequest, HttpRequest, dev::Payload, web::Data};
use actors::Node;
use entities::{
    admins::{
        Username,
        sessions::{self, TokenHash},
    },
    audit::Author,
};
use futures_util::{FutureExt, future::LocalBoxFuture};

use super::{
    AdminState, cookies::AdminCookie, error::PageError, form::Form, return_path::ReturnPath, token::Token,
};

/// An admin is logged in.
pub struct Session {
    pub username: Username,
    token: Token,
}

impl Session {
    pub fn csrf_token(&self) -> String {
        self.token.csrf_token()
    }

    pub fn id(&self) -> TokenHash {
        self.token.hash()
    }

    /// `version` is the profile that a posted form had selected, which is kept for after the login.
    async fn require(request: &HttpRequest, version: Option<i32>) -> Result<Self, PageError> {
        let shared = request.app_data::<Data<Node>>().zip(request.app_data::<Data<AdminState>>());
        let (node, state) = shared.ok_or_else(|| PageError::internal("the pages have no state"))?;
        if let Some(token) = AdminCookie::Session.token(request)
            && !state.logouts.contains(token.hash())
            && let Some(username) = sessions::find(node.store(), token.hash()).await?
        {
            return Ok(Self { username, token });
        }
        let back = ReturnPath::of(request, version);
        Err(PageError::NoSession(back.map(|back| AdminCookie::Return.build(node, back.to_cookie()).into())))
    }
}

impl FromRequest for Session {
    type Error = PageError;
    type Future = LocalBoxFuture<'static, Result<Self, PageError>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        async move { Self::require(&request, None).await }.boxed_local()
    }
}

/// An admin has sent a form from one of that session's pages.
pub struct Posted {
    pub session: Session,
    pub form: Form,
}

impl Posted {
    pub fn author(&self) -> Author {
        Author::Admin(self.session.username.to_string())
    }
}

impl FromRequest for Posted {
    type Error = PageError;
    type Future = LocalBoxFuture<'static, Result<Self, PageError>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (form, request) = (Form::from_request(request, payload), request.clone());
        async move {
            // The form is read first, because closing a connection with unread bytes can reset it before the
            // browser has seen the answer.
            let form = form.await?;
            let session = Session::require(&request, form.text("version").parse().ok()).await?;
            if form.belongs_to(&session.token) { Ok(Self { session, form }) } else { Err(PageError::Forged) }
        }
        .boxed_local()
    }
}
