//! Provider's policy: which run may call when. It does no I/O and reads no clock, so tests can simulate hours of it.
//!
//! An admitted run holds a *place*. To make a call it needs a *turn*: a *slot*, while its key is ready for another call.
//! It keeps its slot between its two calls, unless its key makes it wait. Then it gives the slot to others and queues
//! again, ahead of its account's newer runs.

mod admit;
mod checks;
mod health;
mod outage_quota;
mod pace;
mod queues;

use std::time::{Duration, Instant};

use domain::{
    ai::{AiErrorCode, FailureCause},
    run::Priority,
};
use foldhash::HashMap;

use self::{
    health::Health,
    outage_quota::OutageQuota,
    pace::Pace,
    queues::{Queues, Urgency},
};
use super::{
    CallReport,
    request::{AiRequest, ProviderKeyId},
};
use crate::{
    capacity::shares::{Pool, Reserve, Shares},
    fail_point::fail_point,
};

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// The longest that a call is held back only to keep a key's calls from starting all together.
const LONGEST_SPREAD: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PermitId(u64);

pub struct CallSchedule {
    /// Everything else about the runs can be worked out from this.
    runs: HashMap<PermitId, ScheduledRun>,
    last_id: u64,
    places: Shares,
    slots: Shares,
    /// How many runs are in [`Stage::Admitted`].
    arriving: usize,
    queues: Queues,
    paces: HashMap<ProviderKeyId, Pace>,
    /// The profile of the last run that was admitted. `health` is about its provider.
    profile_version: i32,
    health: Health,
    outage_quota: OutageQuota,
    next_check: Option<Instant>,
}

struct ScheduledRun {
    request: AiRequest,
    stage: Stage,
    /// The time of its earlier waits.
    waited: Duration,
    /// Its calls that have not started.
    calls_left: u32,
    urgency: Urgency,
    /// True if the run took from its account's outage quota, and has not yet proved to be a new run.
    owes_quota_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The run has only its place. Its insert may still show that it is a replay.
    Admitted,
    Waiting {
        since: Instant,
    },
    /// It has a slot, and its next call is counted against its key.
    Granted,
    Calling {
        since: Instant,
    },
    BetweenCalls,
    /// It holds nothing any more, and falls back.
    Ended(FailureCause),
}

/// What the metrics show of the schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProviderStatus {
    pub slots_in_use: usize,
    pub waiting_runs: usize,
    pub slowed_keys: usize,
    pub is_failing: bool,
}

impl CallSchedule {
    pub fn new(slots: usize) -> Self {
        Self {
            runs: HashMap::default(),
            last_id: 0,
            places: Shares::new(Pool::new(2 * slots, Reserve { one_in: 4, for_apps_one_in: 64 })),
            slots: Shares::new(Pool::new(slots, Reserve { one_in: 8, for_apps_one_in: 32 })),
            arriving: 0,
            queues: Queues::default(),
            paces: HashMap::default(),
            profile_version: 0,
            health: Health::default(),
            outage_quota: OutageQuota::default(),
            next_check: None,
        }
    }

    pub fn stage(&self, id: PermitId) -> Option<Stage> {
        self.runs.get(&id).map(|run| run.stage)
    }

    /// Gives the run its next turn if it can keep its slot, and otherwise queues it. Returns its new stage.
    pub fn ask_for_turn(&mut self, id: PermitId, now: Instant) -> Option<Stage> {
        let run = self.runs.get_mut(&id)?;
        run.owes_quota_back = false;
        let (stage, key) = (run.stage, run.request.key);
        match stage {
            Stage::BetweenCalls if self.pace(key).delay(now).is_zero() => self.grant(id, now),
            Stage::Admitted | Stage::BetweenCalls => self.move_to(id, Stage::Waiting { since: now }, now),
            Stage::Waiting { .. } | Stage::Granted | Stage::Calling { .. } | Stage::Ended(_) => {}
        }
        self.stage(id)
    }

