//! One attempt to deliver one event: sign, send, classify_response, and have it written.

use std::time::{Duration, Instant};

use actix::Addr;
use domain::{
    values::time::Timestamp,
    webhook::{
        ATTEMPT_TIMEOUT, AttemptOutcome, MAX_REPLY_BYTES, Mapping, NextStep, ReceiverResponse, RetrySchedule,
        classify_response,
    },
};
use entities::{
    Store,
    events::{self, Attempt, Claimed, Disposition},
};
use reqwest::{
    Client,
    header::{CONTENT_TYPE, RETRY_AFTER},
};
use tokio::time::sleep;
use tracing::{debug, error, warn};

use super::{Deliver, Outbox, POLL_INTERVAL, Settle, Wake};
use crate::{Metrics, Routing, batcher::until_stored, outbound::read_capped};

#[derive(Clone)]
pub struct Courier {
    pub client: Client,
    pub store: Store,
    pub routing: Routing,
    pub schedule: RetrySchedule,
    pub metrics: Metrics,
}

impl Courier {
    pub(super) async fn deliver(self, Deliver { lane, event, mut place }: Deliver, outbox: Addr<Outbox>) {
        let app = lane.app_id;
        let turn = place.turn().await;
        let mapping = self.routing.mapping(app).filter(|mapping| mapping.protocol() == lane.protocol);
        let Some((turn, mapping)) = turn.zip(mapping) else {
            // The receiver is slow, or a reload took its mapping away. Should this fail, the lease runs out by itself.
            _ = events::release(&self.store, &event).await;
            drop(place);
            return outbox.do_send(Wake(app));
        };
        let attempt = self.attempt(&mapping, &event).await;
        drop(turn);
        self.announce(&event, &attempt);

        if let Err(error) = until_stored(|| outbox.send(Settle(app, attempt))).await {
            error!(event_id = %event.event_id, %error, "an attempt was not logged, and will be made again");
        }
        if place.leave() {
            outbox.do_send(Wake(app));
        }
        let wait = attempt.disposition.due_at().map(|time| self.until(time));
        if let Some(sooner_than_the_poll) = wait.filter(|wait| *wait < POLL_INTERVAL) {
            sleep(sooner_than_the_poll).await;
            outbox.do_send(Wake(app));
        }
    }

    fn until(&self, time: Timestamp) -> Duration {
        (time.utc() - self.store.now().utc()).to_std().unwrap_or_default()
    }

    async fn attempt(&self, mapping: &Mapping, event: &Claimed) -> Attempt {
        let (started_at, stopwatch) = (self.store.now(), Instant::now());
        let (http_status, outcome) = self.send(mapping, event, started_at).await;
        let number = event.attempts.saturating_add(1);
        let disposition =
            match self.schedule.next(outcome, number.unsigned_abs(), rand::random_range(-1.0..=1.0)) {
                NextStep::Delivered => Disposition::Delivered,
                NextStep::RetryIn(delay) => Disposition::DueAt((self.store.now().utc() + delay).into()),
                NextStep::Dead => Disposition::Dead,
            };
        let (acknowledgement, error) = match outcome {
            AttemptOutcome::Delivered(acknowledgement) => (acknowledgement, None),
            AttemptOutcome::Retry { error, .. } | AttemptOutcome::Refused(error) => (None, Some(error)),
        };
        Attempt {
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
        }
    }

    async fn send(
        &self,
        mapping: &Mapping,
        event: &Claimed,
        now: Timestamp,
    ) -> (Option<u16>, AttemptOutcome) {
        let mut request =
            self.client.post(mapping.url.url().clone()).header(CONTENT_TYPE, "application/json");
        for (name, value) in mapping.signed_headers(event.event_id, event.body.as_bytes(), now.utc()) {
            request = request.header(name, value);
        }
        let classify_response = |answer| classify_response(mapping.protocol(), answer, now.utc());
        match request.body(event.body.clone()).timeout(ATTEMPT_TIMEOUT).send().await {
            Ok(response) => {
                let status = response.status().as_u16();
                let retry_after = response.headers().get(RETRY_AFTER).cloned();
                let retry_after = retry_after.as_ref().and_then(|value| value.to_str().ok());
                // The status has been given. A body that is too long or breaks off is only no acknowledgement.
                let body = read_capped(response, MAX_REPLY_BYTES).await.ok().flatten().unwrap_or_default();
                (Some(status), classify_response(ReceiverResponse::Http { status, retry_after, body: &body }))
            }
            Err(error) if error.is_timeout() => (None, classify_response(ReceiverResponse::Timeout)),
            Err(error) => {
                warn!(event_id = %event.event_id, cause = %root_cause(&error), "cannot reach the receiver");
                (None, classify_response(ReceiverResponse::Unreachable))
            }
        }
    }

    fn announce(&self, &Claimed { event_id, run_id, .. }: &Claimed, attempt: &Attempt) {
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
    }
}

/// The innermost error says whether it was DNS, TLS or a refusal. The outermost holds the URL.
fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or_else(|| "unknown".into(), ToString::to_string)
}
