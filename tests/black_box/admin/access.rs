//! Who gets in, and what ends a session.

use kit::{TestApp, TestDatabase, eventually};
use reqwest::Method;

use super::*;
use crate::leadscore;

fn pages(app: &TestApp) -> Vec<String> {
    let revoke = format!("/admin/apps/{}/revoke", app.app().id);
    [HOME, "/admin/ai-profiles/new", "/admin/apps/", "/admin/fixtures", FIXTURE, "/admin/apps", &revoke]
        .map(String::from)
        .into()
}

fn mutations(app: &TestApp) -> Vec<String> {
    let revoke = format!("/admin/apps/{}/revoke", app.app().id);
    let (activate, deactivate) = ("/admin/ai-profiles/1/activate", "/admin/ai-profiles/1/deactivate");
    [HOME, activate, deactivate, FIXTURE, &revoke, "/admin/logout"].map(String::from).into()
}

/// Enough for each of the mutations.
const FIELDS: &[(&str, &str)] = &[("provider", "aihub"), ("model", "m"), ("version", "1")];

#[tokio::test]
async fn nothing_is_shown_or_changed_without_a_session() {
    let app = leadscore().ai().start().await;
    let (before, mut stranger) = (audit_log(&app).await, Visitor::of(&app.node));
    // The login form's own cookie and token make no session.
    stranger.get(LOGIN).await.expect(200);
    stranger.cookies.insert("leadscore_session".into(), stranger.cookies["leadscore_login"].clone());

    for path in pages(&app) {
        assert_eq!(stranger.get(&path).await.expect(303).header("Location"), Some(LOGIN));
        assert_eq!(app.client().get(&path).await.expect(303).header("Location"), Some(LOGIN));
    }
    for path in mutations(&app) {
        assert_eq!(stranger.post(&path, FIELDS).await.expect(303).header("Location"), Some(LOGIN));
    }
    assert_eq!((audit_log(&app).await, app.ai.call_count()), (before, 0));
}

#[tokio::test]
async fn a_session_is_no_app_key() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    admin.get("/v1/lead-scoring/runs").await.expect(401);
    app.node.client(&admin.cookies["leadscore_session"]).get("/v1/lead-scoring/runs").await.expect(401);
}

#[tokio::test]
async fn every_mutation_needs_its_own_sessions_csrf_token() {
    let app = leadscore().ai().start().await;
    let (mut admin, mut other) = (logged_in(&app).await, Visitor::of(&app.node));
    other.log_in("lan", PASSWORD).await.expect(303);
    other.get(HOME).await.expect(200);
    let before = audit_log(&app).await;

    for path in mutations(&app) {
        for csrf_token in [String::new(), other.csrf_token.clone()] {
            Visitor { csrf_token, ..admin.clone() }.post(&path, FIELDS).await.expect(403);
        }
        admin.send(admin.form(&path, FIELDS).header("Sec-Fetch-Site", "same-site")).await.expect(403);
        admin.get(&format!("{path}?csrf_token={}", admin.csrf_token)).await;
    }
    assert_eq!((audit_log(&app).await, app.ai.call_count()), (before, 0));

    for path in mutations(&app) {
        assert!(admin.post(&path, FIELDS).await.status < 400, "{path}");
    }
}

#[tokio::test]
async fn a_login_needs_the_token_of_its_own_page() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let (mut visitor, mut other) = (Visitor::of(&app.node), Visitor::of(&app.node));
    visitor.get(LOGIN).await;
    other.get(LOGIN).await;

    for mut forged in [
        Visitor { csrf_token: String::new(), ..visitor.clone() },
        Visitor { csrf_token: other.csrf_token, ..visitor.clone() },
        Visitor { cookies: BTreeMap::new(), ..visitor },
    ] {
        forged.post(LOGIN, &[("username", "lan"), ("password", PASSWORD)]).await.expect(403);
        assert!(!forged.is_logged_in().await);
    }
}