    /// Uses the run's turn. If a 429 has paused its key meanwhile, it is queued again, and this returns false.
    pub fn start_call(&mut self, id: PermitId, now: Instant) -> bool {
        let is_paused = self.runs.get(&id).is_some_and(|run| self.pace(run.request.key).is_paused(now));
        self.move_to(
            id,
            if is_paused { Stage::Waiting { since: now } } else { Stage::Calling { since: now } },
            now,
        );
        !is_paused
    }

    pub fn end_call(&mut self, id: PermitId, report: CallReport, now: Instant) {
        let Some(&ScheduledRun { ref request, stage: Stage::Calling { since }, .. }) = self.runs.get(&id)
        else {
            return;
        };
        if self.counts_for_health(request) {
            self.health.record(report.error, since, now);
        }
        if report.error == Some(AiErrorCode::AiRateLimited) {
            let pace = self.paces.entry(request.key).or_default();
            pace.slow_down(report.retry_after, request.stated_interval, since, now);
        } else if let Some(pace) = self.paces.get_mut(&request.key)
            && pace.is_slowed()
            && self.queues.keys().any(|key| key == request.key)
        {
            pace.speed_up(since, now);
        }
        self.move_to(id, Stage::BetweenCalls, now);
    }

    /// Frees all that the run holds. Returns how long it waited, unless it never came to a call or to the end of a wait.
    pub fn release(&mut self, id: PermitId, now: Instant) -> Option<(Priority, Duration)> {
        let has_waited = match self.stage(id)? {
            Stage::Calling { .. } | Stage::BetweenCalls => true,
            Stage::Ended(cause) => cause != FailureCause::ProviderFailing,
            Stage::Admitted | Stage::Waiting { .. } | Stage::Granted => false,
        };
        // This only frees what it holds. Nobody sees the stage.
        self.move_to(id, Stage::Ended(FailureCause::SlotsBusy), now);
        let run = self.runs.remove(&id)?;
        if run.owes_quota_back {
            self.outage_quota.give_back(&run.request.workload);
        }
        has_waited.then_some((run.request.workload.priority, run.waited))
    }

    /// Hands out every slot that can be used now, and returns the runs whose wait is over. Call it after each change,
    /// and at [`Self::next_advance`].
    pub fn advance(&mut self, now: Instant) -> Vec<PermitId> {
        let mut over = Vec::new();
        if self.next_check.is_none_or(|next| now >= next) {
            self.next_check = Some(now + CHECK_INTERVAL);
            over = self.check(now);
        }
        while self.slots.used() < self.slots.pool().capacity() {
            let (runs, paces) = (&self.runs, &self.paces);
            let urgency = |id| runs.get(&id)?.urgency_if_ready(paces, now);
            let Some(id) = self.queues.choose(&self.slots, urgency) else { break };
            self.grant(id, now);
            over.push(id);
        }
        over
    }

    /// Returns when the passing of time may next change something, or `None` if nothing is left to do or to forget.
    pub fn next_advance(&self, now: Instant) -> Option<Instant> {
        let is_idle = self.runs.is_empty() && self.paces.is_empty() && self.outage_quota.is_empty();
        let next_check = self.next_check.filter(|_| !is_idle || self.health.is_failing());
        let delays = self.queues.keys().map(|key| self.pace(key).delay(now)).filter(|delay| !delay.is_zero());
        delays.map(|delay| now + delay).chain(next_check).min()
    }

    pub fn status(&self) -> ProviderStatus {
        ProviderStatus {
            slots_in_use: self.slots.used(),
            waiting_runs: self.waiting_runs(),
            slowed_keys: self.paces.values().filter(|pace| pace.is_slowed()).count(),
            is_failing: self.health.is_failing(),
        }
    }

