//! The fault test: real daemons under load, while one thing after another breaks. Then the promise is checked.
//!
//! `LEADSCORE_TEST_SEED` chooses the faults, their order and their length. Where they land is up to the machine.

mod callers;
mod checker;
mod cluster;
mod injury;

use std::{cell::Cell, time::Instant};

use kit::eventually;
use rand::{SeedableRng, rngs::StdRng};

use self::{
    callers::Callers,
    checker::{Breach, Record},
    cluster::Cluster,
    injury::Fault,
};

struct Trial {
    runs: usize,
    faults: usize,
    /// Whether a freeze or an outage may last until the peers give a node up for dead.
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
        assert_eq!(record.breaches(), []);
    }
}

#[tokio::test]
async fn the_promise_holds_through_each_kind_of_fault() {
    Trial { runs: 800, faults: 9, long_faults: false }.run().await;
}

#[tokio::test]
#[ignore = "takes minutes, and wants a release build"]
async fn the_promise_holds_through_a_long_trial() {
    Trial { runs: 100_000, faults: 108, long_faults: true }.run().await;
}

#[tokio::test]
async fn the_checker_finds_each_kind_of_breach() {
    let (cluster, callers) = (Cluster::start().await, Callers::default());
    let mut runs = Vec::new();
    for _ in 0..8 {
        runs.push(callers.call(&cluster, &callers::request(true)).await);
    }
    let app = &cluster.app;
    app.settled().await;

    let forgeries = [
        "DELETE FROM runs WHERE id = ?",
        "DELETE FROM events WHERE run_id = ?",
        "UPDATE runs SET result = '{}' WHERE id = ?",
        "UPDATE events SET body = '{}' WHERE run_id = ?",
        "UPDATE events SET state = 'dead' WHERE run_id = ?",
    ];
    for (sql, run) in forgeries.into_iter().zip(&runs) {
        app.database.execute(&sql.replace('?', &app.database.id(run))).await;
    }
    let mut record = Record::take(&cluster, callers).await;
    record.accepted.push(record.accepted[5].clone());
    record.ai_calls.push((record.accepted[6].request_id.clone(), true));
    record.deliveries.retain(|delivery| delivery.run_id != runs[7]);

    let kinds = [
        Breach::Lost,
        Breach::NotOneEvent,
        Breach::ChangedAfterItsEnd,
        Breach::OtherBytesSent,
        Breach::DeadTooSoon,
        Breach::AdmittedTwice,
        Breach::ScoredTwice,
        Breach::NeverAcknowledged,
    ];
    assert_eq!(record.breaches(), kinds.into_iter().zip(runs).collect::<Vec<_>>());
}
