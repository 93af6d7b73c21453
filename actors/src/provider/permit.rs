//! The [`CallSchedule`] behind a lock, and the permit through which one run uses it.
//!
//! Whoever changes the schedule also lets it move on, and wakes the runs whose wait is over. Provider does the same
//! whenever only the passing of time can change something.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use domain::ai::FailureCause;
use foldhash::HashMap;
use tokio::{sync::Notify, time::timeout_at};
use tracing::{info, warn};

use super::{
    AiRequest, CallReport,
    schedule::{CallSchedule, PermitId, Stage},
};
use crate::{Metrics, Overload};

#[derive(Clone)]
pub struct AiPermits(Arc<Registry>);

struct Registry {
    /// This is the standard library's lock, because its poison tells the next holder of a panic.
    state: Mutex<State>,
    /// Tells [`AiPermits::keep_time`] that the alarm is now earlier.
    alarm_moved: Notify,
    metrics: Metrics,
}

struct State {
    schedule: CallSchedule,
    /// Each permit that exists, with the means to wake its run.
    holders: HashMap<PermitId, Arc<Notify>>,
    alarm: Option<Instant>,
    was_failing: bool,
}

/// A place among the runs that call the provider or wait to. It spends nothing of its key's rate until it asks for a
/// turn, so a request that proves to be a replay costs nothing. Dropping it frees all that it holds.
pub struct AiPermit {
    id: PermitId,
    woken: Arc<Notify>,
    permits: AiPermits,
}

impl AiPermits {
    pub fn new(slots: usize, metrics: Metrics) -> Self {
        let state = State {
            schedule: CallSchedule::new(slots),
            holders: HashMap::default(),
            alarm: None,
            was_failing: false,
        };
        Self(Arc::new(Registry { state: Mutex::new(state), alarm_moved: Notify::new(), metrics }))
    }

    pub fn take(&self, request: AiRequest) -> Result<AiPermit, Overload> {
        let (mut state, woken) = (self.lock(), Arc::new(Notify::new()));
        let id = state.schedule.admit(request, Instant::now())?;
        state.holders.insert(id, woken.clone());
        Ok(AiPermit { id, woken, permits: self.clone() })
    }

    /// Lets the schedule move on at each time that it asks for. This never returns.
    pub(super) async fn keep_time(self) {
        loop {
            let alarm = {
                let mut state = self.lock();
                state.alarm = self.advance(&mut state, Instant::now());
                state.alarm
            };
            let moved = self.0.alarm_moved.notified();
            match alarm {
                Some(alarm) => _ = timeout_at(alarm.into(), moved).await,
                None => moved.await,
            }
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut State, Instant) -> T) -> T {
        let (mut state, now) = (self.lock(), Instant::now());
        let answer = change(&mut state, now);
        if let Some(next) = self.advance(&mut state, now)
            && state.alarm.is_none_or(|alarm| next < alarm)
        {
            state.alarm = Some(next);
            self.0.alarm_moved.notify_one();
        }
        answer
    }

    /// Returns when the schedule should next move on.
    fn advance(&self, state: &mut State, now: Instant) -> Option<Instant> {
        for id in state.schedule.advance(now) {
            state.holders.get(&id).inspect(|woken| woken.notify_one());
        }
        let status = state.schedule.status();
        match (state.was_failing, status.is_failing) {
            (false, true) => warn!("the provider is failing, so runs that find no free slot fall back"),
            (true, false) => info!("the provider is no longer failing"),
            _ => {}
        }
        state.was_failing = status.is_failing;
        self.0.metrics.provider_status(status);
        state.schedule.next_advance(now)
    }

    /// A panic may have left the schedule half changed and some runs unwoken, so the next holder puts both right.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(|poisoned| {
            let mut state = poisoned.into_inner();
            let State { schedule, holders, .. } = &mut *state;
            schedule.rebuild(|id| holders.contains_key(&id));
            holders.values().for_each(|woken| woken.notify_one());
            self.0.state.clear_poison();
            state
        })
    }
}

impl AiPermit {
    /// Returns when the run has a slot and its key is ready for one more call, or with the cause of its fallback.
    pub(super) async fn wait_for_turn(&self) -> Result<(), FailureCause> {
        let mut stage = self.permits.change(|state, now| state.schedule.ask_for_turn(self.id, now));
        while let Some(Stage::Waiting { .. }) = stage {
            self.woken.notified().await;
            stage = self.permits.lock().schedule.stage(self.id);
        }
        if let Some(Stage::Ended(cause)) = stage { Err(cause) } else { Ok(()) }
    }

    /// Returns false if a 429 has paused the key since the turn was given. The run must then wait for another.
    pub(super) fn start_call(&self) -> bool {
        self.permits.change(|state, now| state.schedule.start_call(self.id, now))
    }

    pub(super) fn end_call(&self, report: CallReport) {
        self.permits.change(|state, now| state.schedule.end_call(self.id, report, now));
    }
}

impl Drop for AiPermit {
    fn drop(&mut self) {
        let waited = self.permits.change(|state, now| {
            state.holders.remove(&self.id);
            state.schedule.release(self.id, now)
        });
        if let Some((priority, waited)) = waited {
            self.permits.0.metrics.ai_wait(priority, waited);
        }
    }
}
