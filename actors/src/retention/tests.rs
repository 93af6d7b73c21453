use kit::eventually;

use super::*;
use crate::testing::Stage;

#[actix::test]
async fn it_deletes_finished_runs_with_their_events_also_after_a_panic_and_never_a_live_one() {
    let stage = Stage::new().await;
    let retention = stage.supervise(Retention::new(stage.store.clone(), Duration::from_millis(1)));
    stage.crash(&retention).await;

    let live = stage.pending_run().await.identity.run_id;
    let ended = stage.ended_run().await;

    eventually("the run goes", async || stage.run(ended).await.is_none()).await;
    assert!(stage.run(live).await.is_some());
    assert_eq!((stage.database.count("events").await, stage.database.count("run_requests").await), (0, 1));
}
