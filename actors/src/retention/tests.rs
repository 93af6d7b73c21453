use kit::eventually;

use super::*;
use crate::testing::Fixture;

#[actix::test]
async fn it_deletes_finished_runs_with_their_events_also_after_a_panic_and_never_a_live_one() {
    let fixture = Fixture::new().await;
    let retention = fixture.supervise(Retention::new(fixture.store.clone(), Duration::from_millis(1)));
    fixture.crash(&retention).await;

    let live = fixture.pending_run().await.identity.run_id;
    let ended = fixture.ended_run().await;

    eventually("the run goes", async || fixture.run(ended).await.is_none()).await;
    assert!(fixture.run(live).await.is_some());
    assert_eq!(
        (fixture.database.count("events").await, fixture.database.count("run_requests").await),
        (0, 1)
    );
}
