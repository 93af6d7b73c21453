//! The runs that wait for a slot, and which of them goes next.
//!
//! There is a queue for each account, priority and key, so a backlog or a slowed key holds up only its own queue. The
//! next slot goes to the app that holds the fewest, and within that app by its [`Rotation`].

use std::collections::BTreeSet;

use domain::values::ids::AppId;
use foldhash::{HashMap, HashSet};

use super::PermitId;
use crate::{
    capacity::{Rotation, Workload, shares::Shares},
    provider::request::{AiRequest, ProviderKeyId},
};

/// How close a run is to waiting too long and falling back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// The run goes before all others, oldest first.
    Overdue,
    /// It goes before all but quiet accounts' runs.
    Late,
    OnTime,
}

#[derive(Default)]
pub struct Queues {
    queues: HashMap<(Workload, ProviderKeyId), RunQueue>,
    apps: HashMap<AppId, AppTurns>,
    /// This counts up, to order the turns.
    clock: u64,
}

struct RunQueue {
    /// Ids count up, so the run that was admitted first is first.
    runs: BTreeSet<PermitId>,
    last_turn: u64,
}

#[derive(Clone, Copy, Default)]
struct AppTurns {
    last_turn: u64,
    rotation: Rotation,
}

/// The first run of a queue.
struct Head<'a> {
    queue: &'a (Workload, ProviderKeyId),
    run: PermitId,
    urgency: Urgency,
    is_alone: bool,
    last_turn: u64,
}

impl Queues {
    pub fn push(&mut self, request: &AiRequest, run: PermitId) {
        self.clock += 1;
        let new = RunQueue { runs: BTreeSet::new(), last_turn: self.clock };
        self.queues.entry((request.workload.clone(), request.key)).or_insert(new).runs.insert(run);
    }

    pub fn remove(&mut self, request: &AiRequest, run: PermitId) {
        let key = (request.workload.clone(), request.key);
        if self.queues.get_mut(&key).is_some_and(|queue| queue.runs.remove(&run) && queue.runs.is_empty()) {
            self.queues.remove(&key);
        }
    }

    /// Chooses the run that gets the next slot, if any may, and counts that as its turn. The run stays queued.
    /// `urgency` returns `None` for a run whose key may not call yet.
    pub fn choose(
        &mut self,
        slots: &Shares,
        urgency: impl Fn(PermitId) -> Option<Urgency>,
    ) -> Option<PermitId> {
        let heads = self.queues.iter().filter_map(|(queue, RunQueue { runs, last_turn })| {
            let run = *runs.first()?;
            Some(Head {
                queue,
                run,
                urgency: urgency(run)?,
                is_alone: runs.len() == 1,
                last_turn: *last_turn,
            })
        });
        let mut heads: Vec<_> = heads.collect();
        let apps_with_normal_runs: HashSet<_> = heads
            .iter()
            .map(|head| &head.queue.0)
            .filter(|work| !work.is_bulk())
            .map(|work| work.app)
            .collect();
        heads.retain(|head| slots.allows(&head.queue.0, 1));
        let most_urgent = heads.iter().map(|head| head.urgency).min()?;
        let is_quiet =
            |head: &Head| head.is_alone && !head.queue.0.is_bulk() && slots.held_by(&head.queue.0) == 0;
        heads.retain(|head| head.urgency == most_urgent || (most_urgent == Urgency::Late && is_quiet(head)));

        let rank = |head: &Head| {
            let workload = &head.queue.0;
            let app = self.apps.get(&workload.app).copied().unwrap_or_default();
            // `None` sorts first, which puts a quiet account's run before the late ones.
            let late_run = (head.urgency != Urgency::OnTime).then_some(head.run);
            // Bulk work also leaves a slot free for normal runs that may not take it yet.
            let holds_back = workload.is_bulk()
                && !app.rotation.is_bulks_turn()
                && apps_with_normal_runs.contains(&workload.app);
            (!holds_back || late_run.is_some()).then_some((
                late_run,
                (slots.held_by_app(workload.app), app.last_turn),
                app.rotation.rank(workload.priority, slots.held_by(workload), head.last_turn),
            ))
        };
        let (_, chosen) =
            heads.iter().filter_map(|head| Some((rank(head)?, head))).min_by_key(|&(rank, _)| rank)?;
        let (queue, run) = (chosen.queue.clone(), chosen.run);
        self.count_turn(&queue);
        Some(run)
    }

    fn count_turn(&mut self, key: &(Workload, ProviderKeyId)) {
        self.clock += 1;
        if let Some(queue) = self.queues.get_mut(key) {
            queue.last_turn = self.clock;
        }
        let app = self.apps.entry(key.0.app).or_default();
        app.last_turn = self.clock;
        app.rotation.count_turn(key.0.priority);
    }

    /// Returns true if runs are waiting in the queue that this one would join.
    pub fn has_queue_for(&self, request: &AiRequest) -> bool {
        self.queues.contains_key(&(request.workload.clone(), request.key))
    }

    /// Returns the key of each queue.
    pub fn keys(&self) -> impl Iterator<Item = ProviderKeyId> {
        self.queues.keys().map(|&(_, key)| key)
    }
}
