//! Turns: how slow reads, heavy computation and erasures are shared among tenants.
//!
//! Each [`Resource`] has a few slots and a fair [`line`] of jobs that wait for one. The slots are few, so that cores and
//! database connections stay free for admission. A job runs on a thread of its own, where it can hold up no actor and no
//! HTTP worker, and it keeps its slot until it has ended, even if its caller has hung up.
//!
//! The lines have no limit of their own, because whoever waits holds a permit for a request or for a run.

mod line;

use std::{num::NonZero, sync::Arc, thread::available_parallelism, time::Instant};

use domain::{
    run::Priority,
    values::ids::{AccountId, AppId},
};
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::oneshot};
use tracing::Span;

use self::line::Line;
use crate::capacity::Workload;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Computation that can take more than about a millisecond.
    Cpu,
    /// Queries that can read many rows.
    Reads,
    /// Writes that touch many rows. They go one at a time, so that admission keeps half of SQLite's only writer.
    BulkWrites,
}

/// The tenant that a job is charged to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    app: AppId,
    group: Group,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Account(AccountId, Priority),
    Unnamed { kind: &'static str, size_class: u32 },
}

impl Party {
    pub fn account(app: AppId, account: &AccountId) -> Self {
        Self { app, group: Group::Account(account.clone(), Priority::Normal) }
    }

    /// The party of a job that names no account, or whose body is not parsed yet. An app's jobs of one kind and about one
    /// size count as one account, so that a flood of previews or of large bodies holds up nothing else.
    pub fn unnamed(app: AppId, kind: &'static str, bytes: usize) -> Self {
        Self { app, group: Group::Unnamed { kind, size_class: bytes.max(1).ilog2() } }
    }
}

impl From<&Workload> for Party {
    fn from(workload: &Workload) -> Self {
        Self { app: workload.app, group: Group::Account(workload.account.clone(), workload.priority) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a job panicked")]
pub struct Panicked;

#[derive(Clone)]
pub struct Turns {
    cpu: Arc<Slots>,
    reads: Arc<Slots>,
    bulk_writes: Arc<Slots>,
}

struct Slots {
    line: Mutex<Line<oneshot::Sender<Turn>>>,
    /// This runtime lends the jobs their threads, and drives their sockets and timers.
    runtime: Handle,
}

/// The right to run one job. Its party is charged for the time until it is dropped.
pub struct Turn {
    slots: Arc<Slots>,
    party: Party,
    since: Instant,
}

impl Turns {
    /// Call this on the thread of a runtime that outlives the jobs.
    pub fn new(database_pool: u32) -> Self {
        let slots =
            |count| Arc::new(Slots { line: Mutex::new(Line::new(count)), runtime: Handle::current() });
        let cores = available_parallelism().map_or(1, NonZero::get).max(2);
        let half_of_the_pool = (database_pool as usize / 2).max(1);
        Self { cpu: slots(cores), reads: slots(cores.min(half_of_the_pool)), bulk_writes: slots(1) }
    }

    /// Waits for the party's turn. Dropping the future gives up its place.
    pub async fn take(&self, resource: Resource, party: Party) -> Turn {
        let slots = match resource {
            Resource::Cpu => &self.cpu,
            Resource::Reads => &self.reads,
            Resource::BulkWrites => &self.bulk_writes,
        };
        let (sender, turn) = oneshot::channel();
        slots.line.lock().join(party, sender);
        slots.give_turns();
        turn.await.expect("the line keeps a sender until it has given it a turn")
    }

    /// Runs `work` in the party's turn on the CPU.
    pub async fn compute<T: Send + 'static>(
        &self,
        party: Party,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Panicked> {
        self.take(Resource::Cpu, party).await.run(async |_| work()).await
    }
}

impl Slots {
    fn give_turns(self: &Arc<Self>) {
        loop {
            let mut line = self.line.lock();
            let Some((party, waiter)) = line.start_next() else { return };
            if waiter.is_closed() {
                line.finish(&party, Default::default());
                continue;
            }
            // The waiter may still leave, and the turn that is then dropped takes the lock.
            drop(line);
            _ = waiter.send(Turn { slots: self.clone(), party, since: Instant::now() });
        }
    }
}

impl Turn {
    /// Runs `work` to its end on a thread of its own, where it may both compute and wait.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl AsyncFnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, Panicked> {
        let (runtime, span) = (self.slots.runtime.clone(), Span::current());
        let job = move || span.in_scope(|| self.slots.runtime.block_on(work(&self)));
        runtime.spawn_blocking(job).await.map_err(|_| Panicked)
    }

    /// Returns true if another job is waiting, so that one which can stop early should.
    pub fn is_wanted(&self) -> bool {
        self.slots.line.lock().has_waiting()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.slots.line.lock().finish(&self.party, self.since.elapsed());
        self.slots.give_turns();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, poll};
    use uuid::Uuid;

    use super::*;

    fn take(turns: &Turns) -> impl Future<Output = Turn> + Unpin {
        Box::pin(turns.take(Resource::BulkWrites, Party::unnamed(AppId(Uuid::nil()), "test", 0)))
    }

    #[actix::test]
    async fn a_job_keeps_its_slot_after_its_caller_has_left_and_a_waiter_that_has_left_takes_none() {
        let (turns, (end, ended)) = (Turns::new(10), oneshot::channel::<()>());
        assert!(take(&turns).await.run(async |_| ended.await).now_or_never().is_none());
        assert!(take(&turns).now_or_never().is_none());
        let mut next = take(&turns);
        assert!(poll!(&mut next).is_pending());

        end.send(()).unwrap();

        assert!(!next.await.is_wanted());
    }

    #[actix::test]
    async fn a_job_that_panics_returns_its_slot() {
        let turns = Turns::new(10);

        assert_eq!(
            take(&turns).await.run::<()>(async |_| panic!("a test asked for it")).await,
            Err(Panicked)
        );

        assert_eq!(take(&turns).await.run(async |_| 7).await, Ok(7));
    }
}
