use domain::run::FailureCode::{InternalError, StorageError, WorkerInterrupted};

use super::{Transition::*, *};
use crate::testing::{Fixture, failure};

#[actix::test]
async fn a_run_ends_once_with_one_event_whoever_else_tries() {
    let fixture = Fixture::new().await;
    let (recorder, run) = (fixture.recorder(), fixture.pending_run().await);
    let run_id = run.identity.run_id;
    assert_eq!(recorder.send(Start(run_id)).await.unwrap(), Ok(Made));

    let together = tokio::join!(
        recorder.send(failure(&run, InternalError)),
        recorder.send(failure(&run, WorkerInterrupted))
    );

    assert_eq!(together, (Ok(Ok(Made)), Ok(Ok(Lost))));
    assert_eq!(recorder.send(failure(&run, WorkerInterrupted)).await.unwrap(), Ok(Lost));
    assert_eq!(recorder.send(Start(run_id)).await.unwrap(), Ok(Lost));
    assert_eq!(fixture.run(run_id).await.unwrap().error, Some(InternalError.into()));
    assert_eq!(fixture.events().await.len(), 1);
}

#[actix::test]
async fn a_run_whose_event_is_refused_stays_live_and_holds_up_no_other() {
    let fixture = Fixture::new().await;
    let (recorder, bad, good) =
        (fixture.recorder(), fixture.pending_run().await, fixture.pending_run().await);
    let id = fixture.database.id(&bad.identity.run_id.to_string());
    fixture.database.refuse("INSERT ON outbox", &format!("NEW.run_id = {id}")).await;

    let answers = tokio::join!(
        recorder.send(failure(&bad, InternalError)),
        recorder.send(failure(&good, InternalError))
    );

    assert!(matches!(answers, (Ok(Err(StoreError::Refused(_))), Ok(Ok(Made)))), "{answers:?}");
    assert_eq!(fixture.run(bad.identity.run_id).await.unwrap().finished_at, None);
}

#[actix::test]
async fn an_outcome_that_is_refused_becomes_a_storage_error() {
    let fixture = Fixture::new().await;
    let run = fixture.pending_run().await;
    let run_id = run.identity.run_id;
    fixture.database.refuse("INSERT ON results", "NEW.error_code = 'internal_error'").await;

    RecorderClient::new(fixture.recorder()).finish(run, Outcome::Failed(InternalError)).await;

    assert_eq!(fixture.run(run_id).await.unwrap().error, Some(StorageError.into()));
}

#[actix::test]
async fn a_panic_during_a_commit_loses_none_of_its_results() {
    let fixture = Fixture::new().await;
    let (recorder, first, second) =
        (fixture.recorder(), fixture.pending_run().await, fixture.pending_run().await);
    let blocker = fixture.block_writes().await;

    let (under_way, ()) = tokio::join!(biased; recorder.send(failure(&first, InternalError)), async {
        // Once this is answered, the first result is with the database.
        recorder.send(crate::supervisor::Ping).await.unwrap();
        let finish = RecorderClient::new(recorder.clone()).finish(second.clone(), Outcome::Failed(InternalError));
        let unblock = async {
            kit::eventually("it restarts", async || fixture.metrics.restarts("recorder").get() == 1).await;
            blocker.execute("ROLLBACK").await;
        };
        fixture.crash_at("recorder.finish", &recorder, async { tokio::join!(finish, unblock) }).await;
    });

    assert_eq!(under_way.unwrap(), Ok(Made));
    assert_eq!(fixture.run(second.identity.run_id).await.unwrap().error, Some(InternalError.into()));
    assert_eq!(fixture.events().await.len(), 2);
}

#[actix::test]
async fn a_message_that_panics_in_its_batch_fails_alone() {
    let fixture = Fixture::new().await;
    let (recorder, good) = (fixture.recorder(), fixture.pending_run().await);
    let mut bad = Arc::into_inner(fixture.pending_run().await).unwrap();
    bad.identity.subject_ref = writer::PANICKING_SUBJECT.parse().unwrap();
    let bad = Arc::new(bad);

    let answers = tokio::join!(
        recorder.send(failure(&bad, InternalError)),
        recorder.send(failure(&good, InternalError))
    );

    assert_eq!(answers, (Ok(Err(StoreError::Panicked)), Ok(Ok(Made))));
    assert_eq!(fixture.metrics.restarts("recorder").get(), 0);
}

#[actix::test]
async fn a_message_that_is_sent_again_finds_its_own_commit() {
    let fixture = Fixture::new().await;
    let (recorder, run) = (fixture.recorder(), fixture.pending_run().await);
    let finish = failure(&run, InternalError);

    assert_eq!(recorder.send(finish.clone()).await.unwrap(), Ok(Made));
    assert_eq!(recorder.send(finish).await.unwrap(), Ok(Made));
    assert_eq!(fixture.events().await.len(), 1);
}
