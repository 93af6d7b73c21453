//! The admin pages, over plain HTTP and without their script.

mod access;
mod commands;
mod double_clicks;
mod fixtures;
#[cfg(target_os = "linux")]
mod memory;
mod pages;
mod sessions;
mod throttling;
mod warnings;

use std::collections::BTreeMap;

use kit::{Client, Installation, Node, Reply, TestApp};
use reqwest::{Method, RequestBuilder};
use url::form_urlencoded::Serializer;

use crate::support::audit_log;

const PASSWORD: &str = "mật khẩu & more=100%";
const MARKUP: &str = r#""><script>alert(1)</script>"#;
const ESCAPED: &str = "&#34;&#62;&#60;script&#62;alert(1)&#60;/script&#62;";
const HOME: &str = "/admin/ai-profiles";
const LOGIN: &str = "/admin/login";
const FIXTURE: &str = "/admin/fixtures/hot-vi";

async fn create_admin(installation: &Installation, username: &str) {
    let input = format!("{PASSWORD}\n");
    installation.run_with_input(&["create-admin", "--username", username], &input).await.success();
}

/// Creates the admin `lan`, and logs in.
async fn logged_in(app: &TestApp) -> Visitor {
    create_admin(app, "lan").await;
    let mut visitor = Visitor::of(&app.node);
    visitor.log_in("lan", PASSWORD).await.expect(303);
    visitor.get(HOME).await.expect(200);
    visitor
}

/// Keeps cookies, and the CSRF token of the last page that had one.
#[derive(Clone)]
struct Visitor {
    client: Client,
    cookies: BTreeMap<String, String>,
    csrf_token: String,
}

impl Visitor {
    fn of(node: &Node) -> Self {
        Self { client: node.client(""), cookies: BTreeMap::new(), csrf_token: String::new() }
    }

    fn at(&self, node: &Node) -> Self {
        Self { client: node.client(""), ..self.clone() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        self.client.anonymous(method, path).header("Cookie", cookies.join("; ").into_bytes())
    }

    fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let mut body = Serializer::new(String::new());
        body.extend_pairs(fields).append_pair("csrf_token", &self.csrf_token);
        let post = self.request(Method::POST, path);
        post.header("Content-Type", "application/x-www-form-urlencoded").body(body.finish())
    }

    async fn send(&mut self, request: RequestBuilder) -> Reply {
        let reply = Reply::to(request).await;
        for cookie in set_cookies(&reply) {
            let (name, value) = cookie.split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.into(), value.into());
        }
        if let Some((_, rest)) = reply.text.split_once(r#"name="csrf_token" value=""#) {
            self.csrf_token = rest.split('"').next().unwrap().into();
        }
        reply
    }

    async fn get(&mut self, path: &str) -> Reply {
        self.send(self.request(Method::GET, path)).await
    }

    async fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.send(self.form(path, fields)).await
    }

    /// Opens `page`, and returns the request that a browser would send for its form, hidden fields included.
    async fn fill_in(&mut self, page: &str, action: &str, typed: &[(&str, &str)]) -> RequestBuilder {
        let html = self.get(page).await.expect(200).text;
        let hidden = html.split(r#"<input type="hidden" name=""#).skip(1).map(|rest| {
            let (name, rest) = rest.split_once(r#"" value=""#).unwrap();
            (name, rest.split('"').next().unwrap())
        });
        self.form(action, &hidden.chain(typed.iter().copied()).collect::<Vec<_>>())
    }

    /// Opens the page that a redirect leads to.
    async fn follow(&mut self, redirect: Reply) -> Reply {
        self.get(redirect.expect(303).header("Location").unwrap()).await.expect(200)
    }

    /// Runs the first sample, and opens its result.
    async fn run_fixture(&mut self, fields: &[(&str, &str)]) -> Reply {
        let redirect = self.post(FIXTURE, fields).await;
        self.follow(redirect).await
    }

    async fn log_in(&mut self, username: &str, password: &str) -> Reply {
        self.get(LOGIN).await.expect(200);
        self.post(LOGIN, &[("username", username), ("password", password)]).await
    }

    async fn is_logged_in(&mut self) -> bool {
        let reply = self.get(HOME).await;
        assert!(reply.status == 200 || reply.header("Location") == Some(LOGIN), "{reply:?}");
        reply.status == 200
    }
}

fn set_cookies(reply: &Reply) -> Vec<&str> {
    reply.headers.get_all("Set-Cookie").iter().map(|value| value.to_str().unwrap()).collect()
}

/// Checks what a reader would see: the page without its tags, and with single spaces.
#[track_caller]
fn assert_reads(page: &Reply, phrases: &[&str]) {
    let text = visible_text(page);
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}

fn visible_text(page: &Reply) -> String {
    let text: String =
        page.text.split('<').map(|part| part.split_once('>').map_or(part, |it| it.1)).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
