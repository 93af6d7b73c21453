//! The two proofs that a handler can ask for.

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

use super::{cookies::AdminCookie, error::PageError, form::Form, token::Token};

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
}

impl FromRequest for Session {
    type Error = PageError;
    type Future = LocalBoxFuture<'static, Result<Self, PageError>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let (node, token) = (request.app_data::<Data<Node>>().cloned(), AdminCookie::Session.token(request));
        async move {
            let (node, token) = node.zip(token).ok_or(PageError::NoSession)?;
            let username = sessions::find(node.store(), token.hash()).await?.ok_or(PageError::NoSession)?;
            Ok(Self { username, token })
        }
        .boxed_local()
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
        let (form, session) = (Form::from_request(request, payload), Session::extract(request));
        async move {
            // The form first: closing a connection with bytes unread can reset it before the answer is seen.
            let (form, session) = (form.await?, session.await?);
            if form.belongs_to(&session.token) { Ok(Self { session, form }) } else { Err(PageError::Forged) }
        }
        .boxed_local()
    }
}