    /// Works out the places, slots and queues afresh, since a panic may have left them half changed. Runs for which
    /// `is_held` returns false are dropped.
    pub fn rebuild(&mut self, is_held: impl Fn(PermitId) -> bool) {
        self.runs.retain(|&id, _| is_held(id));
        (self.places, self.slots) = (Shares::new(self.places.pool()), Shares::new(self.slots.pool()));
        (self.arriving, self.queues) = (0, Queues::default());
        for (id, run) in std::mem::take(&mut self.runs) {
            self.insert(id, run);
        }
    }

    fn insert(&mut self, id: PermitId, run: ScheduledRun) {
        if !matches!(run.stage, Stage::Ended(_)) {
            self.places.add(&run.request.workload, 1);
        }
        fail_point("schedule.insert");
        self.runs.insert(id, run);
        self.enter_stage(id);
    }

    fn waiting_runs(&self) -> usize {
        self.places.used() - self.slots.used()
    }

    fn pace(&self, key: ProviderKeyId) -> Pace {
        self.paces.get(&key).copied().unwrap_or_default()
    }

    fn counts_for_health(&self, request: &AiRequest) -> bool {
        !request.is_dry_run && request.profile_version == self.profile_version
    }

    /// A run changes its stage only here, so that the places, slots and queues always agree with it.
    fn move_to(&mut self, id: PermitId, stage: Stage, now: Instant) {
        let Some(run) = self.runs.get_mut(&id) else { return };
        match run.stage {
            Stage::Admitted => self.arriving -= 1,
            Stage::Waiting { since } => {
                run.waited += now - since;
                self.queues.remove(&run.request, id);
            }
            Stage::Granted | Stage::Calling { .. } | Stage::BetweenCalls => {
                self.slots.remove(&run.request.workload, 1)
            }
            Stage::Ended(_) => return,
        }
        fail_point("schedule.move");
        match stage {
            Stage::Calling { .. } => run.calls_left = run.calls_left.saturating_sub(1),
            Stage::Ended(_) => self.places.remove(&run.request.workload, 1),
            _ => {}
        }
        run.stage = stage;
        self.enter_stage(id);
    }

    fn enter_stage(&mut self, id: PermitId) {
        let Some(run) = self.runs.get(&id) else { return };
        match run.stage {
            Stage::Admitted => self.arriving += 1,
            Stage::Waiting { .. } => self.queues.push(&run.request, id),
            Stage::Granted | Stage::Calling { .. } | Stage::BetweenCalls => {
                self.slots.add(&run.request.workload, 1)
            }
            Stage::Ended(_) => {}
        }
    }

    /// Gives the run a slot, and counts its next call against its key.
    fn grant(&mut self, id: PermitId, now: Instant) {
        let Some(ScheduledRun { request, .. }) = self.runs.get(&id) else { return };
        // Slots that filled together also end together. If their next calls all started at once, a spent rate limit
        // would refuse every one before the first 429 came back. This spreads them over a quarter of a call.
        let slots = u32::try_from(4 * self.slots.pool().capacity()).unwrap_or(u32::MAX);
        let spread = LONGEST_SPREAD.min(self.health.usual_call().unwrap_or_default() / slots);
        self.paces.entry(request.key).or_default().start_call(request.stated_interval.max(spread), now);
        self.move_to(id, Stage::Granted, now);
    }
}

impl ScheduledRun {
    /// Returns the time of all its waits together.
    fn wait_so_far(&self, now: Instant) -> Duration {
        match self.stage {
            Stage::Waiting { since } => self.waited + (now - since),
            _ => self.waited,
        }
    }

    fn urgency_if_ready(&self, paces: &HashMap<ProviderKeyId, Pace>, now: Instant) -> Option<Urgency> {
        let pace = paces.get(&self.request.key).copied().unwrap_or_default();
        // A 429 can leave more runs waiting than will get through. Then they must not hold up quiet accounts.
        pace.delay(now).is_zero().then_some(if pace.is_slowed() { Urgency::OnTime } else { self.urgency })
    }
}

#[cfg(test)]
mod tests;
