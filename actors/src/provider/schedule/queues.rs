//! The runs that wait for a slot, and which of them goes next.
//!
//! There is a queue for each account, priority and key, so a backlog or a slowed key holds up only its own queue. The
//! next slot goes to the app that holds the fewest, then to a normal run before a bulk one, then to the account that
//! holds the fewest. Equals take turns.

use std::collections::{BTreeSet, HashMap, HashSet};

use domain::values::ids::AppId;

use super::PermitId;
use crate::{
    capacity::{Workload, shares::Shares},
    provider::request::{AiRequest, KeyId},
};

/// Bulk work gets a slot after yielding this many, so it is never starved.
const BULK_YIELDS: u32 = 7;

/// Whether the first run of a queue could use a slot now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// Its key may not call yet.
    NotReady,
    Ready,
    /// It will fall back unless it goes soon, so it goes before all that are merely ready.
    Overdue,
}

#[derive(Default)]
pub struct Queues {
    queues: HashMap<(Workload, KeyId), Queue>,
    apps: HashMap<AppId, AppTurns>,
    /// Counts up, to order the turns.
    clock: u64,
}

struct Queue {
    /// Ids count up, so the run that was admitted first is first.
    runs: BTreeSet<PermitId>,
    last_turn: u64,
}

#[derive(Clone, Copy, Default)]
struct AppTurns {
    last_turn: u64,
    bulk_yields: u32,
}

/// The first run of a queue.
struct Head<'a> {
    queue: &'a (Workload, KeyId),
    run: PermitId,
    urgency: Urgency,
    last_turn: u64,
}

impl Queues {
    pub fn push(&mut self, request: &AiRequest, run: PermitId) {
        self.clock += 1;
        let new = Queue { runs: BTreeSet::new(), last_turn: self.clock };
        self.queues.entry((request.workload.clone(), request.key)).or_insert(new).runs.insert(run);
    }

    pub fn remove(&mut self, request: &AiRequest, run: PermitId) {
        let key = (request.workload.clone(), request.key);
        if self.queues.get_mut(&key).is_some_and(|queue| queue.runs.remove(&run) && queue.runs.is_empty()) {
            self.queues.remove(&key);
        }
    }

    /// Chooses the run that gets the next slot, if any may, and counts that as its turn. The run stays queued.
    pub fn choose(&mut self, slots: &Shares, urgency: impl Fn(PermitId) -> Urgency) -> Option<PermitId> {
        let heads = self.queues.iter().filter_map(|(queue, Queue { runs, last_turn })| {
            let run = *runs.first()?;
            Some(Head { queue, run, urgency: urgency(run), last_turn: *last_turn })
        });
        let mut heads: Vec<_> = heads.filter(|head| head.urgency != Urgency::NotReady).collect();
        let apps_with_normal_runs: HashSet<_> = heads
            .iter()
            .map(|head| &head.queue.0)
            .filter(|work| !work.is_bulk())
            .map(|work| work.app)
            .collect();
        heads.retain(|head| slots.allows(&head.queue.0, 1));

        let rank = |head: &Head| {
            let workload = &head.queue.0;
            let app = self.apps.get(&workload.app).copied().unwrap_or_default();
            let is_bulk_turn = workload.is_bulk() && app.bulk_yields >= BULK_YIELDS;
            let overdue = (head.urgency == Urgency::Overdue).then_some(head.run);
            let yields = workload.is_bulk() && apps_with_normal_runs.contains(&workload.app);
            (!yields || is_bulk_turn || overdue.is_some()).then_some((
                (overdue.is_none(), overdue),
                (slots.held_by_app(workload.app), app.last_turn),
                !is_bulk_turn,
                (slots.held_by(workload), head.last_turn),
            ))
        };
        let (_, chosen) =
            heads.iter().filter_map(|head| Some((rank(head)?, head))).min_by_key(|&(rank, _)| rank)?;
        let (queue, run) = (chosen.queue.clone(), chosen.run);
        let bulk_could_go =
            heads.iter().any(|head| head.queue.0.is_bulk() && head.queue.0.app == queue.0.app);
        self.count_turn(&queue, bulk_could_go);
        Some(run)
    }

    fn count_turn(&mut self, key: &(Workload, KeyId), bulk_could_go: bool) {
        self.clock += 1;
        if let Some(queue) = self.queues.get_mut(key) {
            queue.last_turn = self.clock;
        }
        let app = self.apps.entry(key.0.app).or_default();
        app.last_turn = self.clock;
        app.bulk_yields = if key.0.is_bulk() { 0 } else { app.bulk_yields + u32::from(bulk_could_go) };
    }

    /// Returns true if runs are waiting in the queue that this one would join.
    pub fn has_queue_for(&self, request: &AiRequest) -> bool {
        self.queues.contains_key(&(request.workload.clone(), request.key))
    }

    /// The key of each queue.
    pub fn keys(&self) -> impl Iterator<Item = KeyId> {
        self.queues.keys().map(|&(_, key)| key)
    }
}
