//! Storing new runs. The unique index, and nothing before it, decides which request is the first.
//!
//! A statement can be held up on its way for any length of time. So each row carries its request's deadline, and the
//! database skips a row that arrives later. Otherwise it could bring back a lead that has been erased meanwhile.

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use chrono::Utc;
use domain::{
    request::{Canonical, Fingerprint},
    run::{Priority, RunIdentity, RunSummary},
    values::ids::{AccountId, AppId, NodeId, RequestId, RunId},
    webhook::Protocol,
};
use migration::rule_set_id;
use sea_orm::{DbBackend, FromQueryResult};
use uuid::Uuid;

use super::row::RunRow;
use crate::{Store, StoreError, store::BatchStatement};

macro_rules! insert_runs {
    ($unix_time:literal) => {
        concat!(
            "INSERT INTO runs (id, app_id, request_id, account_id, subject_ref, scoring_config_version,
                created_at, fingerprint, protocol, priority, ai_profile_version, rule_set_id, snapshot)
            SELECT key, app_id, request_id, account_id, subject_ref, scoring_config_version,
                created_at, fingerprint, protocol, priority, ai_profile_version, rule_set_id, snapshot
            FROM batch WHERE deadline > ",
            $unix_time,
            " ON CONFLICT (app_id, request_id, account_id) DO NOTHING RETURNING id, rule_set_id"
        )
    };
}
const INSERT_LIVE_RUNS: &str = "INSERT INTO live_runs (run_id, app_id, node_id, created_at, running)
    SELECT key, app_id, node_id, created_at, false FROM batch";
const INSERT_RULE_SETS: &str = "INSERT INTO rule_sets (id, app_id, account_id, body)
    SELECT key, app_id, account_id, body FROM batch WHERE true ON CONFLICT (id) DO NOTHING";
const FIND_EXISTING: &str = "SELECT runs.id, runs.app_id, runs.request_id, runs.account_id, runs.created_at,
        subject_ref, scoring_config_version, fingerprint, protocol, priority, running, status
    FROM runs LEFT JOIN live_runs ON live_runs.run_id = runs.id LEFT JOIN results ON results.run_id = runs.id
    WHERE runs.id IN (SELECT (SELECT id FROM runs
        WHERE app_id = batch.app_id AND request_id = batch.key AND account_id = batch.account_id) FROM batch)";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdempotencyKey(AppId, RequestId, AccountId);

impl From<&RunIdentity> for IdempotencyKey {
    fn from(run: &RunIdentity) -> Self {
        Self(run.app_id, run.request_id, run.account_id.clone())
    }
}

#[derive(Clone, Copy)]
pub struct NewRun<'a> {
    pub identity: &'a RunIdentity,
    pub request: &'a Canonical,
    pub protocol: Protocol,
    pub priority: Priority,
    pub ai_profile_version: Option<i32>,
    /// The time at which the request's caller stops waiting. The run is not stored if its insert starts later.
    pub deadline: Instant,
}

#[derive(Clone, Copy)]
struct NewRow<'a> {
    run: NewRun<'a>,
    rule_set_id: Uuid,
}

impl<'a> NewRow<'a> {
    fn of(&run: &NewRun<'a>) -> Self {
        let RunIdentity { app_id, account_id, .. } = run.identity;
        Self { run, rule_set_id: rule_set_id(app_id.0, account_id.as_str(), run.request.scoring_config()) }
    }
}

