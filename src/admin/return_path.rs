//! The page that an admin is brought back to after logging in. A cookie remembers it meanwhile.

use actix_web::{HttpRequest, http::Method};

use super::{HOME, cookies::AdminCookie};

/// Marks the cookie of a form that was refused.
const FORM_MARK: char = '!';
const MAX_PATH_BYTES: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub struct ReturnPath {
    path: String,
    /// True if the admin had sent a form, and so must be told that nothing was done.
    pub form_refused: bool,
}

impl ReturnPath {
    /// Returns the page that was asked for, or the page that holds the posted form.
    pub fn of(request: &HttpRequest, version: Option<i32>) -> Option<Self> {
        let form_refused = request.method() == Method::POST;
        let page = match request.path() {
            HOME if form_refused => "/admin/ai-profiles/new",
            path if path.ends_with("/activate") => HOME,
            path => path,
        };
        let query = match version {
            Some(version) => Some(format!("version={version}")),
            None => request.query_string().split('&').find(|pair| names_a_version(pair)).map(String::from),
        };
        Self::new(query.map_or_else(|| page.into(), |query| format!("{page}?{query}")), form_refused)
    }

    pub fn remembered(request: &HttpRequest) -> Option<Self> {
        Self::from_cookie(&AdminCookie::Return.read(request)?)
    }

    fn from_cookie(value: &str) -> Option<Self> {
        Self::new(value.trim_start_matches(FORM_MARK).into(), value.starts_with(FORM_MARK))
    }

    /// Accepts only a path under `/admin/`, because another program on the same host can set the cookie.
    fn new(path: String, form_refused: bool) -> Option<Self> {
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/-?=".contains(c));
        (is_plain && path.starts_with("/admin/") && path.len() <= MAX_PATH_BYTES)
            .then_some(Self { path, form_refused })
    }

    pub fn to_cookie(&self) -> String {
        if self.form_refused { format!("{FORM_MARK}{}", self.path) } else { self.path.clone() }
    }

    pub fn path(&self) -> &str {
        &self.path
    }
}

fn names_a_version(pair: &str) -> bool {
    matches!(pair.split_once('='), Some(("version" | "from", number)) if number.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_cannot_lead_away_from_the_admin_pages() {
        for path in ["//a.example", "https://a.example/admin/", "/admin/../v1", "/admin/\\a", "/adminx", ""] {
            assert_eq!(ReturnPath::from_cookie(path), None, "{path}");
        }
        assert_eq!(ReturnPath::from_cookie("!/admin/apps").unwrap().to_cookie(), "!/admin/apps");
    }
}
