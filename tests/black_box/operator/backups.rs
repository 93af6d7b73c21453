//! `backup`, and the documented way to restore.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use futures_util::future::join_all;
use kit::{Request, TestApp, require_postgres};

use crate::leadscore;

/// Follows the steps in docs/operations.md.
fn restore(app: &TestApp, backup: &Path) {
    let file = app.database.file().unwrap();
    for suffix in ["", "-wal", "-shm"] {
        _ = fs::remove_file(format!("{}{suffix}", file.display()));
    }
    fs::copy(backup, file).unwrap();
}

#[tokio::test]
async fn a_backup_made_under_load_is_restored_after_a_crash_and_served() {
    let mut app = leadscore().sqlite().start().await;
    let (client, request) = (app.client(), Request::rules_only());
    let before = client.score(&request).await;
    let load = join_all((0..4).map(async |_| {
        loop {
            client.insist(&Request::rules_only()).await;
        }
    }));
    let printed = tokio::select! {
        _ = load => unreachable!("the load never ends"),
        printed = app.json(&["backup", "copy.db"]) => printed,
    };
    let (backup, later) = (app.folder().join("copy.db"), client.insist(&Request::rules_only()).await);
    let metadata = backup.metadata().unwrap();
    assert_eq!(
        (printed["bytes"].as_u64(), metadata.permissions().mode() & 0o777),
        (Some(metadata.len()), 0o600)
    );
    assert_eq!(app.folder().read_dir().unwrap().count(), 1);

    app.node.kill();
    restore(&app, &backup);
    app.run(&["doctor"]).await.success();
    app.restart().await;

    assert_eq!(app.database.rows("PRAGMA journal_mode").await[0]["journal_mode"], "wal");
    assert_eq!(app.client().finished(before["run_id"].as_str().unwrap()).await, before);
    app.client().post(&request).await.expect(200);
    app.client().get_run(&later).await.expect(404);
    assert_eq!(app.client().score(&Request::rules_only()).await["status"], "completed");
}

/// Scores more runs than a backup has, crashes, and puts the backup in the file's place.
async fn restore_beside_the_log(app: &TestApp, backup: &Path) {
    join_all((0..20).map(async |_| app.client().score(&Request::rules_only()).await)).await;
    app.settled().await;
    app.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").await;
    app.client().score(&Request::rules_only()).await;
    app.node.kill();
    fs::copy(backup, app.database.file().unwrap()).unwrap();
}

#[tokio::test]
async fn a_backup_beside_an_old_log_is_left_whole_and_is_served_once_the_log_is_gone() {
    let mut app = leadscore().sqlite().start().await;
    app.run(&["backup", "copy.db"]).await.success();
    let (backup, file) = (app.folder().join("copy.db"), app.database.file().unwrap().to_owned());
    restore_beside_the_log(&app, &backup).await;
    fs::remove_file(file.with_added_extension("lock")).unwrap();

    for command in ["serve", "migrate", "doctor", "list-apps", "serve"] {
        let line = app.run(&[command]).await.failure();
        assert!(line.contains("restored backup") && line.contains("leadscore.db-wal"), "{command}: {line}");
    }
    assert!(fs::read(&file).unwrap() == fs::read(&backup).unwrap());

    fs::remove_file(file.with_extension("db-wal")).unwrap();
    app.restart().await;
    let run_id = app.client().submit(&Request::rules_only()).await;
    // The log that this crash leaves is the file's own.
    app.restart().await;
    app.client().finished(&run_id).await;
}

#[tokio::test]
async fn a_plain_copy_of_a_stopped_database_is_refused_beside_a_later_log() {
    let mut app = leadscore().sqlite().start().await;
    let (copy, file) = (app.folder().join("copy.db"), app.database.file().unwrap().to_owned());
    app.node.stop().await;
    fs::copy(&file, &copy).unwrap();
    app.restart().await;
    app.client().score(&Request::rules_only()).await;
    app.node.kill();

    fs::copy(&copy, &file).unwrap();

    assert!(app.run(&["serve"]).await.failure().contains("restored backup"));
    restore(&app, &copy);
    app.restart().await;
    assert_eq!(app.database.count("runs").await, 0);
}

#[tokio::test]
async fn any_other_copy_that_an_old_log_corrupts_is_refused_at_every_try() {
    let app = leadscore().sqlite().start().await;
    let copy = app.folder().join("copy.db");
    app.database.execute(&format!("VACUUM INTO '{}'", copy.display())).await;
    restore_beside_the_log(&app, &copy).await;

    for command in ["serve", "list-apps", "doctor", "serve"] {
        let line = app.run(&[command]).await.failure();
        assert!(line.contains("corrupt") && line.contains("-wal"), "{command}: {line}");
    }
}

#[tokio::test]
async fn a_backup_overwrites_nothing() {
    let installation = leadscore().sqlite().migrated().await;
    fs::write(installation.folder().join("old.db-wal"), "left behind").unwrap();
    let live = installation.database.file().unwrap().to_str().unwrap();

    for (file, reason) in
        [(live, "already exists"), ("old.db", "old.db-wal already"), ("no/folder.db", "cannot write")]
    {
        let line = installation.run(&["backup", file]).await.failure();
        assert!(line.contains(reason), "{line}");
    }
    assert_eq!(installation.folder().read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn a_backup_needs_no_current_schema() {
    let installation = leadscore().sqlite().migrated().await;
    installation.database.execute("DELETE FROM seaql_migrations WHERE version > '0002'").await;
    installation.run(&["list-apps"]).await.failure();

    installation.run(&["backup", "copy.db"]).await.success();
}

#[tokio::test]
async fn on_postgres_it_says_what_to_run() {
    require_postgres!();
    let line = leadscore().install().await.run(&["backup", "copy.db"]).await.failure();

    assert!(line.contains("pg_dump") && line.contains("pg_restore"), "{line}");
}

#[tokio::test]
async fn only_its_owner_may_read_a_new_database_and_its_log() {
    let installation = leadscore().sqlite().set("DATABASE_URL", "sqlite://new.db").migrated().await;
    let _node = installation.serve().await;

    for name in ["new.db", "new.db-wal"] {
        assert_eq!(installation.folder().join(name).metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}
