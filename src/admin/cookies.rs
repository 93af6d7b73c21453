//! The cookies, and the attributes that they share.

use actix_web::{
    HttpRequest, HttpResponse,
    cookie::{Cookie, SameSite, time::Duration},
};
use actors::Node;
use domain::values::endpoint::Environment;

use super::{error::PageError, token::Token};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum AdminCookie {
    #[strum(serialize = "leadscore_session")]
    Session,
    /// The login form's CSRF token is derived from this one, because there is no session yet.
    #[strum(serialize = "leadscore_login")]
    Login,
    /// Marks a browser that has logged in before, for throttling.
    #[strum(serialize = "leadscore_device")]
    Device,
    /// The page to go back to after the login.
    #[strum(serialize = "leadscore_return")]
    Return,
}

impl AdminCookie {
    /// Browsers also send the cookies of programs on other ports, and `HttpRequest::cookie` finds none if one of those
    /// is malformed. So each is parsed by itself.
    pub fn read(self, request: &HttpRequest) -> Option<String> {
        let name: &str = self.into();
        let pairs =
            request.headers().get_all("cookie").flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let mut cookies = pairs.filter_map(|pair| Cookie::parse(str::from_utf8(pair).ok()?).ok());
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    }

    pub fn token(self, request: &HttpRequest) -> Option<Token> {
        Token::from_cookie(&self.read(request)?)
    }

    pub fn set(self, reply: &mut HttpResponse, node: &Node, value: String) -> Result<(), PageError> {
        reply.add_cookie(&self.build(node, value)).map_err(PageError::internal)
    }

    pub fn remove(self, reply: &mut HttpResponse, node: &Node) -> Result<(), PageError> {
        reply.add_removal_cookie(&self.build(node, String::new())).map_err(PageError::internal)
    }

    pub fn build(self, node: &Node, value: String) -> Cookie<'static> {
        let mut cookie = Cookie::build(<&str>::from(self), value)
            .path("/admin")
            .http_only(true)
            .same_site(SameSite::Strict)
            .secure(needs_https(node))
            .finish();
        cookie.set_max_age(match self {
            Self::Device => Some(Duration::days(365)),
            Self::Return => Some(Duration::hours(1)),
            Self::Session | Self::Login => None,
        });
        cookie
    }
}

pub fn needs_https(node: &Node) -> bool {
    node.routing().providers().environment == Environment::Production
}
