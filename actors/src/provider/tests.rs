use actix::Addr;
use domain::ai::{self, AiErrorCode};
use futures_util::FutureExt;
use kit::{Answer, MockAi, Request};

use super::*;
use crate::{
    supervisor::Ping,
    testing::{Fixture, parsed},
};

async fn assess(provider: &Addr<Provider>, fixture: &Fixture) -> Result<Assessment, AiFailure> {
    let slot = provider.send(TakeSlot).await.unwrap().unwrap();
    let route = ai::route(Some(fixture.profile()), None, &fixture.routing.providers()).unwrap();
    provider.send(Assess { input: parsed(&Request::ai()).into(), route, slot }).await.unwrap()
}

#[actix::test]
async fn a_slot_is_given_only_when_one_is_free_also_after_a_restart() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let provider = fixture.provider();
    let first = provider.send(TakeSlot).await.unwrap();
    fixture.crash(&provider).await;

    let mut second = Box::pin(provider.send(TakeSlot));
    provider.send(Ping).await.unwrap();
    tokio::task::yield_now().await;
    assert!((&mut second).now_or_never().is_none());

    drop(first);
    assert!(second.await.unwrap().is_some());
}

#[actix::test]
async fn a_failed_call_is_named_is_not_repeated_and_frees_its_slot() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let provider = fixture.provider();
    fixture.ai.answer_once(Answer::status(503));

    assert_eq!(assess(&provider, &fixture).await.unwrap_err().code, AiErrorCode::AiUnavailable);
    assert_eq!(fixture.ai.call_count(), 1);
    assert_eq!(u64::from(assess(&provider, &fixture).await.unwrap().score.get()), MockAi::SCORE);
}

#[actix::test]
async fn a_call_in_flight_survives_a_panic() {
    let fixture = Fixture::new().await;
    let provider = fixture.provider();
    fixture.ai.hold();

    let (assessment, ()) = tokio::join!(assess(&provider, &fixture), async {
        fixture.ai.wait_for_calls(1).await;
        fixture.crash(&provider).await;
        fixture.ai.release();
    });

    assert_eq!(assessment.unwrap().reasoning, MockAi::REASONING);
    assert_eq!(fixture.ai.call_count(), 2);
}
