//! What is checked ten times a second: waits that have gone on too long, silence, and state that can be forgotten.

use std::time::Instant;

use domain::ai::FailureCause;
use foldhash::{HashMap, HashSet};

use super::{CallSchedule, PermitId, Stage, Urgency};

/// A run is late, and then overdue, when its whole wait is expected to reach these shares of its timeout.
const LATE_AT: f64 = 0.75;
const OVERDUE_AT: f64 = 0.95;

impl CallSchedule {
    /// Returns the runs whose wait has expired.
    pub(super) fn check(&mut self, now: Instant) -> Vec<PermitId> {
        let expired = self.expire_waits(now);
        self.mark_urgent_runs(now);
        self.check_silence(now);
        let awaited: HashSet<_> = self.queues.keys().collect();
        self.paces.retain(|key, pace| awaited.contains(key) || !pace.can_be_forgotten(now));
        self.outage_quota.forget_full_buckets(now);
        expired
    }

    fn expire_waits(&mut self, now: Instant) -> Vec<PermitId> {
        let waiting = self.runs.iter().filter(|(_, run)| matches!(run.stage, Stage::Waiting { .. }));
        let expired =
            waiting.filter(|(_, run)| run.wait_so_far(now) >= run.request.timeout).map(|(&id, run)| {
                let cause = if self.pace(run.request.key).is_slowed() {
                    FailureCause::KeyPaused
                } else if run.request.has_stated_limit() && self.slots.allows(&run.request.workload, 1) {
                    FailureCause::OwnPace
                } else {
                    FailureCause::SlotsBusy
                };
                (id, cause)
            });
        let expired: Vec<_> = expired.collect();
        expired.iter().for_each(|&(id, cause)| self.move_to(id, Stage::Ended(cause), now));
        expired.into_iter().map(|(id, _)| id).collect()
    }

    /// Fair order lets newer runs pass older ones. This puts an older run first once it risks falling back.
    fn mark_urgent_runs(&mut self, now: Instant) {
        let mut runs: Vec<_> = self.runs.iter_mut().collect();
        runs.sort_unstable_by_key(|&(&id, _)| id);
        let mut calls_ahead = HashMap::<_, u32>::default();
        for (_, run) in &mut runs {
            let (request, calls) = (&run.request, calls_ahead.entry(run.request.key).or_default());
            *calls += run.calls_left;
            // Only a stated limit says how long the rest of the wait will be.
            let rest = if request.has_stated_limit() {
                request.stated_interval * *calls
            } else {
                request.timeout / 2
            };
            run.urgency = match (run.wait_so_far(now) + rest).div_duration_f64(request.timeout) {
                _ if run.calls_left == 0 => Urgency::OnTime,
                OVERDUE_AT.. => Urgency::Overdue,
                LATE_AT.. if request.has_stated_limit() => Urgency::Late,
                _ => Urgency::OnTime,
            };
        }
        // A run gets its calls only after the older runs of its key, so they are at least as urgent.
        let mut newer_runs = HashMap::default();
        for (_, run) in runs.into_iter().rev() {
            let most_urgent = newer_runs.entry(run.request.key).or_insert(run.urgency);
            run.urgency = run.urgency.min(*most_urgent);
            *most_urgent = run.urgency;
        }
    }

    fn check_silence(&mut self, now: Instant) {
        let starts = self.runs.values().filter_map(|run| match run.stage {
            Stage::Calling { since } if self.counts_for_health(&run.request) => Some(since),
            _ => None,
        });
        let starts = starts.collect();
        self.health.check_open_calls(starts, self.slots.pool().capacity(), now);
    }
}
