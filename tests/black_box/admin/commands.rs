//! Where admins come from: three commands, and `dev`.

use serde_json::Value;

use super::*;
use crate::leadscore;

#[tokio::test]
async fn a_password_saved_on_windows_works_as_typed_on_a_phone() {
    let app = leadscore().start().await;

    let create = ["create-admin", "--username", "Lan", "--json"];
    let printed = app.run_with_input(&create, "\u{feff}mật khẩu dài\r\n").await.json();

    assert_eq!(printed, serde_json::json!({"username": "lan"}));
    Visitor::of(&app.node).log_in("LAN ", "ma\u{323}\u{302}t khẩu da\u{300}i").await.expect(303);
}

#[tokio::test]
async fn a_new_password_ends_that_admins_sessions_only() {
    let app = leadscore().start().await;
    let (mut lan, mut minh) = (logged_in(&app).await, Visitor::of(&app.node));
    create_admin(&app, "minh").await;
    minh.log_in("minh", PASSWORD).await.expect(303);

    app.run_with_input(&["set-admin-password", "--username", "lan"], "another password\n").await.success();

    assert!(audit_log(&app).await.last().unwrap().ends_with(" admin_password_set lan"));
    assert!(!lan.is_logged_in().await && minh.is_logged_in().await);
    lan.log_in("lan", PASSWORD).await.expect(401);
    lan.log_in("lan", "another password").await.expect(303);
}

#[tokio::test]
async fn deleting_an_admin_ends_the_sessions_for_good() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    app.run(&["delete-admin", "--username", "lan"]).await.success();

    assert!(audit_log(&app).await.last().unwrap().ends_with(" admin_deleted lan"));
    admin.log_in("lan", PASSWORD).await.expect(401);
    create_admin(&app, "lan").await;
    assert!(!admin.is_logged_in().await);
}

#[tokio::test]
async fn a_refusal_says_what_to_do_and_changes_nothing() {
    let installation = leadscore().migrated().await;
    create_admin(&installation, "lan").await;

    for (command, username, input, advice) in [
        ("create-admin", "LAN", PASSWORD, "set-admin-password --username lan"),
        ("create-admin", "two words", PASSWORD, "letters, digits"),
        ("create-admin", "minh", "", "standard input"),
        ("set-admin-password", "lan", "hunter2", "10 to 256 characters"),
        ("set-admin-password", "minh", PASSWORD, "there is no admin minh"),
        ("delete-admin", "minh", "", "there is no admin minh"),
    ] {
        let line = installation.run_with_input(&[command, "--username", username], input).await.failure();
        assert!(line.contains(advice) && (input.is_empty() || !line.contains(input)), "{line}");
    }
    assert_eq!(audit_log(&installation).await.len(), 1);
}

#[tokio::test]
async fn dev_prints_a_fresh_working_login_at_each_start() {
    let installation = leadscore().sqlite().install().await;
    let mut passwords = Vec::new();

    for _ in 0..2 {
        let dev = Node::spawn(installation.command(&["dev", "--json"]));
        let printed: Value = serde_json::from_str(&dev.wait_for_log("admin_password").await).unwrap();
        let [url, username, password] =
            ["url", "admin_username", "admin_password"].map(|field| printed[field].as_str().unwrap());
        let mut visitor =
            Visitor { client: Client::new(url, ""), cookies: BTreeMap::new(), csrf_token: String::new() };
        visitor.log_in(username, password).await.expect(303);
        assert!(visitor.is_logged_in().await);
        passwords.push(password.to_owned());
    }
    assert_ne!(passwords[0], passwords[1]);
}
