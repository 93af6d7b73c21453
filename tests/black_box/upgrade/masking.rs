//! An active profile that does not mask contacts gets a successor that does.

use serde_json::{Value, json};

use super::fixture::{Fixture, Format};

/// Migrates with these options in the active version 2. Returns the profiles, and the migration's audit entries.
async fn migrated_with(options: &str) -> (Vec<Value>, Vec<Value>) {
    let Fixture { installation, .. } = Fixture::load(Format::Two).await;
    installation
        .database
        .execute(&format!("UPDATE ai_profiles SET options = '{options}' WHERE active"))
        .await;
    installation.migrate().await;
    let audit =
        "SELECT action, subject, detail FROM audit_log WHERE author = 'migration' ORDER BY action DESC";
    (installation.list(&["list-ai-profiles"]).await, installation.database.rows(audit).await)
}

#[tokio::test]
async fn the_successor_differs_only_in_masking_and_is_audited() {
    // The first release stored no such option, and the second stored it as false.
    for masking in ["", r#","mask_contacts":false"#] {
        let (profiles, audit) =
            migrated_with(&format!(r#"{{"token_limit":900,"temperature":0.2{masking}}}"#)).await;

        let [_, old, new] = &profiles[..] else { panic!("{profiles:?}") };
        assert_eq!([&old["active"], &old["mask_contacts"]], [false, false]);
        let changes = json!({
            "version": 3, "active": true, "mask_contacts": true, "created_by": "migration", "created_at": new["created_at"],
        });
        let mut expected = old.clone();
        expected.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        assert_eq!(*new, expected);
        let entries = json!([
            {"action": "ai_profile_created", "subject": "3", "detail": "{}"},
            {"action": "ai_profile_activated", "subject": "3", "detail": r#"{"previous":2}"#},
        ]);
        assert_eq!(json!(audit), entries);
    }
}

#[tokio::test]
async fn a_profile_that_masks_already_stays_active() {
    let (profiles, audit) = migrated_with(r#"{"token_limit":900,"mask_contacts":true}"#).await;

    assert_eq!((profiles.len(), &profiles[1]["active"], audit.len()), (2, &json!(true), 0));
}
