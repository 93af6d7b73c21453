//! The fault test: real daemons under load, while one thing after another breaks. Then the promise is checked.
//!
//! `LEADSCORE_TEST_SEED` chooses the faults, their order and their length. Where they land is up to the machine.

mod callers;
mod checker;
mod cluster;
mod fault;
mod record;
mod requests;

use std::{cell::Cell, time::Instant};

use chrono::{DateTime, Utc};
use kit::eventually;
use rand::{SeedableRng, rngs::StdRng};

use self::{
    callers::Callers,
    checker::{Breach, breaches},
    cluster::{Cluster, Injury},
    fault::Fault,
    record::Record,
};

struct Trial {
    runs: usize,
    faults: usize,
    /// Whether a freeze or an outage may last until the peers take a node for dead.
    long_faults: bool,
}

impl Trial {
    async fn run(self) {
        let seed = std::env::var("LEADSCORE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
        let (cluster, started) = (Cluster::start().await, Instant::now());
        let (callers, done) = (Callers::default(), Cell::new(false));

        let injure = async {
            let mut random = StdRng::seed_from_u64(seed);
            for fault in Fault::plan(&cluster, self.faults, self.long_faults, &mut random) {
                let goal = callers.accepted() + self.runs.div_ceil(self.faults);
                fault.inflict(&cluster, &mut random).await;
                let goal = goal.max(callers.accepted() + 20);
                eventually("runs are accepted again", async || callers.accepted() >= goal).await;
            }
            done.set(true);
        };
        tokio::join!(injure, callers.call_until(&cluster, &done));

        let record = Record::take(&cluster, callers).await;
        eprintln!("seed {seed}, {} faults in {:.0?}: {record}", self.faults, started.elapsed());
        assert_eq!(breaches(&record), []);
    }
}

#[tokio::test]
async fn the_promise_holds_through_each_kind_of_fault() {
    Trial { runs: 800, faults: 11, long_faults: false }.run().await;
}

#[tokio::test]
#[ignore = "takes minutes, and wants a release build"]
async fn the_promise_holds_through_a_long_trial() {
    Trial { runs: 300_000, faults: 308, long_faults: true }.run().await;
}

#[tokio::test]
async fn the_checker_finds_each_kind_of_breach() {
    let (cluster, callers) = (Cluster::start().await, Callers::default());
    let mut runs = Vec::new();
    for request in std::iter::repeat_with(requests::random).filter(|it| requests::wants_ai(it.id())).take(10)
    {
        runs.push(callers.call(&cluster, &request).await);
    }
    let app = &cluster.app;
    app.settled().await;

    let forgeries = [
        "DELETE FROM runs WHERE id = ?",
        "DELETE FROM results WHERE run_id = ?",
        "UPDATE results SET degraded = true WHERE run_id = ?",
    ];
    for (sql, run) in forgeries.into_iter().zip(&runs) {
        app.database.execute(&sql.replace('?', &app.database.id(run))).await;
    }
    let mut record = Record::take(&cluster, callers).await;
    let mut forge = |run: usize, column: &str, value: &str| {
        record.stored.iter_mut().find(|row| row["id"] == runs[run]).unwrap()[column] = value.into();
    };
    forge(3, "event_body", "{}");
    forge(4, "state", "dead");
    forge(5, "result", r#"{"scoring_mode": "hybrid", "final_score": 59}"#);
    forge(6, "status", "failed");
    forge(6, "error_code", "worker_interrupted");
    forge(6, "event_body", "failed");
    record
        .deliveries
        .iter_mut()
        .filter(|sent| sent.run_id == runs[6])
        .for_each(|sent| sent.body = "failed".into());
    record.injuries.push(Injury { node_id: kit::uuid(), during: DateTime::<Utc>::MIN_UTC..Utc::now() });
    record.accepted.push(record.accepted[7].clone());
    record.ai_calls.push((record.accepted[8].request_id.clone(), true));
    record.deliveries.retain(|delivery| delivery.run_id != runs[9]);

    let kinds = [
        Breach::Lost,
        Breach::NotOneEvent,
        Breach::ChangedAfterItsEnd,
        Breach::OtherBytesSent,
        Breach::DeadTooSoon,
        Breach::WrongScore,
        Breach::FailedWithoutCause,
        Breach::AdmittedTwice,
        Breach::ScoredTwice,
        Breach::NeverAcknowledged,
    ];
    assert_eq!(breaches(&record), kinds.into_iter().zip(runs).collect::<Vec<_>>());
}
