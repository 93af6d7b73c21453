//! `migrate` when it is killed, when it is run twice, and when a released daemon is still alive.

use std::{fs::File, time::Duration};

use kit::{Installation, Node, require_postgres};
use serde_json::{Value, json};

use super::fixture::{Fixture, Format};
use crate::leadscore;

/// Enough that the migration is still at work when the test acts.
const RUNS: u64 = 10_000;

/// The migrations that are applied, and every table with its number of rows.
async fn contents(installation: &Installation) -> (Vec<Value>, Vec<(String, u64)>) {
    let database = &installation.database;
    let mut tables = Vec::new();
    for table in database.tables().await {
        tables.push((table.clone(), database.count(&table).await));
    }
    (database.rows("SELECT version FROM seaql_migrations ORDER BY 1").await, tables)
}

#[tokio::test]
async fn a_migration_that_is_killed_changes_nothing_and_can_be_run_again() {
    let fixture = Fixture::load(Format::One).await;
    fixture.add_runs(RUNS).await;
    let installation = &fixture.installation;
    let (before, runs) = (contents(installation).await, installation.database.count("runs").await);

    let migration = Node::spawn(installation.command(&["migrate"]));
    migration.wait_for_log("runs").await;
    migration.kill();

    assert_eq!(contents(installation).await, before);
    let second = installation.run(&["migrate", "--json"]).await;
    assert!(second.stderr.contains(&runs.to_string()), "no progress: {second:?}");
    assert_ne!(second.json()["applied"], json!([]));
    assert_eq!(installation.database.count("runs").await, runs);
}

async fn assert_one_of_three_applies_it(installation: &Installation) {
    let outputs = futures_util::future::join_all([(); 3].map(|()| installation.json(&["migrate"]))).await;
    assert_eq!(outputs.iter().filter(|output| output["applied"] != json!([])).count(), 1, "{outputs:?}");
}

#[tokio::test]
async fn a_second_migrate_waits_for_the_first() {
    assert_one_of_three_applies_it(&leadscore().install().await).await;

    let fixture = Fixture::load(Format::One).await;
    fixture.add_runs(RUNS).await;
    assert_one_of_three_applies_it(&fixture.installation).await;
}

async fn assert_refused(installation: &Installation) {
    let before = contents(installation).await;
    let output = installation.run(&["migrate"]).await;
    assert!(output.code == Some(1) && output.stderr.to_lowercase().contains("stop"), "{output:?}");
    assert_eq!(contents(installation).await, before);
}

#[tokio::test]
async fn migrate_refuses_while_a_released_daemon_holds_its_lock() {
    let Fixture { installation, .. } = Fixture::load(Format::One).await;

    if let Some(file) = installation.database.file() {
        let lock = File::create(file.with_added_extension("lock")).unwrap();
        lock.lock().unwrap();
        assert_refused(&installation).await;
    } else {
        let session = installation.database.session().await;
        session.execute("SELECT pg_advisory_lock(hashtextextended(id::text, 0)) FROM nodes").await;
        assert_refused(&installation).await;
        session.execute("SELECT pg_advisory_unlock_all()").await;
    }

    installation.migrate().await;
}

#[tokio::test]
async fn migrate_refuses_while_a_released_daemons_heartbeat_moves() {
    require_postgres!();
    let Fixture { installation, .. } = Fixture::load(Format::One).await;
    let session = installation.database.session().await;
    let heartbeat = async || {
        session.execute("UPDATE nodes SET heartbeat_at = now()").await;
        tokio::time::sleep(Duration::from_millis(500)).await;
    };
    heartbeat().await;

    tokio::select! {
        () = assert_refused(&installation) => {}
        () = async { loop { heartbeat().await } } => {}
    }

    installation.migrate().await;
}

#[tokio::test]
async fn a_database_of_format_1_is_not_served() {
    let Fixture { installation, .. } = Fixture::load(Format::One).await;
    let before = contents(&installation).await;

    assert!(installation.run(&["serve"]).await.failure().contains("Run `leadscore migrate`"));

    assert_eq!(contents(&installation).await, before);
}
