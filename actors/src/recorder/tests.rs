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
    let squatter = format!(
        "INSERT INTO events (id, run_id, app_id, created_at, protocol, state, body)
         SELECT id, id, app_id, created_at, protocol, 'dead', '' FROM runs WHERE id = {id}"
    );
    fixture.database.execute(&squatter).await;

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
    let refuse_outcome = if fixture.database.is_postgres() {
        "ALTER TABLE runs ADD CHECK (error_code <> 'internal_error')"
    } else {
        "CREATE TRIGGER refuse BEFORE UPDATE ON runs WHEN new.error_code = 'internal_error'
         BEGIN SELECT raise(ABORT, 'no'); END"
    };
    fixture.database.execute(refuse_outcome).await;

    RecorderClient::new(fixture.recorder()).finish(run, Outcome::Failed(InternalError)).await;

    assert_eq!(fixture.run(run_id).await.unwrap().error, Some(StorageError.into()));
}

#[actix::test]
async fn it_survives_a_panic() {
    let fixture = Fixture::new().await;
    let (recorder, run) = (fixture.recorder(), fixture.pending_run().await);
    fixture.crash(&recorder).await;
    assert_eq!(recorder.send(failure(&run, InternalError)).await.unwrap(), Ok(Made));
}
