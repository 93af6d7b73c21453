//! Erasing a lead, an account or an app on request. The route and the commands both do it through [`Erasure::run`].
//!
//! An erasure is final without a tombstone, because it waits for whatever could undo it:
//!
//! - Before it looks for runs, it waits for the inserts that the database is working on. An insert that has not reached
//!   the database by the time its caller is answered stores nothing.
//! - If it deleted work in progress, it is not [final](Erased::final_at) until every node has had to notice.

use std::time::Duration;

use chrono::{DateTime, Utc};
use domain::values::{
    ids::{AccountId, AppId, SubjectRef},
    time::Timestamp,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, sea_query::Expr,
};
use serde_json::json;
use tokio::time::Instant;
use uuid::Uuid;

use super::batch::{self, BATCH_RUNS};
use crate::{
    Store, StoreError,
    apps::{self, Change, ChangeError},
    audit::{Action, Author, Entry},
    models::{
        app,
        run::{Column, Entity},
    },
    runs, studies, usage,
};

/// A node may send an event for this long after it asked the database for it. After that it has to ask again, since the
/// event may have been erased.
pub const MAX_UNCHECKED_AGE: Duration = Duration::from_millis(1250);
/// The time that a request gets to leave a node, once the node has decided to send it.
const SENDING_TIME: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub struct Erasure {
    pub app: AppId,
    pub scope: Scope,
    /// If this time is set, only the runs and studies created before it are erased. The account's usage totals and the
    /// app then stay.
    pub before: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub enum Scope {
    /// The lead's runs stay in its account's usage totals.
    Subject(AccountId, SubjectRef),
    Account(AccountId),
    /// The app's key is revoked first, and the app itself is deleted last.
    App,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Erased {
    pub runs: u64,
    /// How many studies were deleted, or lost a lead.
    pub studies: u64,
    /// True if the erasure was told to stop while runs or a study's leads were left.
    pub more: bool,
    /// From this time on, no node starts to send anything of these runs. Answer no sooner.
    pub final_at: Instant,
}

impl Scope {
    pub fn account(&self) -> Option<&AccountId> {
        match self {
            Self::Subject(account, _) | Self::Account(account) => Some(account),
            Self::App => None,
        }
    }

    fn subject(&self) -> Option<&SubjectRef> {
        if let Self::Subject(_, subject) = self { Some(subject) } else { None }
    }

    fn action(&self) -> Action {
        match self {
            Self::Subject(..) => Action::SubjectErased,
            Self::Account(_) => Action::AccountErased,
            Self::App => Action::AppErased,
        }
    }
}

impl Erasure {
    /// Erases in several commits, and asks `go_on` before each but the first. The audit entry holds only the number of
    /// runs. On SQLite, [`scrub`](super::scrub) has to follow.
    pub async fn run(
        &self,
        store: &Store,
        author: &Author,
        go_on: impl Fn() -> bool,
    ) -> Result<Erased, StoreError> {
        if let (Scope::App, None) = (&self.scope, self.before)
            && let Err(ChangeError::Store(error)) =
                apps::change(store, author, self.app, Change::Revoke).await
        {
            return Err(error);
        }
        runs::wait_for_inserts(store).await?;

        let entry = Entry::new(store, author, self.scope.action(), self.app);
        // Studies go first, so that none which is running reads the runs meanwhile.
        let studies = studies::erase(store, self, &go_on).await?;
        let mut erased =
            Erased { runs: 0, studies: studies.count, more: studies.more, final_at: Instant::now() };
        if erased.more {
            let audit = store.transaction(async |it| entry.write_with(it, json!({ "runs": 0 })).await);
            return audit.await.map(|()| erased);
        }
        let mut reached = None;
        loop {
            let batch;
            (batch, reached) = self.next_batch(store, reached).await?;
            if batch.is_empty() {
                break;
            }
            if erased.runs > 0 && !go_on() {
                return Ok(Erased { more: true, ..erased });
            }
            let deleted = batch::delete(store, self.app, &batch, async |transaction, deleted| {
                entry.write_with(transaction, json!({ "runs": erased.runs + deleted.runs })).await
            });
            let deleted = deleted.await?;
            erased.runs += deleted.runs;
            if deleted.had_work_in_progress {
                erased.final_at = Instant::now() + MAX_UNCHECKED_AGE + SENDING_TIME;
            }
        }
        let finish = async |transaction: &DatabaseTransaction| {
            entry.write_with(transaction, json!({ "runs": erased.runs })).await?;
            self.erase_beside_runs(store, author, transaction).await
        };
        store.transaction(finish).await.map(|()| erased)
    }

    /// Erases all that is stored of the scope outside its runs and studies. Any other table that holds a lead's or an
    /// account's data belongs here. It runs in the erasure's last commit, also if no run matched.
    async fn erase_beside_runs(
        &self,
        store: &Store,
        author: &Author,
        transaction: &DatabaseTransaction,
    ) -> Result<(), StoreError> {
        match (&self.scope, self.before) {
            (Scope::Subject(..), _) | (_, Some(_)) => Ok(()),
            (Scope::Account(account), None) => usage::forget_account(transaction, self.app, account).await,
            (Scope::App, None) => {
                app::Entity::delete_by_id(self.app.0).exec(transaction).await?;
                Entry::new(store, author, Action::AppDeleted, self.app).write(transaction).await
            }
        }
    }

    /// Returns the oldest runs in scope, and the time to go on from, which saves walking over deleted index entries.
    async fn next_batch(
        &self,
        store: &Store,
        from: Option<DateTime<Utc>>,
    ) -> Result<(Vec<Uuid>, Option<DateTime<Utc>>), StoreError> {
        let select = Entity::find()
            .select_only()
            .columns([Column::Id, Column::CreatedAt])
            .expr_as(Expr::cust(batch::SNAPSHOT_BYTES), "bytes")
            .filter(Column::AppId.eq(self.app.0))
            .apply_if(self.scope.account(), |select, id| select.filter(Column::AccountId.eq(id.as_str())))
            .apply_if(self.scope.subject(), |select, id| select.filter(Column::SubjectRef.eq(id.as_str())))
            .apply_if(from, |select, time| select.filter(Column::CreatedAt.gte(time)))
            .apply_if(self.before, |select, time| select.filter(Column::CreatedAt.lt(time.utc())))
            .order_by_asc(Column::CreatedAt)
            .limit(BATCH_RUNS)
            .build(store.backend());
        let mut rows = store.read(async |db| Ok(db.query_all_raw(select).await?)).await?;
        batch::limit_bytes(&mut rows, |row| row.try_get("", "bytes").unwrap_or_default());
        let ids = rows.iter().map(|row| row.try_get("", "id")).collect::<Result<_, _>>()?;
        Ok((ids, rows.last().and_then(|row| row.try_get("", "created_at").ok()).or(from)))
    }
}
