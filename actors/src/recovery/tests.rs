use actix::Addr;
use domain::run::FailureCode::WorkerInterrupted;
use uuid::Uuid;

use super::*;
use crate::testing::Stage;

/// Also makes the stage's node the one that Recovery speaks for.
async fn start(stage: &mut Stage) -> (Addr<Recovery>, watch::Receiver<bool>) {
    let presence = Presence::join(&stage.store).await.unwrap();
    stage.node = presence.node();
    let (store, tickets, recorder) =
        (stage.store.clone(), stage.tickets.clone(), stage.recorder().recipient());
    let (announce, recovered) = watch::channel(false);
    (stage.supervise(Recovery::new(presence, Sweeper { store, tickets, recorder }, announce)), recovered)
}

#[actix::test]
async fn a_sweep_ends_the_run_without_a_ticket_and_leaves_the_other_until_it_is_abandoned() {
    let mut stage = Stage::new().await;
    let (recovery, _) = start(&mut stage).await;
    let held = stage.pending_run().await;
    let dropped = stage.pending_run().await.identity.run_id;

    recovery.send(Sweep).await.unwrap().unwrap();
    assert_eq!(stage.run(dropped).await.unwrap().error, Some(WorkerInterrupted.into()));
    assert_eq!(stage.run(held.identity.run_id).await.unwrap().finished_at, None);

    assert_eq!(recovery.send(Abandon).await.unwrap(), Ok(1));
    assert_eq!(stage.events().await.len(), 2);
}

#[actix::test]
async fn a_dead_nodes_runs_are_ended_before_this_one_says_it_has_recovered() {
    let mut stage = Stage::new().await;
    let orphan = stage.pending_run_of(NodeId(Uuid::now_v7())).await.identity.run_id;

    let (_recovery, mut recovered) = start(&mut stage).await;
    recovered.wait_for(|&recovered| recovered).await.unwrap();

    assert_eq!(stage.run(orphan).await.unwrap().error, Some(WorkerInterrupted.into()));
}

#[actix::test]
async fn after_a_panic_it_goes_on_sweeping_by_itself() {
    let mut stage = Stage::new().await;
    let (recovery, _) = start(&mut stage).await;
    stage.crash(&recovery).await;

    let dropped = stage.pending_run().await.identity.run_id;

    assert_eq!(stage.finished(dropped).await.error, Some(WorkerInterrupted.into()));
}
