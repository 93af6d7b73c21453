//! The three cookies, and the attributes that they share.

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
    /// What the login form's CSRF token follows from, since there is no session yet.
    #[strum(serialize = "leadscore_login")]
    Login,
    /// Marks a browser that has logged in before, for throttling.
    #[strum(serialize = "leadscore_device")]
    Device,
}

impl AdminCookie {
    /// Cookies do not keep to a port, and `HttpRequest::cookie` finds none once another program's is malformed.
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

    fn build(self, node: &Node, value: String) -> Cookie<'static> {
        let mut cookie = Cookie::build(<&str>::from(self), value)
            .path("/admin")
            .http_only(true)
            .same_site(SameSite::Strict)
            .secure(needs_https(node))
            .finish();
        cookie.set_max_age((self == Self::Device).then_some(Duration::days(365)));
        cookie
    }
}

pub fn needs_https(node: &Node) -> bool {
    node.routing().providers().environment == Environment::Production
}
