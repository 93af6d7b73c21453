//! Whether a new run gets a place, falls back at once, or is refused, and when a refused one should come back.

use std::time::{Duration, Instant};

use domain::ai::FailureCause;

use super::{CallSchedule, Health, LONGEST_SPREAD, PermitId, ScheduledRun, Stage, Urgency};
use crate::{
    Limit, Overload,
    capacity::{
        Workload,
        shares::{Pool, Reserve, Shares},
    },
    provider::request::AiRequest,
};

const CALLS_PER_RUN: u32 = 2;
/// A key is booked for only this share of a timeout, since quiet accounts' runs will pass those that wait. A slowed key's
/// rate is a guess, so it gets the wider margin.
const BOOKABLE_IF_STATED: f64 = 2.0 / 3.0;
const BOOKABLE_IF_SLOWED: f64 = 1.0 / 3.0;
/// Nobody knows when an outage will end, so a rescore is told to look again this often.
const OUTAGE_RETRY: Duration = Duration::from_secs(10);

impl CallSchedule {
    /// Gives the run its place. If the provider is failing, the run may instead have ended already, with no call.
    pub fn admit(&mut self, request: AiRequest, now: Instant) -> Result<PermitId, Overload> {
        let (mut falls_back, mut takes_quota) = (false, false);
        if !request.is_dry_run {
            if request.profile_version != self.profile_version {
                (self.profile_version, self.health) = (request.profile_version, Health::default());
            }
            if self.health.is_failing() {
                // A normal run that cannot call falls back, and a bulk run that can is likely to. Both are rationed.
                let (is_bulk, can_call) = (request.workload.is_bulk(), self.can_call_at_once(&request, now));
                (falls_back, takes_quota) = (!can_call, is_bulk || !can_call);
                if (is_bulk && !can_call)
                    || (takes_quota && !self.outage_quota.allows(&request.workload, now))
                {
                    let limit = Limit::ProviderOutage;
                    return Err(if is_bulk {
                        Overload { limit, retry_after: OUTAGE_RETRY }
                    } else {
                        limit.into()
                    });
                }
            }
            if !falls_back {
                self.check_wait_for_key(&request, now)?;
                self.check_wait_for_slot(&request)
                    .inspect_err(|_| self.places.note_refusal(request.workload.app))?;
            }
        }
        if takes_quota {
            self.outage_quota.take(&request.workload, now);
        }
        let (stage, calls_left) = if falls_back {
            (Stage::Ended(FailureCause::ProviderFailing), 0)
        } else {
            (Stage::Admitted, CALLS_PER_RUN)
        };
        let (waited, urgency) = (Duration::ZERO, Urgency::OnTime);
        self.last_id += 1;
        let id = PermitId(self.last_id);
        self.insert(
            id,
            ScheduledRun { request, stage, waited, calls_left, urgency, owes_quota_back: takes_quota },
        );
        Ok(id)
    }

    /// Once an app's bulk runs hold more than an eighth as many places as its normal runs, they must leave the normal
    /// runs enough places to grow by half.
    fn has_place_for(&self, workload: &Workload) -> bool {
        let bulk = self.places.held_in_bulk(workload.app);
        let normal = self.places.held_by_app(workload.app) - bulk;
        let for_normal_runs = if workload.is_bulk() && bulk * 8 > normal { normal / 2 } else { 0 };
        self.places.allows(workload, 1 + for_normal_runs)
    }

    fn can_call_at_once(&self, request: &AiRequest, now: Instant) -> bool {
        self.pace(request.key).delay(now) <= LONGEST_SPREAD
            && self.slots.allows(&request.workload, 1 + self.arriving)
            && self.has_place_for(&request.workload)
    }

    /// Refuses a run whose key cannot be expected to get to it in time. The calls that the key can make within one timeout
    /// are a pool, which is shared by the same rule as every other limit.
    fn check_wait_for_key(&self, request: &AiRequest, now: Instant) -> Result<(), Overload> {
        let (pace, workload) = (self.pace(request.key), &request.workload);
        let (delay, interval) = (pace.delay(now), pace.interval(request.stated_interval));
        if interval.is_zero() {
            return Ok(());
        }
        let bookable = if pace.is_slowed() { BOOKABLE_IF_SLOWED } else { BOOKABLE_IF_STATED };
        let capacity = (request.timeout.saturating_sub(delay).div_duration_f64(interval) * bookable) as usize;
        let mut calls = Shares::new(Pool::new(capacity, Reserve { one_in: 4, for_apps_one_in: 16 }));
        let mut own_longest_wait = Duration::ZERO;
        for run in self.runs.values().filter(|run| run.request.key == request.key && run.calls_left > 0) {
            calls.add(&run.request.workload, run.calls_left as usize);
            if run.request.workload == *workload {
                own_longest_wait = own_longest_wait.max(run.wait_so_far(now));
            }
        }
        let is_in_time = if calls.used() == 0 {
            // A run that is alone waits only for the key, and then for its own second call.
            delay + request.stated_interval <= request.timeout
        } else if pace.is_slowed() && calls.held_by(workload) == 0 {
            // A 429 can leave a long backlog behind. A quiet account waits for only one turn of each queue in it.
            self.queues.keys().filter(|&key| key == request.key).count() + CALLS_PER_RUN as usize <= capacity
        } else {
            calls.allows(workload, CALLS_PER_RUN as usize) && own_longest_wait <= request.timeout / 2
        };
        let retry_after = delay + interval.mul_f64(calls.used() as f64 / 2.0);
        if is_in_time { Ok(()) } else { Err(Overload { limit: Limit::ProviderRateLimit, retry_after }) }
    }

    /// Refuses a run that has no place, or cannot expect a slot within its timeout.
    fn check_wait_for_slot(&self, request: &AiRequest) -> Result<(), Overload> {
        let (workload, slots) = (&request.workload, self.slots.pool().largest_share());
        let usual_run = request.timeout.min(self.health.usual_call().unwrap_or_default() * CALLS_PER_RUN);
        let rounds = match (self.slots.allows(workload, 1), self.queues.has_queue_for(request)) {
            (true, _) => 0,
            (false, false) => 1 + self.queues.keys().count() / slots,
            (false, true) => 1 + self.waiting_runs() / slots,
        };
        if self.has_place_for(workload) && usual_run * rounds as u32 <= request.timeout {
            return Ok(());
        }
        // By then half of the waiting runs have started, so the caller finds a place before any slot is idle.
        let run_time = usual_run.max(self.health.silence());
        let retry_after = run_time.mul_f64((self.waiting_runs() + 1) as f64 / (2 * slots) as f64);
        Err(Overload { limit: Limit::AiConcurrency, retry_after })
    }
}
