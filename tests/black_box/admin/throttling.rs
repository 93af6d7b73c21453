//! How often a password may be tried.

use futures_util::future::join_all;
use kit::TestDatabase;

use super::*;
use crate::leadscore;

async fn use_up_attempts(visitor: &mut Visitor, username: &str) -> Reply {
    for _ in 0..5 {
        visitor.log_in(username, "a wrong guess").await.expect(401);
    }
    visitor.log_in(username, PASSWORD).await.expect(429)
}

#[tokio::test]
async fn five_failures_hold_any_name_back_until_the_window_ends() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    create_admin(&app, "minh").await;
    let mut visitor = Visitor::of(&app.node);

    for username in ["lan", "nobody"] {
        let refusal = use_up_attempts(&mut visitor, username).await;
        assert_reads(&refusal, &["Too many attempts"]);
        assert!((1..=300).contains(&refusal.header("Retry-After").unwrap().parse::<u32>().unwrap()));
    }
    let disguised = visitor.form(LOGIN, &[("username", " LAN"), ("password", PASSWORD)]);
    visitor.send(disguised.header("X-Forwarded-For", "192.0.2.1")).await.expect(429);
    Visitor::of(&app.node).log_in("minh", PASSWORD).await.expect(303);

    app.database.execute("UPDATE admin_login_attempts SET expires_at = '2020-01-01T00:00:00+00:00'").await;
    visitor.log_in("lan", PASSWORD).await.expect(303);
    assert_eq!(app.database.count("admin_login_attempts").await, 0);
}

#[tokio::test]
async fn attempts_at_once_and_on_several_nodes_share_one_count() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let second = if TestDatabase::postgres_is_configured() { Some(app.serve().await) } else { None };
    let nodes = [&app.node, second.as_ref().unwrap_or(&app.node)];

    let guess =
        async |index: usize| Visitor::of(nodes[index % 2]).log_in("lan", "a wrong guess").await.status;
    let mut statuses = join_all((0..20).map(guess)).await;

    statuses.sort();
    assert_eq!(statuses, [[401].repeat(5), [429].repeat(15)].concat());
}

#[tokio::test]
async fn a_stranger_cannot_lock_out_a_browser_that_has_logged_in_before() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    admin.post("/admin/logout", &[]).await.expect(303);

    use_up_attempts(&mut Visitor::of(&app.node), "lan").await;

    admin.log_in("lan", PASSWORD).await.expect(303);
    admin.get(HOME).await.expect(200);
    admin.post("/admin/logout", &[]).await.expect(303);
    use_up_attempts(&mut admin, "lan").await;
}

#[tokio::test]
async fn one_admins_browser_gets_no_extra_attempts_at_anothers_password() {
    let app = leadscore().start().await;
    let mut lan = logged_in(&app).await;
    lan.post("/admin/logout", &[]).await.expect(303);
    create_admin(&app, "minh").await;

    use_up_attempts(&mut Visitor::of(&app.node), "minh").await;

    lan.log_in("minh", PASSWORD).await.expect(429);
}

#[tokio::test]
async fn a_new_password_lets_a_throttled_admin_in() {
    let app = leadscore().start().await;
    create_admin(&app, "lan").await;
    let mut visitor = Visitor::of(&app.node);
    use_up_attempts(&mut visitor, "lan").await;

    app.run_with_input(&["set-admin-password", "--username", "lan"], "another password").await.success();

    visitor.log_in("lan", "another password").await.expect(303);
}

#[tokio::test]
async fn what_was_typed_as_a_name_is_forgotten_without_another_login() {
    let app = leadscore().start().await;
    Visitor::of(&app.node).log_in("my-password", "typed in the wrong field").await;
    assert_eq!(app.database.count("admin_login_attempts").await, 1);
    app.database.execute("UPDATE admin_login_attempts SET expires_at = '2020-01-01T00:00:00+00:00'").await;

    app.run(&["purge"]).await.success();

    assert_eq!(app.database.count("admin_login_attempts").await, 0);
}
