//! Callers and a provider around a [`CallSchedule`], on a clock of their own. Minutes of load take a moment.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use domain::{
    ai::{AiErrorCode, ProfileOptions},
    run::Priority,
};

use super::super::{CallSchedule, PermitId, Stage};
use crate::{
    provider::{AiRequest, CallReport, request::ProviderKeyId},
    testing::workload,
};

pub const TIMEOUT: Duration = Duration::from_secs(60);

pub fn request(app: u128, account: usize, priority: Priority) -> AiRequest {
    AiRequest {
        workload: workload(app, account, priority),
        key: ProviderKeyId(0),
        profile_version: 1,
        stated_interval: Duration::ZERO,
        timeout: TIMEOUT,
        is_dry_run: false,
    }
}

pub fn interval_for(calls_per_minute: u32) -> Duration {
    ProfileOptions { calls_per_minute: calls_per_minute.try_into().ok(), ..Default::default() }
        .call_interval()
}

/// Given a call's key and its start in seconds, returns how many seconds it takes and how it ends.
pub type Model = Box<dyn FnMut(ProviderKeyId, f64) -> (f64, Option<AiErrorCode>)>;

/// What became of one POST. Times are in seconds since the start.
pub struct Posted {
    pub request: AiRequest,
    pub at: f64,
    pub ended: f64,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Hybrid,
    Fallback(AiErrorCode),
    Refused,
}

enum Event {
    /// A caller that posts this many runs one after another, and obeys `Retry-After` unless it has only one try.
    Post {
        request: AiRequest,
        runs: usize,
        retries: bool,
    },
    CallEnds(PermitId, Option<AiErrorCode>),
}

pub struct Simulation {
    pub schedule: CallSchedule,
    pub posted: Vec<Posted>,
    model: Model,
    start: Instant,
    now: Instant,
    events: BTreeMap<(Instant, usize), Event>,
    event_count: usize,
    /// Each live run's request, the time of its POST, and the number of its answered calls.
    live: HashMap<PermitId, (AiRequest, f64, usize)>,
}

impl Simulation {
    pub fn new(slots: usize, model: Model) -> Self {
        let (schedule, now) = (CallSchedule::new(slots), Instant::now());
        let (posted, events, live) = Default::default();
        Self { schedule, posted, model, start: now, now, events, event_count: 0, live }
    }

    pub fn post_once(&mut self, at: f64, request: AiRequest) {
        self.plan(at, Event::Post { request, runs: 1, retries: false });
    }

    pub fn rescore(&mut self, at: f64, request: AiRequest, runs: usize) {
        self.plan(at, Event::Post { request, runs, retries: true });
    }

    /// Runs until nothing is left to happen, or for at most this many seconds.
    pub fn run(&mut self, seconds: f64) {
        loop {
            let next_event = self.events.first_key_value().map(|(&(at, _), _)| at);
            let next = next_event.into_iter().chain(self.schedule.next_advance(self.now)).min();
            let Some(next) = next.filter(|&next| next < self.start + Duration::from_secs_f64(seconds)) else {
                return;
            };
            self.now = self.now.max(next);
            if next_event == Some(next) {
                let (_, event) = self.events.pop_first().unwrap();
                self.handle(event);
            }
            for id in self.schedule.advance(self.now) {
                self.call(id);
            }
            assert!(self.schedule.slots.used() <= self.schedule.slots.pool().capacity());
        }
    }

    pub fn count(&self, wanted: impl Fn(&Posted) -> bool) -> usize {
        self.posted.iter().filter(|posted| wanted(posted)).count()
    }

    fn seconds(&self) -> f64 {
        (self.now - self.start).as_secs_f64()
    }

    fn plan(&mut self, at: f64, event: Event) {
        self.event_count += 1;
        self.events.insert((self.start + Duration::from_secs_f64(at), self.event_count), event);
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Post { request, runs, retries } => self.post(request, runs, retries),
            Event::CallEnds(id, error) => {
                self.schedule.end_call(id, CallReport { error, ..CallReport::default() }, self.now);
                let answered = &mut self.live.get_mut(&id).unwrap().2;
                *answered += 1;
                match error {
                    Some(code) => self.end(id, End::Fallback(code)),
                    None if *answered == 2 => self.end(id, End::Hybrid),
                    None => self.call(id),
                }
            }
        }
    }

    fn post(&mut self, request: AiRequest, runs: usize, retries: bool) {
        let at = self.seconds();
        let ended = |end| Posted { request: request.clone(), at, ended: at, end };
        match self.schedule.admit(request.clone(), self.now) {
            Ok(id) => {
                self.live.insert(id, (request.clone(), at, 0));
                self.call(id);
            }
            Err(overload) if retries => {
                let wait = overload.retry_after.as_secs_f64().ceil().max(1.0);
                return self.plan(at + wait, Event::Post { request, runs, retries });
            }
            Err(_) => self.posted.push(ended(End::Refused)),
        }
        if runs > 1 {
            self.plan(at + 0.0002, Event::Post { request, runs: runs - 1, retries });
        }
    }

    fn call(&mut self, id: PermitId) {
        match self.schedule.ask_for_turn(id, self.now) {
            Some(Stage::Ended(cause)) => self.end(id, End::Fallback(cause.code())),
            Some(Stage::Granted) if self.schedule.start_call(id, self.now) => {
                let now = self.seconds();
                let (seconds, error) = (self.model)(self.live[&id].0.key, now);
                self.plan(now + seconds, Event::CallEnds(id, error));
            }
            _ => {}
        }
    }

    fn end(&mut self, id: PermitId, end: End) {
        let (request, at, _) = self.live.remove(&id).unwrap();
        let waited = self.schedule.release(id, self.now).map_or(Duration::ZERO, |(_, waited)| waited);
        assert!(waited <= request.timeout + Duration::from_millis(200), "a run waited {waited:?}");
        self.posted.push(Posted { request, at, ended: self.seconds(), end });
    }
}
