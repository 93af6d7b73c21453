//! The fault test: real daemons under load, while one thing after another breaks. Then the promise is checked.
//!
//! `LEADSCORE_TEST_SEED` chooses the faults, their order and their length. Where they land is up to the machine.

mod callers;
mod checker;
mod cluster;
mod fault;
mod record;
mod requests;

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use kit::{WAIT_TIMEOUT, eventually};
use rand::{SeedableRng, rngs::StdRng};

use self::{
    callers::Callers,
    checker::{Breach, breaches},
    cluster::{Cluster, Injury},
    fault::Fault,
    record::{AiCall, Record},
};

struct Trial {
    callers: usize,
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
        tokio::join!(injure, callers.call_until(self.callers, &cluster, &done));

        let record = Record::take(&cluster, callers).await;
        eprintln!("seed {seed}, {} faults in {:.0?}: {record}", self.faults, started.elapsed());
        assert_eq!(breaches(&record), []);
    }
}

#[tokio::test]
async fn the_promise_holds_through_each_kind_of_fault() {
    Trial { callers: 32, runs: 800, faults: 11, long_faults: false }.run().await;
}

#[tokio::test]
#[ignore = "takes about 20 minutes"]
async fn the_promise_holds_through_a_long_trial() {
    let (callers, runs) = if cfg!(debug_assertions) { (8, 6_000) } else { (32, 150_000) };
    Trial { callers, runs, faults: 308, long_faults: true }.run().await;
}

#[tokio::test]
async fn the_checker_finds_each_kind_of_breach() {
    let (cluster, callers) = (Cluster::start().await, Callers::default());
    let requests: Vec<_> =
        std::iter::repeat_with(requests::random).filter(|it| requests::wants_ai(it.id())).take(14).collect();
    let mut accepted = Vec::new();
    for request in &requests {
        accepted.push(callers.post(&cluster, request, WAIT_TIMEOUT).await.0);
    }
    let runs: Vec<_> = accepted.iter().map(|run| run.run_id.clone()).collect();
    let app = &cluster.app;
    app.settled().await;

    // The last of these stays erased, which is no breach.
    for run in &accepted[10..] {
        callers.erase(&cluster, run.clone()).await;
    }
    let returned = cluster.any_client().submit(&requests[10]).await;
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
    let (request_id, later) = (accepted[8].request_id.clone(), Instant::now() + Duration::from_secs(2));
    record.ai_calls.push(AiCall { request_id, is_score_pass: true, at: later });
    record.deliveries.retain(|delivery| delivery.run_id != runs[9]);
    record.erased[0].answered_at = later;
    record.ai_calls.iter_mut().find(|call| call.request_id == requests[11].id()).unwrap().at = later;
    record.deliveries.iter_mut().find(|sent| sent.run_id == runs[12]).unwrap().at = later;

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
        Breach::ReturnedAfterErasure,
        Breach::SentToProviderAfterErasure,
        Breach::AnnouncedAfterErasure,
    ];
    let mut expected: Vec<_> = kinds.into_iter().zip(runs.clone()).collect();
    // The lead that returns is really scored again, which is a breach of its own.
    expected.push((Breach::ScoredTwice, returned));
    expected.sort();
    assert_eq!(breaches(&record), expected);
}
