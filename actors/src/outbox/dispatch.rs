//! Carrying out what the schedules decide: polling, claiming and sending.

use std::time::{Duration, Instant};

use actix::{ActorFutureExt, AsyncContext, Context, Handler, Message, WrapFuture};
use domain::values::ids::AppId;
use entities::{
    MAX_BATCH_ROWS,
    events::{self, Attempt, ClaimRequest, Destination, DueQueue, Lease},
};
use tracing::{debug, warn};

use super::{
    Era, HeldEvent, LEASE, Outbox, POLL_INTERVAL,
    schedule::{DeliveryAction, MAX_WAIT},
};
use crate::{batch::unless_it_panics, fail_point::fail_point};

/// These queues have events in the database, which may be due now or soon.
#[derive(Message)]
#[rtype(result = "()")]
pub(super) struct Wake(pub Vec<DueQueue>);

/// Lease permits have been returned, so these apps may be able to claim again.
#[derive(Message)]
#[rtype(result = "()")]
pub(super) struct PermitsReturned(pub Vec<AppId>);

/// An event's turn has ended. There is no attempt if the event was not to be sent after all.
#[derive(Message)]
#[rtype(result = "()")]
struct Attempted(Era, HeldEvent, Option<Attempt>);

/// A claim has ended, with these events.
#[derive(Message)]
#[rtype(result = "()")]
struct Claimed(Era, AppId, Vec<ClaimRequest>, Vec<HeldEvent>);

impl Outbox {
    pub(super) fn poll(&mut self, ctx: &mut Context<Self>) {
        let (store, destinations) = (self.sender.store.clone(), self.sender.routing.destinations());
        let due = async move { events::due_queues(&store, &destinations).await };
        ctx.spawn(due.into_actor(self).map(|due, this, ctx| {
            let due = due.inspect_err(|error| debug!(%error, "cannot poll")).unwrap_or_default();
            ctx.run_later(POLL_INTERVAL, Self::poll);
            this.catch_up(&due);
            this.handle(Wake(due), ctx);
        }));
    }

    pub(super) fn dispatch_all(&mut self, mut apps: Vec<AppId>, ctx: &mut Context<Self>) {
        apps.sort_unstable();
        apps.dedup();
        apps.into_iter().for_each(|app| self.dispatch(app, ctx));
    }

    /// Starts all that the app's schedule allows.
    fn dispatch(&mut self, app_id: AppId, ctx: &mut Context<Self>) {
        while !self.is_closed && !self.app(app_id).has_tasks_of_past_era() {
            let app = self.app(app_id);
            match app.schedule.next(app.leases.available_permits().min(MAX_BATCH_ROWS), Instant::now()) {
                Some(DeliveryAction::Send(held)) => self.send(held, ctx),
                Some(DeliveryAction::Claim(requests)) => self.claim(app_id, requests, ctx),
                None => break,
            }
        }
        if self.is_closed || (!self.is_watching_waits && self.app(app_id).schedule.has_ready()) {
            self.release_overdue(ctx);
        }
    }

    /// Gives back the events that have waited too long, and looks again soon if others are waiting.
    pub(super) fn release_overdue(&mut self, ctx: &mut Context<Self>) {
        let max_wait = if self.is_closed { Duration::ZERO } else { MAX_WAIT };
        for app in self.apps.values_mut() {
            app.schedule
                .take_overdue(max_wait, Instant::now())
                .into_iter()
                .for_each(|held| self.writer.release(held));
        }
        self.is_watching_waits = self.apps.values().any(|app| app.schedule.has_ready());
        if self.is_watching_waits {
            ctx.run_later(MAX_WAIT / 4, Self::release_overdue);
        }
    }

    fn send(&mut self, held: HeldEvent, ctx: &mut Context<Self>) {
        fail_point("outbox.send");
        let (sender, outbox, era) = (self.sender.clone(), ctx.address(), self.app(held.app_id).era.clone());
        actix::spawn(async move {
            let attempt = sender.send_if_still_wanted(&held).await;
            outbox.do_send(Attempted(era, held, attempt));
        });
    }

