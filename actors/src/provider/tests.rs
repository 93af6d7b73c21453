use std::time::Duration;

use domain::{
    ai::{self, AiErrorCode, FailureCause},
    run::Priority,
};
use futures_util::FutureExt;
use kit::{Answer, MockAi, Request, eventually};

use super::*;
use crate::{
    Overload, Party, Resource, fail_point,
    run_cpu::RunCpu,
    scoring::Scheduler,
    testing::{Fixture, parsed, workload},
};

struct Rig {
    fixture: Fixture,
    scheduler: Scheduler,
}

impl Rig {
    async fn with_one_slot() -> Self {
        let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
        Self { scheduler: fixture.scheduler(fixture.recorder()), fixture }
    }

    async fn job(&self) -> Result<AiJob, Overload> {
        let Self { fixture, scheduler } = self;
        let (run, workload) = (fixture.pending_run().await, workload(0, 0, Priority::Normal));
        let route = ai::route(Some(fixture.profile()), None, &fixture.routing.providers()).unwrap();
        Ok(AiJob {
            run_id: run.identity.run_id,
            input: parsed(&Request::ai()).into(),
            permit: scheduler.provider.permits.take(AiRequest::new(workload.clone(), &route))?,
            route,
            recorder: scheduler.recorder.clone(),
            cpu: RunCpu { turns: scheduler.turns.clone(), workload },
        })
    }

    async fn assess(&self) -> Result<AiStep, Interrupted> {
        self.scheduler.provider.assess(self.job().await.unwrap()).await
    }

    async fn assert_scores(&self) {
        assert_eq!(self.assess().await.unwrap().answer.unwrap().reasoning, MockAi::REASONING);
    }
}

#[actix::test]
async fn a_failed_call_is_named_is_not_repeated_and_frees_its_slot() {
    let rig = Rig::with_one_slot().await;
    let cut_off = serde_json::json!({"choices": [{"finish_reason": "length", "message": {"content": "{"}}]});
    for (answer, cause) in [
        (Answer::status(503), FailureCause::Reported(AiErrorCode::AiUnavailable)),
        (Answer::status(200).body("<html>Sign in</html>"), FailureCause::NotACompletion),
        (Answer::json(200, cut_off), FailureCause::TokenLimit),
        (MockAi::completion("About 70."), FailureCause::NoJson),
        (MockAi::completion(r#"{"evidence": 1}"#), FailureCause::WrongShape),
    ] {
        rig.fixture.ai.answer_once(answer);

        let failed = rig.assess().await.unwrap();

        assert_eq!((failed.log.cause, failed.answer.unwrap_err().code), (Some(cause), cause.code()));
        assert_eq!(rig.fixture.ai.take_calls().len(), 1);
    }
    rig.assert_scores().await;
}

#[actix::test]
async fn a_timeout_says_whether_the_reply_had_begun() {
    let rig = Rig::with_one_slot().await;
    let trickle = Answer::status(200).endless(" ", Duration::from_millis(20));
    for (answer, cause) in
        [(Answer::hang(), FailureCause::NoReply), (trickle, FailureCause::HungAfterHeaders)]
    {
        rig.fixture.ai.answer_once(answer);
        let connection =
            ProviderClient::new(None).unwrap().connection(rig.job().await.unwrap().route).unwrap();
        let deadline = tokio::time::Instant::now() + Duration::from_secs(1);

        assert_eq!(
            connection.exchange("{}".into(), deadline, &mut Default::default()).await.err(),
            Some(cause)
        );
    }
}

#[actix::test]
async fn a_large_lead_waits_for_its_turn_on_the_cpu_and_holds_up_no_small_one() {
    let fixture = Fixture::new().await;
    let rig = Rig { scheduler: fixture.scheduler(fixture.recorder()), fixture };
    let take_turn =
        || rig.scheduler.turns.take(Resource::Cpu, Party::from(&workload(1, 0, Priority::Normal)));
    let all_turns: Vec<_> = std::iter::from_fn(|| take_turn().now_or_never()).collect();
    let input = parsed(&Request::ai().profile("notes", "Gọi 0912 000 111. ".repeat(1000))).into();
    let large = AiJob { input, ..rig.job().await.unwrap() };

    let (large, ()) = tokio::join!(biased; rig.scheduler.provider.assess(large), async {
        rig.assert_scores().await;
        assert_eq!(rig.fixture.ai.call_count(), 2);
        drop(all_turns);
    });

    assert!(large.unwrap().answer.is_ok());
}

#[actix::test]
async fn a_panic_in_the_handler_loses_its_own_run_and_keeps_the_call_in_flight_and_the_limits() {
    let rig = Rig::with_one_slot().await;
    let ai = &rig.fixture.ai;
    ai.hold();

    tokio::join!(rig.assert_scores(), async {
        ai.wait_for_calls(1).await;
        let panicked = fail_point::arm("provider.assess");
        assert!(matches!(rig.assess().await, Err(Interrupted::Panicked)));
        panicked.await;

        let waiting = rig.job().await.unwrap();
        assert!(rig.job().await.is_err(), "one slot has two places");
        let (step, ()) = tokio::join!(rig.scheduler.provider.assess(waiting), async { ai.release() });
        assert!(step.unwrap().answer.is_ok());
    });

    assert_eq!((ai.call_count(), ai.most_open_calls()), (4, 1));
    assert_eq!(rig.fixture.metrics.restarts("provider").get(), 1);
}

#[actix::test]
async fn a_panic_between_a_runs_queue_and_its_slot_loses_neither_the_run_nor_its_keys_pause() {
    let rig = Rig::with_one_slot().await;
    rig.fixture.ai.answer_once(Answer::status(429).header("Retry-After", "2"));
    rig.assess().await.unwrap().answer.unwrap_err();
    let waiting = rig.job().await.unwrap();
    // Once the run is queued, the next change of stage is the one that Provider's clock makes after the pause.
    assert!(waiting.permit.wait_for_turn().now_or_never().is_none());

    let (step, ()) = tokio::join!(rig.scheduler.provider.assess(waiting), fail_point::arm("schedule.move"));

    assert!(step.unwrap().answer.is_ok());
    let calls = rig.fixture.ai.calls();
    assert!((calls[1].at - calls[0].at).as_secs() >= 2);
    assert_eq!(rig.fixture.metrics.restarts("provider").get(), 1);
}

#[actix::test]
async fn a_run_that_leaves_stops_its_call_and_frees_its_slot() {
    let rig = Rig::with_one_slot().await;
    rig.fixture.ai.answer_once(Answer::hang());

    tokio::select! {
        _ = rig.assess() => panic!("the provider hangs"),
        _ = rig.fixture.ai.wait_for_calls(1) => {}
    }

    eventually("the call is given up", async || rig.fixture.ai.open_calls() == 0).await;
    rig.assert_scores().await;
}
