//! One attempt to deliver one event: sign it, send it, and decide what follows from the answer.

use std::{
    panic::AssertUnwindSafe,
    time::{Duration, Instant},
};

use domain::{
    values::time::Timestamp,
    webhook::{
        ATTEMPT_TIMEOUT, AttemptOutcome, MAX_REPLY_BYTES, Mapping, NextStep, ReceiverResponse, RetrySchedule,
        classify_response,
    },
};
use entities::{
    Store,
    deletion::MAX_UNCHECKED_AGE,
    events::{self, Attempt, Disposition, LeasedEvent},
};
use futures_util::FutureExt;
use reqwest::{
    Client,
    header::{CONTENT_TYPE, RETRY_AFTER},
};
use tracing::{debug, error, warn};

use super::HeldEvent;
use crate::{Metrics, Routing, outbound::read_capped};

#[derive(Clone)]
pub struct WebhookSender {
    pub client: Client,
    pub store: Store,
    pub routing: Routing,
    pub schedule: RetrySchedule,
    pub metrics: Metrics,
}

impl WebhookSender {
    /// Returns `None` if the event has to go back unsent. It may have been erased, a reload may have changed its mapping,
    /// or a pause of this process may have used up its lease.
    pub(super) async fn send_if_still_wanted(&self, held: &HeldEvent) -> Option<Attempt> {
        let mapping =
            self.routing.mapping(held.app_id).filter(|mapping| mapping.protocol() == held.protocol)?;
        let mut checked_at = held.permit.taken_at;
        while self.time_until(held.event.lease.until) > ATTEMPT_TIMEOUT {
            if checked_at.elapsed() < MAX_UNCHECKED_AGE {
                return Some(self.attempt(&mapping, &held.event).await);
            }
            checked_at = Instant::now();
            if events::is_unsent(&self.store, held.event.event_id).await != Ok(true) {
                break;
            }
        }
        None
    }

    /// Returns zero if the time has passed.
    pub(super) fn time_until(&self, time: Timestamp) -> Duration {
        (time.utc() - self.store.now().utc()).to_std().unwrap_or_default()
    }

    async fn attempt(&self, mapping: &Mapping, event: &LeasedEvent) -> Attempt {
        let (started_at, stopwatch) = (self.store.now(), Instant::now());
        // A panic counts as a failed attempt, so an event that always causes one ends up dead.
        let sent = AssertUnwindSafe(self.send(mapping, event, started_at)).catch_unwind().await;
        let (http_status, outcome) = sent.unwrap_or_else(|_| {
            (None, classify_response(mapping.protocol(), ReceiverResponse::Unreachable, started_at.utc()))
        });
        let number = event.attempts.saturating_add(1);
        let disposition =
            match self.schedule.next(outcome, number.unsigned_abs(), rand::random_range(-1.0..=1.0)) {
                NextStep::Delivered => Disposition::Delivered,
                NextStep::RetryIn(delay) => Disposition::DueAt((self.store.now().utc() + delay).into()),
                NextStep::Dead => Disposition::Dead,
            };
        let (acknowledgement, error, retry_after) = match outcome {
            AttemptOutcome::Delivered(acknowledgement) => (acknowledgement, None, None),
            AttemptOutcome::Retry { error, retry_after } => (None, Some(error), retry_after),
            AttemptOutcome::Refused(error) => (None, Some(error), None),
        };
        let attempt = Attempt {
            event_id: event.event_id,
            lease: event.lease,
            redelivery: event.redeliveries,
            number,
            started_at,
            duration: stopwatch.elapsed(),
            http_status,
            error,
            acknowledgement,
            disposition,
            not_before: retry_after.map(|wait| (self.store.now().utc() + wait).into()),
        };
        self.report(event, &attempt);
        attempt
    }

    async fn send(
        &self,
        mapping: &Mapping,
        event: &LeasedEvent,
        now: Timestamp,
    ) -> (Option<u16>, AttemptOutcome) {
        let mut request =
            self.client.post(mapping.url.url().clone()).header(CONTENT_TYPE, "application/json");
        for (name, value) in mapping.signed_headers(event.event_id, event.body.as_bytes(), now.utc()) {
            request = request.header(name, value);
        }
        let classify = |answer| classify_response(mapping.protocol(), answer, now.utc());
        match request.body(event.body.clone()).timeout(ATTEMPT_TIMEOUT).send().await {
            Ok(response) => {
                let status = response.status().as_u16();
                let retry_after = response.headers().get(RETRY_AFTER).cloned();
                let retry_after = retry_after.as_ref().and_then(|value| value.to_str().ok());
                // The status has been given. A body that is too long or breaks off is only no acknowledgement.
                let body = read_capped(response, MAX_REPLY_BYTES).await.ok().flatten().unwrap_or_default();
                (Some(status), classify(ReceiverResponse::Http { status, retry_after, body: &body }))
            }
            Err(error) if error.is_timeout() => (None, classify(ReceiverResponse::Timeout)),
            Err(error) => {
                warn!(event_id = %event.event_id, cause = %root_cause(&error), "cannot reach the receiver");
                (None, classify(ReceiverResponse::Unreachable))
            }
        }
    }

    fn report(&self, &LeasedEvent { event_id, run_id, due_at, .. }: &LeasedEvent, attempt: &Attempt) {
        let (number, status, error) = (attempt.number, attempt.http_status, attempt.error.map(<&str>::from));
        let result = match attempt.disposition {
            Disposition::Delivered => {
                debug!(%run_id, %event_id, attempt = number, status, "event delivered");
                "delivered"
            }
            Disposition::DueAt(retry_at) => {
                warn!(%run_id, %event_id, attempt = number, status, error, %retry_at, "delivery failed");
                "retry"
            }
            Disposition::Dead => {
                error!(%run_id, %event_id, attempt = number, status, error, "event is dead until it is redelivered");
                "dead"
            }
        };
        self.metrics.delivery(result);
        self.metrics.delivery_duration(attempt.duration);
        // An event whose lease was given back is due since its creation, which is right only for its first attempt.
        let due_at = due_at.filter(|_| attempt.number == 1 && attempt.redelivery == 0);
        if let Some(wait) = due_at.and_then(|due_at| (attempt.started_at.utc() - due_at.utc()).to_std().ok())
        {
            self.metrics.delivery_wait(wait);
        }
    }
}

/// The innermost error says whether it was DNS, TLS or a refusal. The outermost holds the URL.
fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or_else(|| "unknown".into(), ToString::to_string)
}
