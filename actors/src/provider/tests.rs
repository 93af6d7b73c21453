use actix::Addr;
use domain::{ai, run::Priority};
use kit::{Answer, MockAi, Request, eventually};

use super::*;
use crate::testing::{Fixture, parsed, workload};

fn route(fixture: &Fixture) -> Route {
    ai::route(Some(fixture.profile()), None, &fixture.routing.providers()).unwrap()
}

async fn reserve(provider: &Addr<Provider>, fixture: &Fixture) -> Result<AiPermit, Overload> {
    let request = AiRequest::new(workload(0, 0, Priority::Normal), &route(fixture));
    provider.send(TakeAiPermit(request)).await.unwrap().map(Option::unwrap)
}

async fn assess(permit: AiPermit, fixture: &Fixture) -> AiStep {
    permit.wait_for_slot().await.unwrap().unwrap();
    permit.assess(parsed(&Request::ai()).into(), route(fixture)).await.unwrap()
}

#[actix::test]
async fn a_failed_call_is_named_is_not_repeated_and_frees_its_slot() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let provider = fixture.provider();
    fixture.ai.answer_once(Answer::status(503));

    let failed = assess(reserve(&provider, &fixture).await.unwrap(), &fixture).await;
    assert_eq!((failed.answer.unwrap_err().code, fixture.ai.call_count()), (AiErrorCode::AiUnavailable, 1));

    let next = assess(reserve(&provider, &fixture).await.unwrap(), &fixture).await;
    assert_eq!(u64::from(next.answer.unwrap().score.get()), MockAi::SCORE);
}

#[actix::test]
async fn a_panic_keeps_the_call_in_flight_the_waiting_run_and_the_limits() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let provider = fixture.provider();
    let (calling, waiting) =
        (reserve(&provider, &fixture).await.unwrap(), reserve(&provider, &fixture).await.unwrap());
    fixture.ai.hold();

    let (first, second, ()) = tokio::join!(assess(calling, &fixture), assess(waiting, &fixture), async {
        fixture.ai.wait_for_calls(1).await;
        fixture.crash(&provider).await;
        assert!(reserve(&provider, &fixture).await.is_err());
        fixture.ai.release();
    });

    for step in [first, second] {
        assert_eq!(step.answer.unwrap().reasoning, MockAi::REASONING);
    }
    assert_eq!((fixture.ai.call_count(), fixture.ai.most_open_calls()), (4, 1));
}

#[actix::test]
async fn a_panic_while_a_key_is_paused_does_not_lose_the_timer() {
    let fixture = Fixture::new().await;
    let provider = fixture.provider();
    fixture.ai.answer_once(Answer::status(429));
    assess(reserve(&provider, &fixture).await.unwrap(), &fixture).await.answer.unwrap_err();

    let waiting = reserve(&provider, &fixture).await.unwrap();
    let (step, ()) = tokio::join!(assess(waiting, &fixture), fixture.crash(&provider));

    assert!(step.answer.is_ok());
    let calls = fixture.ai.calls();
    assert!((calls[1].at - calls[0].at).as_secs() >= 1);
}

#[actix::test]
async fn a_dropped_permit_stops_its_call_and_frees_its_slot() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let provider = fixture.provider();
    fixture.ai.answer_once(Answer::hang());

    tokio::select! {
        _ = assess(reserve(&provider, &fixture).await.unwrap(), &fixture) => panic!("the provider hangs"),
        _ = fixture.ai.wait_for_calls(1) => {}
    }

    eventually("the call is given up", async || fixture.ai.open_calls() == 0).await;
    assert!(assess(reserve(&provider, &fixture).await.unwrap(), &fixture).await.answer.is_ok());
}