/// Commits the runs as `pending`, each with its request. Returns those that were in time and whose idempotency key was
/// free.
pub async fn insert(store: &Store, node: NodeId, runs: &[NewRun<'_>]) -> Result<HashSet<RunId>, StoreError> {
    // Two nodes that insert the same keys in different orders would deadlock.
    let mut rows: Vec<_> = runs.iter().map(NewRow::of).collect();
    rows.sort_by_key(|row| {
        (row.run.identity.app_id, row.run.identity.request_id, &row.run.identity.account_id)
    });
    let mut rule_sets = rows.clone();
    rule_sets.sort_unstable_by_key(|row| row.rule_set_id);
    rule_sets.dedup_by_key(|row| row.rule_set_id);

    let known = store.known_rule_sets();
    let unknown: Vec<_> = rule_sets.iter().filter(|row| !known.contains(row.rule_set_id)).copied().collect();

    let inserted = match insert_rows(store, node, &rows, &unknown).await {
        // A rule set may have been deleted with its last old run, since we stored it or just before our commit.
        Err(StoreError::Refused(_)) => insert_rows(store, node, &rows, &rule_sets).await?,
        inserted => inserted?,
    };
    let stored = unknown.iter().filter(|row| inserted.contains(&row.run.identity.run_id));
    known.add(stored.map(|row| row.rule_set_id));
    Ok(inserted)
}

async fn insert_rows(
    store: &Store,
    node: NodeId,
    rows: &[NewRow<'_>],
    rule_sets: &[NewRow<'_>],
) -> Result<HashSet<RunId>, StoreError> {
    let (sql, database_time) = match store.backend() {
        DbBackend::Sqlite => (insert_runs!("unixepoch('subsec')"), Utc::now()),
        _ => (insert_runs!("date_part('epoch', clock_timestamp())"), store.now().utc()),
    };
    let (now, unix_time) = (Instant::now(), database_time.timestamp_micros() as f64 / 1e6);
    let runs = BatchStatement::new(sql, rows, |row| row.run.identity.run_id.0)
        .column("deadline", |row| match row.run.deadline.checked_duration_since(now) {
            Some(time_left) => unix_time + time_left.as_secs_f64(),
            None => 0.0,
        })
        .column("app_id", |row| row.run.identity.app_id.0)
        .column("request_id", |row| row.run.identity.request_id.0)
        .column("account_id", |row| row.run.identity.account_id.as_str())
        .column("subject_ref", |row| row.run.identity.subject_ref.as_str())
        .column("scoring_config_version", |row| row.run.identity.scoring_config_version.as_str())
        .column("created_at", |row| row.run.identity.created_at.utc())
        .column("fingerprint", |row| row.run.request.fingerprint.0.as_slice())
        .column("protocol", |row| <&str>::from(row.run.protocol))
        .column("priority", |row| <&str>::from(row.run.priority))
        .column("ai_profile_version", |row| row.run.ai_profile_version)
        .column("rule_set_id", |row| row.rule_set_id)
        .column("snapshot", |row| row.run.request.snapshot());
    let live_runs = BatchStatement::new(INSERT_LIVE_RUNS, rows, |row| row.run.identity.run_id.0)
        .column("app_id", |row| row.run.identity.app_id.0)
        .column("node_id", |_| node.0)
        .column("created_at", |row| row.run.identity.created_at.utc());
    let rule_sets = BatchStatement::new(INSERT_RULE_SETS, rule_sets, |row| row.rule_set_id)
        .column("app_id", |row| row.run.identity.app_id.0)
        .column("account_id", |row| row.run.identity.account_id.as_str())
        .column("body", |row| row.run.request.scoring_config());

    let follow_ups = [live_runs.for_returned("id"), rule_sets.for_returned("rule_set_id")];
    Ok(store.write_guarded(runs, &follow_ups).await?.into_iter().map(RunId).collect())
}

#[derive(Clone)]
pub struct ExistingRun {
    pub summary: RunSummary,
    pub fingerprint: Fingerprint,
}

/// The stored runs that have the same idempotency keys as these.
pub async fn find_existing(
    store: &Store,
    runs: &[&RunIdentity],
) -> Result<HashMap<IdempotencyKey, ExistingRun>, StoreError> {
    let select = BatchStatement::new(FIND_EXISTING, runs, |run| run.request_id.0)
        .column("app_id", |run| run.app_id.0)
        .column("account_id", |run| run.account_id.as_str());
    let existing = |row| {
        let row = RunRow::from_query_result(row, "")?;
        let identity = row.identity()?;
        let summary = identity.summary(row.status());
        let fingerprint =
            row.fingerprint.try_into().map_err(|_| StoreError::Undecodable("runs.fingerprint"))?;
        Ok(((&identity).into(), ExistingRun { summary, fingerprint: Fingerprint(fingerprint) }))
    };
    store.read(async |db| select.run(db).await).await?.iter().map(existing).collect()
}
