use actix::{Addr, Handler};
use domain::run::{Priority, RunStatus, result::ScoringMode};
use kit::{Request, eventually};

use super::*;
use crate::{
    provider::Provider,
    supervisor::Panic,
    testing::{Fixture, parsed, workload},
};

impl Handler<Panic> for Scoring {
    type Result = ();

    fn handle(&mut self, _: Panic, _: &mut Context<Self>) {
        panic!("a test asked for it");
    }
}

async fn ai_job(fixture: &Fixture, provider: &Addr<Provider>) -> Job {
    let request = parsed(&Request::ai());
    let need = AiNeed::of(&request, Some(fixture.profile()), None, &fixture.routing);
    let ai = need.reserve(provider, workload(0, 0, Priority::Normal), false).await.unwrap();
    Job { request, footprint: HEAVY_BYTES, ai, span: Span::none(), calls: None }
}

async fn schedule(fixture: &Fixture, scheduler: &Scheduler, run: Arc<Run>) {
    scheduler.schedule(&actix::Arbiter::current(), run, ai_job(fixture, &scheduler.provider).await).unwrap();
}

#[actix::test]
async fn a_run_is_running_during_its_calls_and_gives_its_permit_back_after_its_end() {
    let fixture = Fixture::new().await;
    let run = fixture.pending_run().await;
    let run_id = run.identity.run_id;
    fixture.ai.hold();

    schedule(&fixture, &fixture.scheduler(fixture.recorder()), run).await;
    fixture.ai.wait_for_calls(1).await;
    assert_eq!(fixture.run(run_id).await.unwrap().summary.status, RunStatus::Running);
    assert!(fixture.run_permits.holds(run_id));

    fixture.ai.release();
    fixture.run_permits.all_returned().await;
    let result = fixture.run(run_id).await.unwrap().result.unwrap();
    assert_eq!(
        (result.scoring_mode, result.final_score.get().into()),
        (ScoringMode::Hybrid, Request::HYBRID_SCORE)
    );
}

#[actix::test]
async fn a_panic_ends_the_run_as_an_internal_error() {
    let fixture = Fixture::new().await;
    let run = fixture.pending_run().await;
    let run_id = run.identity.run_id;
    fixture.ai.hold();
    let ctx = Context::new();
    let scoring = ctx.address();
    let scheduler = fixture.scheduler(fixture.recorder());
    actix::spawn(scheduler.actor(run, ai_job(&fixture, &scheduler.provider).await).run_catching_panics(ctx));
    fixture.ai.wait_for_calls(1).await;

    scoring.do_send(Panic);

    assert_eq!(fixture.finished(run_id).await.error, Some(FailureCode::InternalError.into()));
    assert_eq!(fixture.events().await.len(), 1);
    fixture.run_permits.all_returned().await;
    eventually("the call is given up", async || fixture.ai.open_calls() == 0).await;
}

#[actix::test]
async fn a_run_erased_while_it_waits_for_a_slot_reaches_no_provider() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let scheduler = fixture.scheduler(fixture.recorder());
    let only_slot = ai_job(&fixture, &scheduler.provider).await;
    schedule(&fixture, &scheduler, fixture.pending_run().await).await;

    fixture.erase_account().await;
    drop(only_slot);

    fixture.run_permits.all_returned().await;
    assert_eq!((fixture.ai.call_count(), fixture.events().await.len()), (0, 0));
}

#[actix::test]
async fn a_result_outlasts_failed_commits_and_a_restart_of_the_recorder() {
    let fixture = Fixture::new().await;
    let (recorder, run) = (fixture.recorder(), fixture.pending_run().await);
    let run_id = run.identity.run_id;
    fixture.ai.hold();
    schedule(&fixture, &fixture.scheduler(recorder.clone()), run).await;
    fixture.ai.wait_for_calls(1).await;
    fixture.database.execute("ALTER TABLE outbox RENAME TO outbox_away").await;
    fixture.ai.release();
    eventually("the AI step ends", async || fixture.ai.call_count() == 2 && fixture.ai.open_calls() == 0)
        .await;

    fixture.crash(&recorder).await;
    fixture.database.execute("ALTER TABLE outbox_away RENAME TO outbox").await;

    assert_eq!(fixture.finished(run_id).await.result.unwrap().scoring_mode, ScoringMode::Hybrid);
    assert_eq!(fixture.ai.call_count(), 2);
}
