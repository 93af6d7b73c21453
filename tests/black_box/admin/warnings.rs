//! What the pages point out about profiles and apps.

use kit::{Answer, Request};

use super::*;
use crate::leadscore;

#[tokio::test]
async fn activating_a_version_that_cannot_work_gives_a_warning() {
    let app = leadscore().start().await;
    let (mut admin, local) = (logged_in(&app).await, app.ai.url());

    for (target, warning) in [
        (("provider", "aihub"), Some("AIHub cannot be called")),
        (("url", "https://ai.example/v1"), Some("has no key for its Base URL")),
        (("url", &*local), None),
    ] {
        let activated = admin.post(HOME, &[target, ("model", "m"), ("activate", "on")]).await;
        let page = admin.follow(activated).await;
        assert_reads(&page, &[warning.unwrap_or("New runs use it")]);
        assert_eq!(page.text.contains("notice good"), warning.is_none());
    }
}

#[tokio::test]
async fn events_that_wait_for_a_protocol_that_the_app_has_left_give_a_warning() {
    let mut app = leadscore().set("RETRY_DELAYS", "1h").start().await;
    app.receiver().answer(Answer::status(500));
    app.client().score(&Request::rules_only()).await;
    let (id, mut mapping) = (app.app().id.clone(), app.receiver().mapping());
    (mapping["protocol"], mapping["key_id"]) = ("terminal-event".into(), "k".into());
    app.map_webhook(&id, mapping);
    app.restart().await;

    let page = logged_in(&app).await.get("/admin/apps").await;

    assert_reads(&page, &["app-0 has events that wait for the notification protocol"]);
    assert!(!page.text.contains("Mapped"));
}

#[tokio::test]
async fn a_prepared_key_is_shown_and_two_apps_of_one_name_are_told_apart() {
    let app = leadscore().start().await;
    let (mut admin, namesake) = (logged_in(&app).await, app.create_app("app-0").await.id);
    app.run(&["rotate-app-key", &namesake, "--prepare"]).await.success();
    let revoke = format!("/admin/apps/{namesake}/revoke");

    let list = admin.get("/admin/apps").await;

    assert_eq!(list.text.matches("New key prepared").count(), 1);
    assert!(list.text.contains(&format!(r#"aria-label="Revoke app-0 {namesake}""#)));
    assert_reads(&admin.get(&revoke).await, &[&namesake, "prepared key"]);
    let revoked = admin.post(&revoke, &[]).await;
    assert_reads(&admin.follow(revoked).await, &[&format!("no longer works. {namesake}")]);
}
