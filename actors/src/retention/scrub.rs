//! Clearing a SQLite file soon after a deletion, without letting many deletions keep it locked.

use std::time::{Duration, Instant};

use entities::{
    Store,
    deletion::{self, Rebuild, Remnants},
};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::sleep};
use tracing::warn;

/// A scrub stops all other writes, so the next one waits this many times as long as it took, within these bounds.
const REST_FACTOR: u32 = 20;
const MIN_REST: Duration = Duration::from_secs(1);
const MAX_REST: Duration = Duration::from_secs(5);

/// The scrub that is still to be done. One scrub serves all the deletions before it.
#[derive(Default)]
pub struct Scrubber {
    due: Mutex<Option<Rebuild>>,
    requested: Notify,
}

impl Scrubber {
    pub fn request(&self, rebuild: Rebuild) {
        let mut due = self.due.lock();
        *due = Some(rebuild).max(*due);
        self.requested.notify_one();
    }

    /// Does each requested scrub, and repeats one that fails. It never returns.
    pub async fn work(&self, store: &Store) {
        loop {
            let Some(rebuild) = self.due.lock().take() else {
                self.requested.notified().await;
                continue;
            };
            let started = Instant::now();
            match deletion::scrub(store, rebuild).await {
                Ok(Remnants::None | Remnants::Fragments) => {}
                Ok(Remnants::InLog) => {
                    warn!("a reader of the database keeps deleted text in its write-ahead log");
                    self.request(Rebuild::Never);
                }
                Err(error) => {
                    warn!(%error, "cannot clear the database's file of deleted text now");
                    self.request(rebuild);
                }
            }
            sleep((started.elapsed() * REST_FACTOR).clamp(MIN_REST, MAX_REST)).await;
        }
    }
}
