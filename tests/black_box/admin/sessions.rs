//! A session that has ended under an open page, and the ways to log out.

use kit::eventually;

use super::*;
use crate::leadscore;

const LOGOUT: &str = "/admin/logout";

#[tokio::test]
async fn a_form_after_the_session_has_ended_is_told_so_and_is_returned_to() {
    let app = leadscore().ai().start().await;
    let mut admin = logged_in(&app).await;
    let revoke = format!("/admin/apps/{}/revoke", app.app().id);

    for (action, fields, page) in [
        (&*revoke, &[][..], &*revoke),
        ("/admin/ai-profiles?from=1", &[], "/admin/ai-profiles/new?from=1"),
        ("/admin/ai-profiles/1/activate", &[], HOME),
        (FIXTURE, &[("version", "1")], "/admin/fixtures/hot-vi?version=1"),
    ] {
        app.database.execute("DELETE FROM admin_sessions").await;
        let refused = admin.post(action, fields).await;
        assert_reads(&admin.follow(refused).await, &["nothing was done"]);

        let back = admin.log_in("lan", PASSWORD).await;
        assert_eq!(back.header("Location"), Some(page));
        admin.follow(back).await;
    }
}

#[tokio::test]
async fn a_link_is_returned_to_once() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let mut visitor = Visitor::of(&app.node);

    let refused = visitor.get("/admin/apps/").await;

    assert!(!visible_text(&visitor.follow(refused).await).contains("nothing was done"));
    assert_eq!(visitor.log_in("lan", PASSWORD).await.header("Location"), Some("/admin/apps"));
    assert_eq!(visitor.get(LOGIN).await.header("Location"), Some(HOME));
    assert_eq!(visitor.get("/admin/").await.header("Location"), Some(HOME));
}

#[tokio::test]
async fn after_two_logins_in_one_browser_an_old_tab_gets_a_fresh_button_that_ends_both() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let mut admin = Visitor::of(&app.node);
    admin.get(LOGIN).await;
    let login_token = admin.csrf_token.clone();
    admin.log_in("lan", PASSWORD).await.expect(303);
    admin.get(HOME).await.expect(200);
    let mut first_session = admin.clone();
    admin.csrf_token = login_token;
    admin.post(LOGIN, &[("username", "lan"), ("password", PASSWORD)]).await.expect(303);

    admin.csrf_token = first_session.csrf_token.clone();
    assert_reads(&admin.post(LOGOUT, &[]).await.expect(403), &["not logged out yet", "Log out"]);
    admin.post(LOGOUT, &[]).await.expect(303);

    assert!(!first_session.is_logged_in().await);
    assert_eq!(app.database.count("admin_sessions").await, 0);
}

#[tokio::test]
async fn a_logout_that_the_database_refuses_holds_at_once_and_is_stored_later() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let mut copy = admin.clone();
    app.database.execute("ALTER TABLE audit_log RENAME TO away").await;

    let reply = admin.post(LOGOUT, &[]).await;

    assert_eq!(admin.cookies["leadscore_session"], "");
    assert_reads(&admin.follow(reply).await, &["This browser is logged out"]);
    assert!(!copy.is_logged_in().await);
    app.database.execute("ALTER TABLE away RENAME TO audit_log").await;
    eventually("the session is deleted", async || app.database.count("admin_sessions").await == 0).await;
}
