use domain::run::{Priority, RunStatus, result::ScoringMode};
use kit::{Request, eventually};

use super::*;
use crate::{
    fail_point,
    testing::{Fixture, parsed, workload},
};

fn ai_job(fixture: &Fixture, scheduler: &Scheduler) -> Job {
    let request = parsed(&Request::ai());
    let need = AiNeed::of(&request, Some(fixture.profile()), None, &fixture.routing);
    let ai = need.reserve(&scheduler.provider.permits, workload(0, 0, Priority::Normal), false).unwrap();
    Job { request, is_heavy: true, ai, span: Span::none(), calls: None }
}

fn schedule(fixture: &Fixture, scheduler: &Scheduler, run: Arc<Run>) {
    scheduler.schedule(&actix::Arbiter::current(), run, ai_job(fixture, scheduler)).unwrap();
}

#[actix::test]
async fn a_run_is_running_during_its_calls_and_gives_its_permit_back_after_its_end() {
    let fixture = Fixture::new().await;
    let run = fixture.pending_run().await;
    let run_id = run.identity.run_id;
    fixture.ai.hold();

    schedule(&fixture, &fixture.scheduler(fixture.recorder()), run);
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
async fn a_panic_before_or_after_the_calls_ends_the_run_as_an_internal_error_and_frees_its_place() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let scheduler = fixture.scheduler(fixture.recorder());
    for (point, calls) in [("scoring.score", 0), ("scoring.score", 0), ("scoring.conclude", 2)] {
        let run = fixture.pending_run().await;
        let (run_id, panicked) = (run.identity.run_id, fail_point::arm(point));

        schedule(&fixture, &scheduler, run);
        panicked.await;

        assert_eq!(fixture.finished(run_id).await.error, Some(FailureCode::InternalError.into()));
        fixture.run_permits.all_returned().await;
        assert_eq!(fixture.ai.call_count(), calls);
    }
    assert_eq!(fixture.events().await.len(), 3);
}

#[actix::test]
async fn runs_erased_during_a_call_or_while_they_wait_for_a_slot_make_no_more_calls() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let scheduler = fixture.scheduler(fixture.recorder());
    fixture.ai.hold();
    for _ in 0..2 {
        schedule(&fixture, &scheduler, fixture.pending_run().await);
    }
    fixture.ai.wait_for_calls(1).await;

    fixture.erase_account().await;
    fixture.ai.release();

    fixture.run_permits.all_returned().await;
    assert_eq!((fixture.ai.call_count(), fixture.events().await.len()), (1, 0));
}

#[actix::test]
async fn a_result_outlasts_failed_commits_and_a_restart_of_the_recorder() {
    let fixture = Fixture::new().await;
    let (recorder, run) = (fixture.recorder(), fixture.pending_run().await);
    let run_id = run.identity.run_id;
    fixture.ai.hold();
    schedule(&fixture, &fixture.scheduler(recorder.clone()), run);
    fixture.ai.wait_for_calls(1).await;
    fixture.database.execute("ALTER TABLE outbox RENAME TO outbox_away").await;
    fixture.ai.release();
    eventually("the AI step ends", async || fixture.ai.call_count() == 2 && fixture.ai.open_calls() == 0)
        .await;

    fixture.crash_at("recorder.finish", &recorder, async {}).await;
    fixture.database.execute("ALTER TABLE outbox_away RENAME TO outbox").await;

    assert_eq!(fixture.finished(run_id).await.result.unwrap().scoring_mode, ScoringMode::Hybrid);
    assert_eq!(fixture.ai.call_count(), 2);
}
