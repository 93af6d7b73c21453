use actix::Handler;
use domain::{result::ScoringMode, run::RunStatus};
use entities::erasure::{self, Scope};
use kit::{Request, eventually};

use super::*;
use crate::{
    supervisor::Panic,
    testing::{AUTHOR, Stage, parsed},
};

impl Handler<Panic> for Scoring {
    type Result = ();

    fn handle(&mut self, _: Panic, _: &mut Context<Self>) {
        panic!("a test asked for it");
    }
}

fn ai_job(stage: &Stage) -> Job {
    let request = parsed(&Request::ai());
    let ai = AiPlan::new(&request, Some(stage.profile()), None, &stage.routing);
    Job { request, footprint: HEAVY_BYTES, ai }
}

#[actix::test]
async fn a_run_is_running_during_its_calls_and_gives_its_ticket_back_after_its_end() {
    let stage = Stage::new().await;
    let run = stage.pending_run().await;
    let run_id = run.identity.run_id;
    stage.ai.hold();

    stage.scheduler(stage.recorder()).schedule(&actix::Arbiter::current(), run, ai_job(&stage)).unwrap();
    stage.ai.wait_for_calls(1).await;
    assert_eq!(stage.run(run_id).await.unwrap().summary.status, RunStatus::Running);
    assert!(stage.tickets.holds(run_id));

    stage.ai.release();
    stage.tickets.all_returned().await;
    let result = stage.run(run_id).await.unwrap().result.unwrap();
    assert_eq!(
        (result.scoring_mode, result.final_score.get().into()),
        (ScoringMode::Hybrid, Request::HYBRID_SCORE)
    );
}

#[actix::test]
async fn a_panic_ends_the_run_as_an_internal_error() {
    let stage = Stage::new().await;
    let run = stage.pending_run().await;
    let run_id = run.identity.run_id;
    stage.ai.hold();
    let ctx = Context::new();
    let scoring = ctx.address();
    actix::spawn(stage.scheduler(stage.recorder()).actor(run, ai_job(&stage)).live(ctx));
    stage.ai.wait_for_calls(1).await;

    scoring.do_send(Panic);

    assert_eq!(stage.finished(run_id).await.error, Some(FailureCode::InternalError.into()));
    assert_eq!(stage.events().await.len(), 1);
    stage.tickets.all_returned().await;
}

#[actix::test]
async fn a_run_erased_while_it_waits_for_a_slot_reaches_no_provider() {
    let stage = Stage::with(&[("ai_concurrency", "1")]).await;
    let scheduler = stage.scheduler(stage.recorder());
    let only_slot = scheduler.provider.send(TakeSlot).await.unwrap();
    scheduler.schedule(&actix::Arbiter::current(), stage.pending_run().await, ai_job(&stage)).unwrap();

    erasure::erase(&stage.store, &AUTHOR, stage.app, &Scope::Account(Request::ACCOUNT.parse().unwrap()))
        .await
        .unwrap();
    drop(only_slot);

    stage.tickets.all_returned().await;
    assert_eq!((stage.ai.call_count(), stage.events().await.len()), (0, 0));
}

#[actix::test]
async fn a_result_outlasts_failed_commits_and_a_restart_of_the_recorder() {
    let stage = Stage::new().await;
    let (recorder, run) = (stage.recorder(), stage.pending_run().await);
    let run_id = run.identity.run_id;
    stage.ai.hold();
    stage.scheduler(recorder.clone()).schedule(&actix::Arbiter::current(), run, ai_job(&stage)).unwrap();
    stage.ai.wait_for_calls(1).await;
    stage.database.execute("ALTER TABLE events RENAME TO events_away").await;
    stage.ai.release();
    eventually("the AI step ends", async || stage.ai.call_count() == 2 && stage.ai.open_calls() == 0).await;

    stage.crash(&recorder).await;
    stage.database.execute("ALTER TABLE events_away RENAME TO events").await;

    assert_eq!(stage.finished(run_id).await.result.unwrap().scoring_mode, ScoringMode::Hybrid);
    assert_eq!(stage.ai.call_count(), 2);
}
