//! A node's right to run a study.
//!
//! A lease has no term. It holds for as long as its node is in `nodes`, from which Recovery removes a dead one. Every
//! write has to present its token, so a node that was only frozen cannot overwrite what its successor does.

use chrono::{DateTime, Utc};
use domain::{
    study::StudyFailureCode,
    values::ids::{AccountId, AppId, NodeId, StudyId},
};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, Condition, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, UpdateMany,
    sea_query::{Expr, ExprTrait, NullOrdering},
};
use uuid::Uuid;

use super::{
    deletion::{delete_some_leads, ended},
    row::hours,
};
use crate::{
    Store, StoreError,
    models::{
        decode,
        study::{ActiveModel, Column, Entity, Model, Status},
    },
};

/// Most studies are no larger, so their leads are gone by the time that a caller sees the end.
const BYTES_DELETED_AT_THE_END: u64 = 4 << 20;

const APPS_LAST_TURN: &str =
    "(SELECT max(leased_at) FROM studies AS other WHERE other.app_id = studies.app_id)";
const ACCOUNTS_LAST_TURN: &str = "(SELECT max(leased_at) FROM studies AS other
    WHERE other.app_id = studies.app_id AND other.account_id = studies.account_id)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lease {
    pub study: StudyId,
    token: Uuid,
}

/// All that a worker needs of a study, apart from its leads.
pub struct Job {
    pub app: AppId,
    pub account: AccountId,
    pub scoring_config: Option<String>,
    pub judge_after_hours: u16,
    pub started_at: DateTime<Utc>,
    /// The first attempt is 1. One that was handed back does not count.
    pub attempt: u32,
}

/// Leases the study of the app, and then the account, whose last turn is longest ago.
///
/// A running study is leased again if its node is dead, or if it is this node's and not among those `held`. That
/// covers a worker that has vanished, and a claim whose answer was lost.
pub async fn claim(store: &Store, node: NodeId, held: &[Lease]) -> Result<Option<Lease>, StoreError> {
    let mine = Column::LeasedBy.eq(node.0);
    let without_worker = Condition::any()
        .add(Column::Lease.is_null())
        .add(mine.clone().and(Column::Lease.is_not_in(held.iter().map(|lease| lease.token))))
        .add(mine.not().and(Expr::cust("leased_by NOT IN (SELECT id FROM nodes)")));
    let waiting =
        Condition::all().add(Column::Status.is_in([Status::Pending, Status::Running])).add(without_worker);
    loop {
        let next = Entity::find()
            .select_only()
            .column(Column::Id)
            .filter(waiting.clone())
            .order_by_with_nulls(Expr::cust(APPS_LAST_TURN), Order::Asc, NullOrdering::First)
            .order_by_with_nulls(Expr::cust(ACCOUNTS_LAST_TURN), Order::Asc, NullOrdering::First)
            .order_by_asc(Column::StartedAt)
            .into_tuple();
        let Some(id) = store.read(async |db| Ok(next.one(db).await?)).await? else { return Ok(None) };

        let lease = Lease { study: StudyId(id), token: Uuid::new_v4() };
        let leased = ActiveModel {
            status: Set(Status::Running),
            lease: Set(Some(lease.token)),
            leased_by: Set(Some(node.0)),
            leased_at: Set(Some(store.stamp().utc())),
            ..Default::default()
        };
        let take = Entity::update_many()
            .set(leased)
            .col_expr(Column::Attempts, Expr::col(Column::Attempts).add(1))
            .filter(Column::Id.eq(id))
            .filter(waiting.clone());
        if store.write(async |db| Ok(take.exec(db).await?)).await?.rows_affected > 0 {
            return Ok(Some(lease));
        }
    }
}

/// Puts a running study back in the queue, without counting the attempt.
pub(super) fn requeue() -> UpdateMany<Entity> {
    let pending = ActiveModel {
        status: Set(Status::Pending),
        lease: Set(None),
        leased_by: Set(None),
        ..Default::default()
    };
    Entity::update_many()
        .set(pending)
        .col_expr(Column::Attempts, Expr::col(Column::Attempts).sub(1))
        .filter(Column::Status.eq(Status::Running))
}

impl Lease {
    fn guard(self) -> Condition {
        Condition::all().add(Column::Id.eq(self.study.0)).add(Column::Lease.eq(self.token))
    }

    /// Returns `None` if the lease is lost.
    pub async fn job(self, store: &Store) -> Result<Option<Job>, StoreError> {
        let row = store.read(async |db| Ok(Entity::find().filter(self.guard()).one(db).await?)).await?;
        let decode = |row: Model| {
            Ok(Job {
                app: AppId(row.app_id),
                account: decode(&row.account_id, "account_id")?,
                scoring_config: row.scoring_config,
                judge_after_hours: hours(row.judge_after_hours)?,
                started_at: row.started_at.ok_or(StoreError::Undecodable("started_at"))?,
                attempt: row.attempts.unsigned_abs(),
            })
        };
        row.map(decode).transpose()
    }

    /// A lease is lost when its study is deleted, has a lead erased, or is taken over.
    pub async fn is_held(self, store: &Store) -> Result<bool, StoreError> {
        let select =
            Entity::find().select_only().column(Column::Id).filter(self.guard()).into_tuple::<Uuid>();
        Ok(store.read(async |db| Ok(select.one(db).await?)).await?.is_some())
    }

    /// Hands the study back, for another node or the next start.
    pub async fn release(self, store: &Store) -> Result<(), StoreError> {
        store.write(async |db| Ok(requeue().filter(self.guard()).exec(db).await?)).await.map(drop)
    }

    /// Ends the study with its findings or a failure, and returns false if the lease was lost. A small study's leads
    /// go in the same commit, and [`tidy`](super::tidy) deletes the rest of a large one's.
    pub async fn finish(
        self,
        store: &Store,
        outcome: Result<&str, StudyFailureCode>,
    ) -> Result<bool, StoreError> {
        let changes = match outcome {
            Ok(findings) => {
                ActiveModel { findings: Set(Some(findings.to_owned())), ..ended(store, Status::Completed) }
            }
            Err(code) => {
                ActiveModel { error_code: Set(Some(code.to_string())), ..ended(store, Status::Failed) }
            }
        };
        let end = Entity::update_many().set(changes).filter(self.guard());
        store
            .transaction(async |transaction| {
                let was_held = end.exec(transaction).await?.rows_affected > 0;
                if was_held {
                    delete_some_leads(transaction, self.study.0, BYTES_DELETED_AT_THE_END).await?;
                }
                Ok(was_held)
            })
            .await
    }
}