    fn claim(&mut self, app_id: AppId, requests: Vec<ClaimRequest>, ctx: &mut Context<Self>) {
        let Some(protocol) = self.sender.routing.mapping(app_id).map(|mapping| mapping.protocol()) else {
            return requests.iter().for_each(|request| self.app(app_id).schedule.claimed(&request.queue));
        };
        let count = requests.iter().map(|request| request.count).sum();
        let permits: Vec<_> = (0..count).map_while(|_: usize| self.app(app_id).take_permit()).collect();
        fail_point("outbox.claim");
        let era = self.app(app_id).era.clone();
        let (store, metrics, outbox) =
            (self.sender.store.clone(), self.sender.metrics.clone(), ctx.address());
        let lease = Lease::new(self.node, (store.now().utc() + LEASE).into());
        actix::spawn(async move {
            let started = Instant::now();
            let claim = events::claim(&store, Destination { app_id, protocol }, &requests, lease);
            // After a failure the queues count as empty until the next poll, which spaces out the tries.
            let claimed = unless_it_panics(claim).await;
            let claimed = claimed
                .inspect_err(|error| warn!(%error, %app_id, "cannot claim events"))
                .unwrap_or_default();
            metrics.commit("claim", started.elapsed());
            let held = claimed.into_iter().zip(permits).map(|(event, permit)| HeldEvent {
                app_id,
                protocol,
                event,
                permit,
            });
            outbox.do_send(Claimed(era, app_id, requests, held.collect()));
        });
    }
}

impl Handler<Wake> for Outbox {
    type Result = ();

    fn handle(&mut self, Wake(queues): Wake, ctx: &mut Context<Self>) {
        let mut apps = Vec::new();
        for due in queues {
            match due.due_at.map(|time| self.sender.time_until(time)).unwrap_or_default() {
                Duration::ZERO => {
                    self.app(due.app_id).schedule.add_stored(&due.queue, due.due_at);
                    apps.push(due.app_id);
                }
                wait if wait < POLL_INTERVAL => drop(ctx.notify_later(Wake(vec![due]), wait)),
                _ => {}
            }
        }
        fail_point("outbox.wake");
        self.dispatch_all(apps, ctx);
    }
}

impl Handler<PermitsReturned> for Outbox {
    type Result = ();

    fn handle(&mut self, PermitsReturned(apps): PermitsReturned, ctx: &mut Context<Self>) {
        self.dispatch_all(apps, ctx);
    }
}

impl Handler<Attempted> for Outbox {
    type Result = ();

    fn handle(&mut self, Attempted(era, held, attempt): Attempted, ctx: &mut Context<Self>) {
        let app_id = held.app_id;
        fail_point("outbox.attempted");
        if let Some(schedule) = self.app(app_id).schedule_of(era) {
            schedule.sent(&held.event.queue);
        }
        match attempt {
            Some(attempt) => {
                self.app(app_id).recent.add(&attempt);
                self.writer.settle(held, attempt);
            }
            None => self.writer.release(held),
        }
        self.dispatch(app_id, ctx);
    }
}

impl Handler<Claimed> for Outbox {
    type Result = ();

    fn handle(&mut self, Claimed(era, app_id, requests, events): Claimed, ctx: &mut Context<Self>) {
        let Some(schedule) = self.app(app_id).schedule_of(era) else {
            return events.into_iter().for_each(|held| self.writer.release(held));
        };
        for ClaimRequest { queue, count, .. } in &requests {
            // A queue that gave all that was asked of it may have more, from its last event on.
            if let Some(last) = events.iter().filter(|held| held.event.queue == *queue).nth(count - 1) {
                schedule.add_stored(queue, last.event.due_at);
            }
        }
        for held in events {
            schedule.add_ready(&held.event.queue.clone(), held, Instant::now());
        }
        fail_point("outbox.claimed");
        requests.iter().for_each(|request| schedule.claimed(&request.queue));
        self.dispatch(app_id, ctx);
    }
}
