use domain::{run::FailureCode, webhook::EventState};
use entities::events::Notification;
use kit::{Answer, MockReceiver, SIGNING_SECRET, eventually};

use super::*;
use crate::{
    outbound::client_builder,
    testing::{Stage, failure},
};

fn start(stage: &Stage) -> Door {
    let courier = Courier {
        client: client_builder(None).unwrap().build().unwrap(),
        store: stage.store.clone(),
        routing: stage.routing.clone(),
        schedule: stage.settings.retry_schedule.clone(),
        metrics: stage.metrics.clone(),
    };
    let (node, lanes) = (stage.node, Lanes::new(stage.settings.limits.delivery_concurrency));
    Door { outbox: stage.supervise(Outbox::new(courier, node, lanes.clone())), lanes, node }
}

async fn all_events(stage: &Stage, state: EventState) -> Vec<Notification> {
    let settled =
        async || Some(stage.events().await).filter(|all| all.iter().all(|event| event.state == state));
    eventually("the events settle", settled).await
}

#[actix::test]
async fn an_event_is_dead_after_five_attempts_and_a_redelivery_sends_the_same_bytes() {
    let stage = Stage::new().await;
    stage.receiver.answer(Answer::status(500));
    let outbox = start(&stage).outbox;
    stage.ended_run().await;

    outbox.send(Wake(stage.app)).await.unwrap();
    assert_eq!(all_events(&stage, EventState::Dead).await[0].attempts, 5);

    stage.receiver.answer_with(MockReceiver::acknowledge);
    outbox.send(RedeliverDead).await.unwrap();
    all_events(&stage, EventState::Delivered).await;
    let calls = stage.receiver.calls();
    assert_eq!(calls.len(), 6);
    assert!(calls.iter().all(|call| call.body == calls[0].body && call.is_signed_with(SIGNING_SECRET)));
}

#[actix::test]
async fn no_more_events_are_leased_than_the_lane_is_wide_also_across_a_panic() {
    let stage = Stage::with(&[("delivery_concurrency", "2")]).await;
    for _ in 0..7 {
        stage.ended_run().await;
    }
    stage.receiver.hold();
    let Door { outbox, lanes, .. } = start(&stage);
    stage.receiver.wait_for_calls(2).await;

    stage.crash(&outbox).await;
    outbox.send(Wake(stage.app)).await.unwrap();
    assert_eq!(stage.database.count("events WHERE lease IS NOT NULL").await, 2);
    assert!(!lanes.are_idle());

    stage.receiver.release();
    all_events(&stage, EventState::Delivered).await;
    assert_eq!((stage.receiver.call_count(), stage.receiver.most_open_calls()), (7, 2));
}

#[actix::test]
async fn once_closed_it_finishes_what_is_in_flight_and_leaves_the_rest() {
    let stage = Stage::with(&[("delivery_concurrency", "1")]).await;
    stage.ended_run().await;
    stage.ended_run().await;
    stage.receiver.hold();
    let lanes = start(&stage).lanes;
    stage.receiver.wait_for_calls(1).await;

    lanes.close();
    stage.receiver.release();

    eventually("it is idle", async || lanes.are_idle()).await;
    let states: Vec<_> = stage.events().await.iter().map(|event| event.state).collect();
    assert_eq!(states, [EventState::Delivered, EventState::Pending]);
}

#[actix::test]
async fn new_events_behind_a_slow_receiver_go_back_to_the_database_and_are_each_sent_once() {
    let stage = Stage::with(&[("delivery_concurrency", "1")]).await;
    stage.receiver.hold();
    let recorder = stage.recorder_for(start(&stage));

    for _ in 0..6 {
        recorder
            .send(failure(&stage.pending_run().await, FailureCode::InternalError))
            .await
            .unwrap()
            .unwrap();
    }
    let leased = async || stage.database.count("events WHERE lease IS NOT NULL").await;
    eventually("only the event in flight is leased", async || leased().await == 1).await;

    stage.receiver.release();
    assert!(all_events(&stage, EventState::Delivered).await.iter().all(|event| event.attempts == 1));
    assert_eq!((stage.receiver.call_count(), stage.receiver.most_open_calls()), (6, 1));
}
