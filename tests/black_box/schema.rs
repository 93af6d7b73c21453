//! Only `migrate` changes the schema.

use kit::Request;
use serde_json::json;

use crate::leadscore;

#[tokio::test]
async fn migrate_applies_what_is_missing_once() {
    let installation = leadscore().install().await;

    assert_eq!(
        installation.json(&["migrate"]).await,
        json!({"applied": ["0001_initial", "0002_narrow_queues", "0003_studies_additive"]})
    );
    assert_eq!(installation.json(&["migrate"]).await, json!({"applied": []}));
}

#[tokio::test]
async fn a_missing_schema_is_refused_and_left_missing() {
    let installation = leadscore().install().await;

    for command in ["serve", "list-apps", "doctor"] {
        let line = installation.run(&[command]).await.failure();
        assert!(line.contains("Run `leadscore migrate`"), "{line}");
    }

    assert_eq!(installation.database.tables().await, [""; 0]);
}

#[tokio::test]
async fn an_unknown_schema_is_refused_and_left_untouched() {
    let installation = leadscore().migrated().await;
    let database = &installation.database;
    database.execute("INSERT INTO seaql_migrations VALUES ('9999_from_the_future', 0)").await;
    let state = async || {
        let migrations = database.rows("SELECT * FROM seaql_migrations ORDER BY version").await;
        (database.tables().await, migrations, database.count("nodes").await)
    };
    let before = state().await;

    for command in ["serve", "migrate"] {
        let line = installation.run(&[command]).await.failure();
        assert!(line.contains("9999_from_the_future"), "{line}");
    }

    assert_eq!(state().await, before);
}

#[tokio::test]
async fn a_later_additive_migration_does_not_stop_this_release() {
    let mut app = leadscore().start().await;
    let additive = "ALTER TABLE runs ADD COLUMN added text; ALTER TABLE apps ADD COLUMN added text;
        CREATE TABLE added (id integer); INSERT INTO seaql_migrations VALUES ('9999_more_columns_additive', 0)";
    app.client().score(&Request::rules_only()).await;

    app.database.execute(additive).await;

    assert_eq!(app.client().score(&Request::rules_only()).await["status"], "completed");
    app.node.stop().await;
    app.restart().await;
    assert_eq!(app.client().score(&Request::rules_only()).await["status"], "completed");
    assert_eq!(app.json(&["migrate"]).await, json!({"applied": []}));
}

#[tokio::test]
async fn serve_creates_no_sqlite_file() {
    let mut installation = leadscore().sqlite().install().await;
    installation.unset("DATABASE_URL");

    assert!(installation.run(&["serve"]).await.failure().contains("Run `leadscore migrate`"));
    assert_eq!(installation.folder().read_dir().unwrap().count(), 0);

    installation.migrate().await;
    assert!(installation.folder().join("leadscore.db").exists());
}
