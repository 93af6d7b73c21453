use actix::Addr;
use domain::{run::FailureCode::WorkerInterrupted, values::ids::NodeId};
use uuid::Uuid;

use super::*;
use crate::testing::Fixture;

/// Starts Recovery, and makes the fixture's node the one that it speaks for.
async fn start(fixture: &mut Fixture) -> (Addr<Recovery>, watch::Receiver<bool>) {
    let membership = Membership::join(&fixture.store).await.unwrap();
    fixture.node = membership.node();
    let (store, run_permits, recorder) =
        (fixture.store.clone(), fixture.run_permits.clone(), fixture.recorder().recipient());
    let (announce, recovered) = watch::channel(false);
    (
        fixture.supervise(Recovery::new(
            membership,
            Sweeper { store, run_permits, recorder },
            announce,
            &fixture.metrics,
        )),
        recovered,
    )
}

#[actix::test]
async fn a_sweep_ends_the_run_without_a_permit_and_leaves_the_other_until_it_is_abandoned() {
    let mut fixture = Fixture::new().await;
    let (recovery, _) = start(&mut fixture).await;
    let held = fixture.pending_run().await;
    let dropped = fixture.pending_run().await.identity.run_id;

    recovery.send(Sweep).await.unwrap().unwrap();
    assert_eq!(fixture.run(dropped).await.unwrap().error, Some(WorkerInterrupted.into()));
    assert_eq!(fixture.run(held.identity.run_id).await.unwrap().finished_at, None);

    assert_eq!(recovery.send(Abandon).await.unwrap(), Ok(1));
    assert_eq!(fixture.events().await.len(), 2);
}

#[actix::test]
async fn a_dead_nodes_runs_are_ended_before_this_one_says_it_has_recovered() {
    let mut fixture = Fixture::new().await;
    let orphan = fixture.pending_run_of(NodeId(Uuid::now_v7())).await.identity.run_id;

    let (_recovery, mut recovered) = start(&mut fixture).await;
    recovered.wait_for(|&recovered| recovered).await.unwrap();

    assert_eq!(fixture.run(orphan).await.unwrap().error, Some(WorkerInterrupted.into()));
}

#[actix::test]
async fn after_a_panic_it_goes_on_sweeping_by_itself() {
    let mut fixture = Fixture::new().await;
    let (recovery, _) = start(&mut fixture).await;
    let dropped = fixture.pending_run().await.identity.run_id;

    fixture.crash_at("recovery.sweep", &recovery, async {}).await;

    assert_eq!(fixture.finished(dropped).await.error, Some(WorkerInterrupted.into()));
}

#[actix::test]
async fn a_panic_during_the_recovery_of_a_dead_node_only_delays_it() {
    let mut fixture = Fixture::new().await;
    let orphan = fixture.pending_run_of(NodeId(Uuid::now_v7())).await.identity.run_id;
    let panicked = crate::fail_point::arm("recovery.recover_node");
    let (_recovery, mut recovered) = start(&mut fixture).await;

    panicked.await;

    recovered.wait_for(|&recovered| recovered).await.unwrap();
    assert_eq!(fixture.run(orphan).await.unwrap().error, Some(WorkerInterrupted.into()));
}
