use domain::values::ids::RunId;
use entities::usage::{UsageFilter, UsageRow};
use kit::eventually;

use super::*;
use crate::testing::Fixture;

const AT_ONCE: ExpiryPolicy =
    ExpiryPolicy { retention: Duration::from_millis(1), delivery_grace: Duration::ZERO };

#[actix::test]
async fn it_deletes_finished_runs_with_their_events_also_after_a_panic_and_never_a_live_one() {
    let fixture = Fixture::new().await;
    let live = fixture.pending_run().await.identity.run_id;
    let ended = fixture.ended_run().await;
    let blocker = fixture.block_writes().await;
    let retention = fixture.supervise(Retention::new(
        fixture.store.clone(),
        AT_ONCE,
        RuleCache::default(),
        fixture.metrics.clone(),
    ));

    fixture.crash_at("retention.expire", &retention, blocker.execute("ROLLBACK")).await;

    for run in [ended, fixture.ended_run().await] {
        eventually("the run goes", async || fixture.run(run).await.is_none()).await;
    }
    assert!(fixture.run(live).await.is_some());
    for (table, rows) in [("results", 0), ("outbox", 0), ("runs", 1), ("rule_sets", 1)] {
        assert_eq!(fixture.database.count(table).await, rows, "{table}");
    }
}

async fn counted_runs(fixture: &Fixture) -> i64 {
    let today = fixture.store.now().utc().date_naive();
    let filter =
        UsageFilter { app_id: fixture.app, account_id: None, from: today.pred_opt().unwrap(), to: today };
    usage::page(&fixture.store, &filter, None, 10).await.unwrap().iter().map(|row: &UsageRow| row.runs).sum()
}

#[actix::test]
async fn each_run_is_counted_once_whether_it_is_stored_rolled_up_or_deleted() {
    let fixture = Fixture::new().await;
    let roll_up = async || usage::roll_up(&fixture.store, fixture.app, Duration::ZERO).await.unwrap();
    fixture.ended_run().await;
    let live = fixture.pending_run().await;
    let after_the_live_one: RunId = fixture.ended_run().await;
    assert_eq!(counted_runs(&fixture).await, 2);

    roll_up().await;
    assert_eq!(
        (counted_runs(&fixture).await, fixture.database.count("usage_totals WHERE runs = 1").await),
        (2, 1)
    );

    expire(&fixture.store, AT_ONCE, &fixture.metrics, &Scrubber::default()).await.unwrap();
    assert_eq!((counted_runs(&fixture).await, fixture.run(after_the_live_one).await), (2, None));

    let failure = crate::testing::failure(&live, domain::run::FailureCode::InternalError);
    fixture.recorder().send(failure).await.unwrap().unwrap();
    roll_up().await;
    assert_eq!(counted_runs(&fixture).await, 3);

    fixture.erase_account().await;
    assert_eq!((counted_runs(&fixture).await, fixture.database.count("rule_sets").await), (0, 0));
}

#[actix::test]
async fn a_run_that_commits_later_than_the_lag_is_counted() {
    kit::require_postgres!();
    let fixture = Fixture::new().await;
    let (blocker, database) = (fixture.database.session().await, &fixture.database);
    blocker.execute("SELECT pg_advisory_lock(1)").await;
    database.execute("CREATE SEQUENCE inserts").await;
    database.trigger("INSERT ON runs", "nextval('inserts') = 2", "PERFORM pg_advisory_xact_lock(1)").await;
    fixture.ended_run().await;

    tokio::join!(fixture.ended_run(), async {
        let waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
        eventually("the insert waits", async || database.count(waiting).await == 1).await;
        let mut roll_up = Box::pin(usage::roll_up(&fixture.store, fixture.app, Duration::ZERO));
        assert!(tokio::time::timeout(Duration::from_secs(1), &mut roll_up).await.is_err());
        blocker.execute("SELECT pg_advisory_unlock(1)").await;
        roll_up.await.unwrap();
    });

    assert_eq!(counted_runs(&fixture).await, 2);
}
