//! Provider's policy: which run may call when. It does no I/O and reads no clock, so tests can simulate hours of it.
//!
//! An admitted run holds a *place*. To make a call it also needs a *slot*, and its key must be ready for another call.
//! It keeps its slot between its two calls, unless its key makes it wait. Then it gives the slot to others and queues
//! again, ahead of its account's newer runs.

mod admit;
mod checks;
mod health;
mod outage_quota;
mod pace;
mod queues;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use domain::{ai::AiErrorCode, run::Priority};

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
use crate::capacity::shares::{Pool, Reserve, Shares};

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// The longest that a call is held back only to keep a key's calls from starting all together.
const LONGEST_SPREAD: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PermitId(u64);

/// How a run's wait has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitOver {
    Granted(PermitId),
    /// It has waited a whole timeout, and falls back with this code.
    Expired(PermitId, AiErrorCode),
}

pub struct CallSchedule {
    /// Everything else about the runs can be worked out from this.
    runs: HashMap<PermitId, ScheduledRun>,
    last_id: u64,
    places: Shares,
    slots: Shares,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Waiting {
        since: Instant,
    },
    /// It has a slot, and its next call is counted against its key.
    Granted,
    Calling {
        since: Instant,
    },
    BetweenCalls,
    Expired(AiErrorCode),
}

/// For the metrics.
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
            runs: HashMap::new(),
            last_id: 0,
            places: Shares::new(Pool::new(2 * slots, Reserve { one_in: 4, for_apps_one_in: 64 })),
            slots: Shares::new(Pool::new(slots, Reserve { one_in: 8, for_apps_one_in: 32 })),
            queues: Queues::default(),
            paces: HashMap::new(),
            profile_version: 0,
            health: Health::default(),
            outage_quota: OutageQuota::default(),
            next_check: None,
        }
    }

    pub fn stage(&self, id: PermitId) -> Option<Stage> {
        self.runs.get(&id).map(|run| run.stage)
    }

    /// Starts the run's next call if it may, or else leaves it waiting. [`Self::stage`] says which.
    pub fn start_call(&mut self, id: PermitId, now: Instant) {
        let Some(run) = self.runs.get(&id) else { return };
        let pace = self.pace(run.request.key);
        match run.stage {
            Stage::Granted if !pace.is_paused(now) => {}
            Stage::BetweenCalls if pace.delay(now).is_zero() => self.count_call(id, now),
            Stage::Granted | Stage::BetweenCalls => {
                return self.move_to(id, Stage::Waiting { since: now }, now);
            }
            Stage::Waiting { .. } | Stage::Calling { .. } | Stage::Expired(_) => return,
        }
        self.move_to(id, Stage::Calling { since: now }, now);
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
            pace.slow_down(report.retry_after, request.stated_interval(), since, now);
        } else if let Some(pace) = self.paces.get_mut(&request.key)
            && pace.is_slowed()
            && self.queues.keys().any(|key| key == request.key)
        {
            pace.speed_up(since, now);
        }
        self.move_to(id, Stage::BetweenCalls, now);
    }

    /// Frees all that the run holds. Returns how long it waited, unless it never came to a call or a fallback.
    pub fn release(&mut self, id: PermitId, now: Instant) -> Option<(Priority, Duration)> {
        let was_unused = matches!(self.stage(id)?, Stage::Waiting { .. } | Stage::Granted);
        // This only frees its slot or its place in a queue. Nobody sees the stage.
        self.move_to(id, Stage::Expired(AiErrorCode::AiUnavailable), now);
        let run = self.runs.remove(&id)?;
        self.places.remove(&run.request.workload, 1);
        (!was_unused).then_some((run.request.workload.priority, run.waited))
    }

    /// Hands out every slot that can be used now. Call it after each change, and at [`Self::next_advance`].
    pub fn advance(&mut self, now: Instant) -> Vec<WaitOver> {
        let mut over = Vec::new();
        if self.next_check.is_none_or(|next| now >= next) {
            self.next_check = Some(now + CHECK_INTERVAL);
            over = self.check(now);
        }
        while self.slots.used() < self.slots.pool().capacity() {
            let (runs, paces) = (&self.runs, &self.paces);
            let urgency = |id| runs.get(&id)?.urgency_if_ready(paces, now);
            let Some(id) = self.queues.choose(&self.slots, urgency) else { break };
            self.count_call(id, now);
            self.move_to(id, Stage::Granted, now);
            over.push(WaitOver::Granted(id));
        }
        over
    }

    /// When the passing of time may next change something. `None` if there is nothing left to do or to forget.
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
        self.queues = Queues::default();
        for (&id, run) in &self.runs {
            self.places.add(&run.request.workload, 1);
            run.enter_stage(id, &mut self.slots, &mut self.queues);
        }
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

    /// The one place where a run changes its stage, so that the slots and the queues always agree with it.
    fn move_to(&mut self, id: PermitId, stage: Stage, now: Instant) {
        let Some(run) = self.runs.get_mut(&id) else { return };
        match run.stage {
            Stage::Waiting { since } => {
                run.waited += now - since;
                self.queues.remove(&run.request, id);
            }
            Stage::Granted | Stage::Calling { .. } | Stage::BetweenCalls => {
                self.slots.remove(&run.request.workload, 1)
            }
            Stage::Expired(_) => {}
        }
        if matches!(stage, Stage::Calling { .. }) {
            run.calls_left = run.calls_left.saturating_sub(1);
        }
        run.stage = stage;
        run.enter_stage(id, &mut self.slots, &mut self.queues);
    }

    fn count_call(&mut self, id: PermitId, now: Instant) {
        let Some(ScheduledRun { request, .. }) = self.runs.get(&id) else { return };
        // Slots that filled together also end together. If their next calls all started at once, a spent rate limit
        // would refuse every one before the first 429 came back. This spreads them over a quarter of a call.
        let slots = u32::try_from(4 * self.slots.pool().capacity()).unwrap_or(u32::MAX);
        let spread = LONGEST_SPREAD.min(self.health.usual_call().unwrap_or_default() / slots);
        self.paces.entry(request.key).or_default().start_call(request.stated_interval().max(spread), now);
    }
}

impl ScheduledRun {
    fn enter_stage(&self, id: PermitId, slots: &mut Shares, queues: &mut Queues) {
        match self.stage {
            Stage::Waiting { .. } => queues.push(&self.request, id),
            Stage::Granted | Stage::Calling { .. } | Stage::BetweenCalls => {
                slots.add(&self.request.workload, 1)
            }
            Stage::Expired(_) => {}
        }
    }

    /// All of its waits together.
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
