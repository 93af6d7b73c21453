//! Erasing on a caller's request.

use std::{collections::HashMap, sync::Arc, time::Duration};

use domain::values::ids::{AccountId, AppId};
use entities::{
    StoreError,
    audit::Author,
    deletion::{Erased, Erasure, Rebuild},
};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Node;
use crate::{Turn, retention::Scrub};

/// No commit starts later than this, so that the reply comes well within the request's deadline.
const WORK_TIME: Duration = Duration::from_secs(1);

/// The time at which each account's latest erasure becomes final. A repeat of it finds nothing to erase, and must not
/// be answered sooner than the first.
#[derive(Clone, Default)]
pub(super) struct PendingErasures(Arc<Mutex<HashMap<Owner, Instant>>>);

type Owner = (AppId, Option<AccountId>);

impl PendingErasures {
    /// Returns when all of the account's erasures will be final.
    fn add(&self, erasure: &Erasure, final_at: Instant) -> Instant {
        let (mut pending, now) = (self.0.lock(), Instant::now());
        pending.retain(|_, time| *time > now);
        let time = pending.entry((erasure.app, erasure.scope.account().cloned())).or_insert(final_at);
        *time = final_at.max(*time);
        *time
    }
}

impl Node {
    /// Erases for up to a second, or until another job wants the turn. A SQLite file is scrubbed soon afterwards.
    pub async fn erase(&self, erasure: Erasure, turn: Turn) -> Result<Erased, StoreError> {
        let (store, retention, pending) = (self.store.clone(), self.retention.clone(), self.erasures.clone());
        let job = turn.run(async move |turn: &Turn| {
            let started = Instant::now();
            let go_on = || started.elapsed() < WORK_TIME && !turn.is_wanted();
            let erased = erasure.run(&store, &Author::App(erasure.app), go_on).await;
            // An erasure that failed may have deleted some runs first.
            let found_nothing = matches!(erased, Ok(Erased { runs: 0, studies: 0, .. }));
            retention.do_send(Scrub(if found_nothing { Rebuild::Never } else { Rebuild::IfQuick }));
            erased.map(|erased| Erased { final_at: pending.add(&erasure, erased.final_at), ..erased })
        });
        job.await.unwrap_or(Err(StoreError::Panicked))
    }
}
