use actix::{Addr, Arbiter};
use domain::{
    run::{FailureCode, RunStatus},
    values::ids::AppId,
};
use futures_util::future::join_all;
use kit::Request;

use super::*;
use crate::{
    capacity::MemoryPermits,
    fail_point,
    testing::{AUTHOR, Fixture, parsed},
};

fn start(fixture: &Fixture) -> Addr<Admission> {
    let scheduler = fixture.scheduler(fixture.recorder());
    fixture.supervise(Admission::new(AdmissionWriter {
        store: fixture.store.clone(),
        node: fixture.node,
        run_permits: fixture.run_permits.clone(),
        metrics: fixture.metrics.clone(),
        routing: fixture.routing.clone(),
        scheduler,
    }))
}

fn message(app_id: AppId, request: &Request) -> Admit {
    let request = parsed(request);
    Admit {
        caller: Caller { app_id, may_erase: false, active_profile: None },
        canonical: request.canonical(),
        request,
        vkey: None,
        priority: Priority::Normal,
        memory: MemoryPermits::default().take(Some(app_id)).unwrap(),
        thread: Arbiter::current(),
        span: Span::none(),
        queued_at: Instant::now(),
        deadline: Instant::now() + kit::WAIT_TIMEOUT,
    }
}

async fn admit(
    admission: &Addr<Admission>,
    fixture: &Fixture,
    request: &Request,
) -> Result<Admitted, AdmitError> {
    admission.send(message(fixture.app, request)).await.unwrap()
}

async fn admit_new(admission: &Addr<Admission>, fixture: &Fixture, request: &Request) -> RunSummary {
    match admit(admission, fixture, request).await {
        Ok(Admitted::New(run)) => run,
        other => panic!("expected a new run, got {other:?}"),
    }
}

#[actix::test]
async fn of_one_key_in_one_batch_the_first_is_new_and_the_rest_replay_or_conflict() {
    let fixture = Fixture::new().await;
    let (admission, request) = (start(&fixture), Request::rules_only());
    let changed = request.clone().profile("city", "Huế");

    let answers =
        join_all([&request, &request, &changed].map(|request| admit(&admission, &fixture, request))).await;

    let [Ok(Admitted::New(run)), Ok(Admitted::Replay(replay)), Err(conflict)] = &answers[..] else {
        panic!("{answers:?}")
    };
    assert_eq!(replay.run_id, run.run_id);
    assert_eq!(*conflict, AdmitError::IdempotencyConflict(run.run_id));
    assert_eq!(fixture.finished(run.run_id).await.summary.status, RunStatus::Completed);
}

#[actix::test]
async fn without_capacity_a_replay_is_answered_and_a_new_run_is_not_stored() {
    let fixture = Fixture::new().await;
    let (admission, request) = (start(&fixture), Request::rules_only());
    admit_new(&admission, &fixture, &request).await;

    fixture.run_permits.close();

    assert!(matches!(admit(&admission, &fixture, &request).await, Ok(Admitted::Replay(_))));
    assert!(matches!(
        admit(&admission, &fixture, &Request::rules_only()).await,
        Err(AdmitError::Overloaded(_))
    ));
    assert_eq!(fixture.database.count("runs").await, 1);
}

#[actix::test]
async fn a_row_that_the_database_refuses_fails_alone() {
    let fixture = Fixture::new().await;
    let admission = start(&fixture);
    let mut bad = message(fixture.app, &Request::rules_only());
    bad.caller.active_profile = Some(fixture.profile());

    let (bad, good) =
        tokio::join!(admission.send(bad), admission.send(message(fixture.app, &Request::rules_only())));

    assert_eq!(bad.unwrap(), Err(AdmitError::StorageUnavailable));
    assert!(matches!(good.unwrap(), Ok(Admitted::New(_))));
}

#[actix::test]
async fn a_run_that_cannot_be_scheduled_fails_and_the_caller_is_told() {
    let fixture = Fixture::new().await;
    let thread = Arbiter::new();
    let message = Admit { thread: thread.handle(), ..message(fixture.app, &Request::rules_only()) };
    thread.stop();
    thread.join().unwrap();

    let error = start(&fixture).send(message).await.unwrap().unwrap_err();

    let AdmitError::SchedulingFailed(run_id) = error else { panic!("{error:?}") };
    assert_eq!(fixture.finished(run_id).await.error, Some(FailureCode::SchedulingFailed.into()));
    assert_eq!(fixture.events().await.len(), 1);
}

#[actix::test]
async fn a_panic_during_a_commit_loses_none_of_its_runs() {
    let fixture = Fixture::new().await;
    let (admission, blocker) = (start(&fixture), fixture.block_writes().await);
    let request = Request::rules_only();

    let (run, ()) = tokio::join!(admit_new(&admission, &fixture, &request), async {
        kit::eventually("the insert waits", async || fixture.run_permits.load().0 == 1).await;
        let panicked = fail_point::arm("admission.admit");
        admission.send(message(fixture.app, &Request::rules_only())).await.unwrap_err();
        panicked.await;
        blocker.execute("ROLLBACK").await;
    });

    for run in [run, admit_new(&admission, &fixture, &Request::rules_only()).await] {
        assert_eq!(fixture.finished(run.run_id).await.summary.status, RunStatus::Completed);
    }
}

#[actix::test]
async fn a_panic_while_a_request_takes_its_permits_fails_it_alone_and_leaks_none() {
    let fixture = Fixture::with(&[("ai_concurrency", "1")]).await;
    let admission = start(&fixture);
    let spec = &fixture.profile().spec;
    entities::profiles::create(&fixture.store, &AUTHOR, spec, true).await.unwrap();
    let send = || {
        let mut message = message(fixture.app, &Request::ai());
        message.caller.active_profile = Some(fixture.profile());
        admission.send(message)
    };
    fixture.ai.hold();

    let panicked = fail_point::arm("schedule.insert");
    let answers = join_all([send(), send(), send()]).await;
    panicked.await;

    // One slot has two places, so the third request would be refused if the first had kept its own.
    assert!(
        matches!(answers[..], [Err(_), Ok(Ok(Admitted::New(_))), Ok(Ok(Admitted::New(_)))]),
        "{answers:?}"
    );
    assert_eq!(fixture.run_permits.load().0, 2);
}

#[actix::test]
async fn a_request_whose_caller_has_had_its_503_is_not_stored() {
    let fixture = Fixture::new().await;
    let admission = start(&fixture);
    let late = Admit { deadline: Instant::now(), ..message(fixture.app, &Request::rules_only()) };

    let (late, in_time) =
        tokio::join!(admission.send(late), admission.send(message(fixture.app, &Request::rules_only())));

    assert_eq!(late.unwrap(), Err(AdmitError::StorageUnavailable));
    assert!(matches!(in_time.unwrap(), Ok(Admitted::New(_))));
    assert_eq!(fixture.database.count("runs").await, 1);
}
