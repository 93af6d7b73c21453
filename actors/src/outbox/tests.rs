use domain::{
    run::{FailureCode, Priority},
    webhook::EventState,
};
use entities::{
    deletion::MAX_UNCHECKED_AGE,
    events::{ClaimRequest, Destination, EventSummary, Lease},
};
use kit::{Answer, MockReceiver, Request, SIGNING_SECRET, eventually};

use super::*;
use crate::{
    outbound::client_builder,
    testing::{Fixture, failure},
};

fn sender(fixture: &Fixture) -> WebhookSender {
    WebhookSender {
        client: client_builder(None).unwrap().build().unwrap(),
        store: fixture.store.clone(),
        routing: fixture.routing.clone(),
        schedule: fixture.settings.retry_schedule.clone(),
        metrics: fixture.metrics.clone(),
    }
}

fn start(fixture: &Fixture) -> OutboxHandle {
    let (node, concurrency) = (fixture.node, fixture.settings.limits.delivery_concurrency);
    OutboxHandle { outbox: fixture.supervise(Outbox::new(sender(fixture), node, concurrency)), node }
}

async fn all_events(fixture: &Fixture, state: EventState) -> Vec<EventSummary> {
    let settled =
        async || Some(fixture.events().await).filter(|all| all.iter().all(|event| event.state == state));
    eventually("the events settle", settled).await
}

#[actix::test]
async fn an_event_is_dead_after_five_attempts_and_a_redelivery_sends_the_same_bytes() {
    let fixture = Fixture::new().await;
    fixture.receiver.answer(Answer::status(500));
    let outbox = start(&fixture).outbox;
    fixture.ended_run().await;

    assert_eq!(all_events(&fixture, EventState::Dead).await[0].attempts, 5);

    fixture.receiver.answer_with(MockReceiver::acknowledge);
    outbox.send(RedeliverDead).await.unwrap();
    all_events(&fixture, EventState::Delivered).await;
    let calls = fixture.receiver.calls();
    assert_eq!(calls.len(), 6);
    assert!(calls.iter().all(|call| call.body == calls[0].body && call.is_signed_with(SIGNING_SECRET)));
}

#[actix::test]
async fn no_more_events_are_leased_or_sent_than_the_limit_allows_also_across_a_panic() {
    let fixture = Fixture::with(&[("delivery_concurrency", "2")]).await;
    for _ in 0..7 {
        fixture.ended_run().await;
    }
    fixture.receiver.hold();
    let outbox = start(&fixture).outbox;
    fixture.receiver.wait_for_calls(2).await;

    fixture.crash_at("outbox.wake", &outbox, async {}).await;
    // The new schedule knows nothing of the two attempts in flight when it hears that more events are due.
    let due = events::due_queues(&fixture.store, &fixture.routing.destinations()).await.unwrap();
    outbox.send(dispatch::Wake(due)).await.unwrap();
    assert_eq!(fixture.database.count("outbox WHERE lease IS NOT NULL").await, 2);
    assert!(!outbox.send(IsIdle).await.unwrap());

    fixture.receiver.release();
    all_events(&fixture, EventState::Delivered).await;
    assert_eq!((fixture.receiver.call_count(), fixture.receiver.most_open_calls()), (7, 2));
}

/// With room for one delivery, a schedule that still counted the interrupted attempt or claim would send nothing more.
#[actix::test]
async fn after_a_panic_halfway_through_any_handler_every_event_is_still_delivered() {
    for point in ["outbox.claim", "outbox.claimed", "outbox.send", "outbox.attempted"] {
        let fixture = Fixture::with(&[("delivery_concurrency", "1")]).await;
        for _ in 0..3 {
            fixture.ended_run().await;
        }
        let outbox = start(&fixture).outbox;

        fixture.crash_at(point, &outbox, async {}).await;

        let unsent = async || fixture.database.count("outbox").await;
        eventually("all go but the one that the panic dropped", async || unsent().await <= 1).await;
        eventually("it is idle", async || outbox.send(IsIdle).await.unwrap()).await;
        let end_the_lease = "UPDATE outbox SET due_at = created_at";
        fixture.database.execute(end_the_lease).await;
        eventually("that one goes too", async || unsent().await == 0).await;
        let repeats = usize::from(point == "outbox.attempted");
        assert_eq!(fixture.receiver.call_count(), 3 + repeats, "{point}");
    }
}

#[actix::test]
async fn once_closed_it_finishes_what_is_in_flight_and_leaves_the_rest() {
    let fixture = Fixture::with(&[("delivery_concurrency", "1")]).await;
    fixture.ended_run().await;
    fixture.ended_run().await;
    fixture.receiver.hold();
    let outbox = start(&fixture).outbox;
    fixture.receiver.wait_for_calls(1).await;

    outbox.send(Close).await.unwrap();
    fixture.receiver.release();

    eventually("it is idle", async || outbox.send(IsIdle).await.unwrap()).await;
    let states: Vec<_> = fixture.events().await.iter().map(|event| event.state).collect();
    assert_eq!(states, [EventState::Delivered, EventState::Pending]);
}

#[actix::test]
async fn new_events_behind_a_slow_receiver_go_back_to_the_database_and_are_each_sent_once() {
    let fixture = Fixture::with(&[("delivery_concurrency", "1")]).await;
    fixture.receiver.hold();
    let recorder = fixture.recorder_for(start(&fixture));

    for _ in 0..6 {
        recorder
            .send(failure(&fixture.pending_run().await, FailureCode::InternalError))
            .await
            .unwrap()
            .unwrap();
    }
    let leased = async || fixture.database.count("outbox WHERE lease IS NOT NULL").await;
    eventually("only the event in flight is leased", async || leased().await == 1).await;

    fixture.receiver.release();
    assert!(all_events(&fixture, EventState::Delivered).await.iter().all(|event| event.attempts == 1));
    assert_eq!((fixture.receiver.call_count(), fixture.receiver.most_open_calls()), (6, 1));
}

#[actix::test]
async fn an_event_whose_claim_was_answered_late_is_sent_unless_it_has_been_erased() {
    let fixture = Fixture::new().await;
    fixture.ended_run().await;
    let (app_id, protocol) = (fixture.app, Protocol::Notification);
    let queue = QueueKey { account: Request::ACCOUNT.into(), priority: Priority::Normal };
    let lease = Lease::new(fixture.node, (fixture.store.now().utc() + kit::WAIT_TIMEOUT).into());
    let requests = [ClaimRequest { queue, due_from: None, count: 1 }];
    let claimed = events::claim(&fixture.store, Destination { app_id, protocol }, &requests, lease).await;
    let _permit = Arc::new(Semaphore::new(1)).try_acquire_owned().unwrap();
    let permit = LeasePermit { _permit, taken_at: Instant::now() - MAX_UNCHECKED_AGE };
    let held = HeldEvent { app_id, protocol, event: claimed.unwrap().remove(0), permit };

    assert!(sender(&fixture).send_if_still_wanted(&held).await.is_some());
    fixture.erase_account().await;
    assert!(sender(&fixture).send_if_still_wanted(&held).await.is_none());

    assert_eq!(fixture.receiver.call_count(), 1);
}
