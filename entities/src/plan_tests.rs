//! What the two planners make of the statements whose plans matter.

use domain::{run::RunStatus, values::ids::AppId};
use kit::TestDatabase;
use sea_orm::{ConnectionTrait, QuerySelect, QueryTrait, Statement};
use uuid::Uuid;

use crate::{
    Purpose, Store,
    runs::{RunOrder, RunQuery, listing::matching, transitions::DELETE_LIVE_RUNS},
    schema,
};

async fn migrated(database: &TestDatabase) -> Store {
    let store = Store::connect(&database.url().into(), Purpose::Migration).await.unwrap();
    schema::migrate(&store, drop).await.unwrap();
    store
}

/// PostgreSQL plans listings by statistics that it gathers itself, so only a benchmark can check those.
#[tokio::test]
async fn without_statistics_sqlite_reads_each_filters_own_index() {
    let database = TestDatabase::sqlite();
    let store = migrated(&database).await;
    let (account_id, subject_ref) = (|| "42".parse().ok(), || "L-1".parse().ok());
    let (all, created_after) = (RunQuery::default, Some(store.now()));
    let cases = [
        (RunQuery { status: Some(RunStatus::Completed), created_after, ..all() }, "runs_by_age"),
        (RunQuery { order: RunOrder::Newest, ..all() }, "runs_by_age"),
        (RunQuery { account_id: account_id(), ..all() }, "runs_by_account"),
        (RunQuery { account_id: account_id(), created_after, ..all() }, "runs_by_account"),
        (RunQuery { subject_ref: subject_ref(), ..all() }, "runs_by_subject"),
        (RunQuery { account_id: account_id(), subject_ref: subject_ref(), ..all() }, "runs_by_subject"),
        (RunQuery { request_id: Uuid::nil().to_string().parse().ok(), ..all() }, "request_id=?"),
        (RunQuery { status: Some(RunStatus::Pending), ..all() }, "live_runs"),
        (RunQuery { status: Some(RunStatus::Running), account_id: account_id(), ..all() }, "live_runs"),
        (RunQuery { account_id: account_id(), status: Some(RunStatus::Failed), ..all() }, "results_failed"),
        (RunQuery { degraded: Some(true), ..all() }, "results_degraded"),
    ];
    for (query, index) in cases {
        let select = matching(AppId(Uuid::nil()), &query).limit(101).build(store.backend());
        let explain = Statement { sql: format!("EXPLAIN QUERY PLAN {}", select.sql), ..select };
        let steps = store.read(async |db| Ok(db.query_all_raw(explain).await?)).await.unwrap();
        let steps: Vec<String> = steps.iter().map(|step| step.try_get("", "detail").unwrap()).collect();
        assert!(steps[0].contains(index), "{query:?}: {steps:?}");
    }
}

/// This is why the daemon's sessions turn `enable_seqscan` off.
#[tokio::test]
async fn a_plan_made_for_an_empty_queue_scans_a_full_one_unless_the_session_forbids_it() {
    kit::require_postgres!();
    let plan_with = async |purpose| {
        let database = TestDatabase::create().await;
        migrated(&database).await;
        database.execute("ALTER TABLE live_runs SET (autovacuum_enabled = off)").await;
        database.execute("VACUUM ANALYZE live_runs").await;
        let store = Store::connect(&database.url().into(), purpose).await.unwrap();
        let finish = DELETE_LIVE_RUNS.replace("IN_BATCH", "= ANY ((SELECT $1)::uuid[])");
        let script = format!(
            "PREPARE finish (uuid[]) AS {finish}; {}
             INSERT INTO live_runs SELECT id, id, id, now(), false
             FROM (SELECT gen_random_uuid() AS id FROM generate_series(1, 20000)) AS backlog",
            "EXECUTE finish ('{}');".repeat(10)
        );
        let explain = async |transaction: &sea_orm::DatabaseTransaction| {
            transaction.execute_unprepared(&script).await?;
            Ok(transaction.query_all_raw(store.sql("EXPLAIN EXECUTE finish ('{}')", [])).await?)
        };
        let lines = store.transaction(explain).await.unwrap();
        lines.iter().map(|line| line.try_get_by_index::<String>(0).unwrap()).collect::<String>()
    };

    assert!(plan_with(Purpose::Command).await.contains("Seq Scan on live_runs"));
    assert!(plan_with(Purpose::Daemon { pool_size: 2 }).await.contains("live_runs_pkey"));
}
