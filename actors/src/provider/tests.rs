use actix::Addr;
use domain::ai::{self, AiErrorCode};
use futures_util::FutureExt;
use kit::{Answer, MockAi, Request};

use super::*;
use crate::{
    supervisor::Ping,
    testing::{Stage, parsed},
};

async fn assess(provider: &Addr<Provider>, stage: &Stage) -> Result<Assessment, AiFailure> {
    let slot = provider.send(TakeSlot).await.unwrap().unwrap();
    let route = ai::route(Some(stage.profile()), None, &stage.routing.providers()).unwrap();
    provider.send(Assess { brief: parsed(&Request::ai()).into(), route, slot }).await.unwrap()
}

#[actix::test]
async fn a_slot_is_given_only_when_one_is_free_also_after_a_restart() {
    let stage = Stage::with(&[("ai_concurrency", "1")]).await;
    let provider = stage.provider();
    let first = provider.send(TakeSlot).await.unwrap();
    stage.crash(&provider).await;

    let mut second = Box::pin(provider.send(TakeSlot));
    provider.send(Ping).await.unwrap();
    tokio::task::yield_now().await;
    assert!((&mut second).now_or_never().is_none());

    drop(first);
    assert!(second.await.unwrap().is_some());
}

#[actix::test]
async fn a_failed_call_is_named_is_not_repeated_and_frees_its_slot() {
    let stage = Stage::with(&[("ai_concurrency", "1")]).await;
    let provider = stage.provider();
    stage.ai.answer_once(Answer::status(503));

    assert_eq!(assess(&provider, &stage).await.unwrap_err().code, AiErrorCode::AiUnavailable);
    assert_eq!(stage.ai.call_count(), 1);
    assert_eq!(u64::from(assess(&provider, &stage).await.unwrap().score.get()), MockAi::SCORE);
}

#[actix::test]
async fn a_call_in_flight_survives_a_panic() {
    let stage = Stage::new().await;
    let provider = stage.provider();
    stage.ai.hold();

    let (assessment, ()) = tokio::join!(assess(&provider, &stage), async {
        stage.ai.wait_for_calls(1).await;
        stage.crash(&provider).await;
        stage.ai.release();
    });

    assert_eq!(assessment.unwrap().reasoning, MockAi::REASONING);
    assert_eq!(stage.ai.call_count(), 2);
}
