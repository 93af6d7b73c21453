//! Reader looks runs up by id. A caller reads each run after its webhook, so there are as many reads as runs.
//!
//! It takes one message, [`FindRun`], and owns a queue of them, which share round trips to the database. A restart
//! loses nothing, since the queue outlives it.

use actix::{Actor, Context, Handler, Message, Supervised};
use domain::{
    run::RunDetail,
    values::ids::{AppId, RunId},
};
use entities::{Store, StoreError, runs};

use crate::{
    MemoryPermit,
    batch::{BatchOptions, BatchResponse, Batcher, isolating_bad_rows, owner_key},
    fail_point::fail_point,
    supervisor::long_lived,
};

/// A result's size is unknown until it is read, so each counts as a large one. That keeps a batch to 64.
const BYTES_PER_RUN: usize = 16 << 10;

/// The answer is `None` if the app has no such run.
type Found = Result<Option<RunDetail>, StoreError>;

#[derive(Message)]
#[rtype(result = "Found")]
pub struct FindRun {
    pub app_id: AppId,
    pub run_id: RunId,
    pub _memory: MemoryPermit,
}

pub struct Reader {
    store: Store,
    lookups: Batcher<FindRun, Found>,
}

long_lived!(Reader, "reader");

impl Reader {
    pub fn new(store: Store) -> Self {
        Self { store, lookups: Batcher::default() }
    }
}

impl Actor for Reader {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Context<Self>) {
        let store = self.store.clone();
        let options = BatchOptions {
            bytes: |_| BYTES_PER_RUN,
            owner: Some(|message: &FindRun| owner_key(message.app_id)),
            ..Default::default()
        };
        self.lookups = Batcher::answering(options, async move |batch| {
            let find = async |batch: &[FindRun]| {
                let wanted: Vec<_> = batch.iter().map(|message| (message.app_id, message.run_id)).collect();
                runs::find_each(&store, &wanted).await
            };
            isolating_bad_rows(batch, find).await
        });
    }
}

impl Supervised for Reader {}

impl Handler<FindRun> for Reader {
    type Result = BatchResponse<FindRun, Found>;

    fn handle(&mut self, message: FindRun, _: &mut Context<Self>) -> Self::Result {
        fail_point("reader.find");
        self.lookups.respond_later(message)
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::{capacity::MemoryPermits, supervisor::Ping, testing::Fixture};

    #[actix::test]
    async fn each_of_a_batch_gets_its_own_answer_also_beside_a_damaged_row_and_a_panic() {
        let fixture = Fixture::new().await;
        let (sound, damaged) =
            (fixture.pending_run().await.identity.run_id, fixture.pending_run().await.identity.run_id);
        let id = fixture.database.id(&damaged.to_string());
        fixture.database.execute(&format!("UPDATE runs SET account_id = '' WHERE id = {id}")).await;
        let reader = fixture.supervise(Reader::new(fixture.store.clone()));
        let find = async |app_id, run_id| {
            let _memory = MemoryPermits::default().take(None).unwrap();
            let found = reader.send(FindRun { app_id, run_id, _memory }).await.unwrap();
            found.map(|run| run.map(|run| run.summary.run_id)).ok()
        };

        let (own, again, of_another_app, unreadable, ()) = tokio::join!(
            biased;
            find(fixture.app, sound),
            find(fixture.app, sound),
            find(AppId(Uuid::new_v4()), sound),
            find(fixture.app, damaged),
            async {
                // The others are in the mailbox, so they have to be taken out before the fail point is armed.
                reader.send(Ping).await.unwrap();
                let _memory = MemoryPermits::default().take(None).unwrap();
                let message = FindRun { app_id: fixture.app, run_id: sound, _memory };
                fixture.crash_at("reader.find", &reader, async { reader.send(message).await }).await.unwrap_err();
            },
        );

        assert_eq!(
            [own, again, of_another_app, unreadable],
            [Some(Some(sound)), Some(Some(sound)), Some(None), None]
        );
    }
}
