//! The time and disk that the migration takes. CHANGELOG.md gives the figures.

use std::{
    fs,
    time::{Duration, Instant},
};

use kit::{Node, TestDatabase};

use super::fixture::{Fixture, Format};

const RUNS: u64 = 1_000_000;

/// Includes SQLite's write-ahead log, but not PostgreSQL's, which `max_wal_size` limits.
async fn megabytes(database: &TestDatabase) -> u64 {
    let bytes = match database.file() {
        Some(file) => [file.into(), file.with_extension("db-wal")]
            .iter()
            .filter_map(|file| Some(fs::metadata(file).ok()?.len()))
            .sum(),
        None => {
            database.rows("SELECT pg_database_size(current_database()) AS n").await[0]["n"].as_u64().unwrap()
        }
    };
    bytes / 1_000_000
}

#[tokio::test]
#[ignore = "measures time and disk, and wants a release build"]
async fn migrating_a_million_runs() {
    let fixture = Fixture::load(Format::One).await;
    fixture.add_runs(RUNS).await;
    let database = &fixture.installation.database;
    if database.is_postgres() {
        database.execute("VACUUM ANALYZE").await;
    }
    let (runs, before) = (database.count("runs").await, megabytes(database).await);

    let (started, mut peak) = (Instant::now(), before);
    let migration = Node::spawn(fixture.installation.command(&["migrate"]));
    while migration.is_running() {
        peak = peak.max(megabytes(database).await);
        tokio::time::sleep(Duration::from_millis(250)).await;
    }

    let (took, after) = (started.elapsed(), megabytes(database).await);
    assert!(migration.exited().await.success());
    eprintln!("{runs} runs in {took:.0?}: {before} MB before, {peak} MB at the peak, {after} MB after");
    assert_eq!(database.count("runs").await, runs);
    assert_eq!(database.count("results").await + database.count("live_runs").await, runs);
}