#[tokio::test]
async fn an_unknown_user_gets_the_same_answer_as_a_wrong_password() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let mut visitor = Visitor::of(&app.node);

    let wrong = visitor.log_in("lan", "not the password").await.expect(401);
    assert!(wrong.text.contains(r#"name="username" value="lan""#));
    // The pages differ only in the name that they keep, and so in the field that has the focus.
    let without = |page: &Reply, name: &str| {
        page.text.replace(&format!(r#"value="{name}""#), "").replace(" autofocus", "")
    };
    for (username, shown) in [("nobody", "nobody"), ("", ""), ("a\0b", "a\0b"), (MARKUP, ESCAPED)] {
        let unknown = visitor.log_in(username, PASSWORD).await.expect(401);
        assert_eq!(
            (without(&unknown, shown), set_cookies(&unknown)),
            (without(&wrong, "lan"), set_cookies(&wrong))
        );
    }
    assert!(!visitor.is_logged_in().await);
}

#[tokio::test]
async fn a_cookie_replayed_after_logout_is_refused() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let (mut replay, mut elsewhere) = (admin.clone(), Visitor::of(&app.node));
    elsewhere.log_in("lan", PASSWORD).await.expect(303);

    admin.post("/admin/logout", &[]).await.expect(303);

    assert_eq!(admin.cookies["leadscore_session"], "");
    assert!(!replay.is_logged_in().await);
    assert_eq!(replay.post(HOME, FIELDS).await.header("Location"), Some(LOGIN));
    assert!(elsewhere.is_logged_in().await);
}

#[tokio::test]
async fn a_session_expires_and_the_next_login_clears_it_away() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    app.database.execute("UPDATE admin_sessions SET expires_at = '2020-01-01T00:00:00+00:00'").await;

    assert!(!admin.is_logged_in().await);
    admin.log_in("lan", PASSWORD).await.expect(303);
    assert_eq!(app.database.count("admin_sessions").await, 1);
}

#[tokio::test]
async fn a_session_holds_and_ends_on_every_node() {
    let mut app = leadscore().start().await;
    let admin = logged_in(&app).await;
    app.restart().await;
    let second = if TestDatabase::postgres_is_configured() { Some(app.serve().await) } else { None };
    let (mut here, mut there) = (admin.at(&app.node), admin.at(second.as_ref().unwrap_or(&app.node)));
    assert!(here.is_logged_in().await);

    assert_eq!(there.post(HOME, FIELDS).await.header("Location"), Some("/admin/ai-profiles?changed=1"));
    there.post("/admin/logout", &[]).await.expect(303);

    assert!(!here.is_logged_in().await);
}

#[tokio::test]
async fn cookies_are_http_only_same_site_and_in_production_secure() {
    let mut installation = leadscore().migrated().await;
    create_admin(&installation, "lan").await;

    for environment in ["development", "production"] {
        installation.set("ENVIRONMENT", environment);
        let node = installation.serve().await;
        let mut visitor = Visitor::of(&node);
        let replies = [visitor.get(LOGIN).await, visitor.log_in("lan", PASSWORD).await.expect(303)];
        let cookies: Vec<_> = replies.iter().flat_map(set_cookies).collect();
        assert_eq!(cookies.len(), 3);
        for cookie in cookies {
            assert!(
                ["; HttpOnly", "; SameSite=Strict", "; Path=/admin"].iter().all(|it| cookie.contains(it))
            );
            assert_eq!(cookie.contains("; Secure"), environment == "production", "{cookie}");
        }
        let cookieless = Visitor::of(&node).post(LOGIN, &[]).await.expect(403);
        assert_eq!(cookieless.text.contains("only over HTTPS"), environment == "production");
    }
}

#[tokio::test]
async fn another_programs_cookies_do_no_harm() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    admin.cookies.insert("another".into(), "tiếng Việt %ff; nameless".into());

    assert!(admin.is_logged_in().await);
}

#[tokio::test]
async fn no_answer_may_be_framed_cached_or_run_foreign_code() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let mut replies = vec![
        app.node.get(LOGIN).await.expect(200),
        app.node.get(HOME).await.expect(303),
        app.node.get("/admin/assets/admin.js").await.expect(200),
        admin.send(admin.request(Method::POST, HOME)).await.expect(403),
        admin.post(HOME, &[("model", &"m".repeat(17_000))]).await.expect(413),
    ];
    for path in ["nowhere", "fixtures/none", "apps/7/revoke", "ai-profiles/new?from=9", "fixtures?version=x"]
    {
        replies.push(admin.get(&format!("/admin/{path}")).await.expect(404));
    }
    for path in pages(&app) {
        replies.push(admin.get(&path).await.expect(200));
    }

    for reply in replies {
        let policy = reply.header("Content-Security-Policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe"));
        assert_eq!(reply.header("X-Frame-Options"), Some("DENY"));
        assert_eq!(reply.header("Cache-Control"), Some("no-store"));
    }
}

#[tokio::test]
async fn logins_are_audited_and_no_secret_is_stored_or_logged() {
    let app = leadscore().env("RUST_LOG", "trace").start().await;
    let mut admin = logged_in(&app).await;
    let secrets = [&admin.cookies["leadscore_session"], &admin.csrf_token, PASSWORD, "mistyped-secret"]
        .map(String::from);
    let stored_while_open = app.database.dump().await;

    admin.post("/admin/logout", &[]).await.expect(303);
    admin.log_in("mistyped-secret", "lan").await.expect(401);
    admin.log_in("lan", "mistyped-secret").await.expect(401);

    eventually("the failure is audited", async || audit_log(&app).await.len() == 5).await;
    assert_eq!(
        audit_log(&app).await[2..],
        [
            "admin:lan admin_logged_in lan",
            "admin:lan admin_logged_out lan",
            "anonymous admin_login_failed lan"
        ]
    );
    let everything = [stored_while_open, app.database.dump().await, app.node.log()].concat();
    assert!(everything.contains("$argon2id$"));
    assert!(secrets.iter().all(|secret| !everything.contains(secret)));
}
