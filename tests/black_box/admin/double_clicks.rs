//! A form that is sent twice has the effect of one.

use reqwest::RequestBuilder;

use super::*;
use crate::leadscore;

/// Sends the request twice at once and then once more, and returns the audit entries that this made.
async fn entries_after_repeating(
    app: &TestApp,
    visitor: &mut Visitor,
    request: RequestBuilder,
) -> Vec<String> {
    let (before, copy) = (audit_log(app).await.len(), || request.try_clone().unwrap());
    let (first, second) = tokio::join!(Reply::to(copy()), Reply::to(copy()));
    let last = visitor.send(copy()).await.expect(303);
    for reply in [first, second] {
        assert_eq!(reply.expect(303).header("Location"), last.header("Location"));
    }
    audit_log(app).await.split_off(before)
}

#[tokio::test]
async fn each_change_is_made_once() {
    let app = leadscore().ai().start().await;
    let (mut admin, id) = (logged_in(&app).await, &app.app().id);
    let (deactivate, revoke) = ("/admin/ai-profiles/2/deactivate", format!("/admin/apps/{id}/revoke"));

    for (page, action, entry) in [
        ("/admin/ai-profiles/new", HOME, "ai_profile_created 2"),
        (HOME, "/admin/ai-profiles/2/activate", "ai_profile_activated 2"),
        (deactivate, deactivate, "ai_profile_deactivated 2"),
        (&revoke, &revoke, &format!("app_key_revoked {id}")),
        ("/admin/ai-profiles/new", HOME, "ai_profile_created 3"),
    ] {
        let request = admin.fill_in(page, action, &[("provider", "aihub"), ("model", "m")]).await;
        assert_eq!(entries_after_repeating(&app, &mut admin, request).await, [format!("admin:lan {entry}")]);
    }
}

#[tokio::test]
async fn a_login_opens_one_session() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let mut visitor = Visitor::of(&app.node);
    let request = visitor.fill_in(LOGIN, LOGIN, &[("username", "lan"), ("password", PASSWORD)]).await;

    assert_eq!(entries_after_repeating(&app, &mut visitor, request).await, ["admin:lan admin_logged_in lan"]);

    assert!(visitor.is_logged_in().await);
    assert_eq!(app.database.count("admin_sessions").await, 1);
}

#[tokio::test]
async fn deactivating_asks_first() {
    let app = leadscore().ai().start().await;
    let mut admin = logged_in(&app).await;

    let list = admin.get(HOME).await.text;

    assert!(
        list.contains(r#"href="/admin/ai-profiles/1/deactivate""#) && !list.contains("<button>Deactivate")
    );
    assert_reads(&admin.get("/admin/ai-profiles/1/deactivate").await, &["turns AI off for every app"]);
}
