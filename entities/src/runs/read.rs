//! Reading runs, for their app and for recovery.

use domain::{
    listing::{Cursor, RunQuery},
    run::{FailureCode, ListedRun, RunDetail, RunIdentity, RunPage, RunStatus},
    values::ids::{AppId, NodeId, RunId},
    webhook::Protocol,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, Iterable, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use tracing::error;

use crate::{
    Store, StoreError,
    models::{
        decode,
        run::{Column, Entity, Model},
    },
};

const LIVE_IDS: &str = "SELECT id FROM runs WHERE node_id = $1 AND finished_at IS NULL";

pub async fn find(store: &Store, app: AppId, run: RunId) -> Result<Option<RunDetail>, StoreError> {
    let row = store.read(async |db| Ok(Entity::find_by_id(run.0).one(db).await?)).await?;
    let Some(row) = row.filter(|row| row.app_id == app.0) else { return Ok(None) };
    let identity = row.identity()?;
    let result = row.result.as_deref().map(serde_json::from_str).transpose();
    let failure = row.error_code.as_deref().map(|code| decode::<FailureCode>(code, "runs.error_code"));
    Ok(Some(RunDetail {
        summary: identity.summary(row.status()?),
        scoring_config_version: identity.scoring_config_version,
        ai_profile_version: row.ai_profile_version,
        finished_at: row.finished_at.map(Into::into),
        result: result.map_err(|_| StoreError::Undecodable("runs.result"))?,
        error: failure.transpose()?.map(Into::into),
    }))
}

pub async fn list(store: &Store, app: AppId, query: &RunQuery) -> Result<RunPage, StoreError> {
    let limit = usize::from(query.limit());
    let select = matching(app, query).limit(limit as u64 + 1);
    let rows = store.read(async |db| Ok(select.all(db).await?)).await?;
    let listed = |row: &Model| {
        Ok(ListedRun {
            summary: row.identity()?.summary(row.status()?),
            finished_at: row.finished_at.map(Into::into),
        })
    };
    let last = rows.get(limit - 1).filter(|_| rows.len() > limit);
    Ok(RunPage {
        runs: rows.iter().take(limit).map(listed).collect::<Result<_, StoreError>>()?,
        next_cursor: last
            .map(|row| Cursor { created_at: row.created_at.into(), run_id: RunId(row.id) }.to_string()),
    })
}

/// `status` and `degraded` are spelled out in the SQL, since a planner cannot match a parameter to a partial index.
fn matching(app: AppId, query: &RunQuery) -> Select<Entity> {
    let status = |status| match status {
        RunStatus::Pending | RunStatus::Running => format!("status = '{status}' AND finished_at IS NULL"),
        RunStatus::Completed | RunStatus::Failed => format!("status = '{status}'"),
    };
    let after = |cursor: Cursor| {
        Expr::tuple([Expr::col(Column::CreatedAt), Expr::col(Column::Id)])
            .gt(Expr::tuple([Expr::val(cursor.created_at.utc()), Expr::val(cursor.run_id.0)]))
    };
    Entity::find()
        .select_only()
        .columns(Column::iter().filter(|column| !matches!(column, Column::Result)))
        .expr_as(Expr::cust("CAST(NULL AS text)"), "result")
        .filter(Column::AppId.eq(app.0))
        .apply_if(query.account_id.as_ref(), |select, id| select.filter(Column::AccountId.eq(id.as_str())))
        .apply_if(query.subject_ref.as_ref(), |select, id| select.filter(Column::SubjectRef.eq(id.as_str())))
        .apply_if(query.request_id, |select, id| select.filter(Column::RequestId.eq(id.0)))
        .apply_if(query.status, |select, wanted| select.filter(Expr::cust(status(wanted))))
        .apply_if(query.degraded, |select, yes| {
            select.filter(Expr::cust(if yes { "degraded" } else { "NOT degraded" }))
        })
        .apply_if(query.created_after, |select, time| select.filter(Column::CreatedAt.gt(time.utc())))
        .apply_if(query.cursor, |select, cursor| select.filter(after(cursor)))
        .order_by_asc(Column::CreatedAt)
        .order_by_asc(Column::Id)
}

/// The node's runs that have not ended. `MAX_LIVE_RUNS` bounds them.
pub async fn live_ids(store: &Store, node: NodeId) -> Result<Vec<RunId>, StoreError> {
    let select = store.sql(LIVE_IDS, [node.0.into()]);
    let rows = store.read(async |db| Ok(db.query_all_raw(select).await?)).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get_by_index(0)?))).collect()
}

/// What it takes to end a run whose worker is gone.
pub struct LiveRun {
    pub identity: RunIdentity,
    pub protocol: Protocol,
}

/// Those of `runs` that have not ended. A row that cannot be read is logged, and does not hold up the rest.
pub async fn still_live(store: &Store, runs: &[RunId]) -> Result<Vec<LiveRun>, StoreError> {
    let select = Entity::find()
        .filter(Column::Id.is_in(runs.iter().map(|run| run.0)))
        .filter(Column::Status.is_in(["pending", "running"]))
        .build(store.backend());
    let rows = store.read(async |db| Ok(db.query_all_raw(select).await?)).await?;
    let live = |row| -> Result<_, StoreError> {
        let row = Model::from_query_result(row, "")?;
        Ok(LiveRun { identity: row.identity()?, protocol: decode(&row.protocol, "runs.protocol")? })
    };
    let readable = |row| live(row).inspect_err(|error| error!(%error, "a live run cannot be recovered")).ok();
    Ok(rows.iter().filter_map(readable).collect())
}

#[cfg(test)]
mod tests {
    use migration::{Migrator, MigratorTrait};
    use sea_orm::{Database, DbBackend, Statement};
    use uuid::Uuid;

    use super::*;

    /// PostgreSQL plans by statistics that it gathers itself, so only a benchmark can check it.
    #[tokio::test]
    async fn sqlite_reads_each_filters_own_index() {
        let db = Database::connect("sqlite::memory:").await.unwrap();
        Migrator::up(&db, None).await.unwrap();
        let listing = |query: &str| {
            matching(AppId(Uuid::nil()), &RunQuery::parse(query).unwrap()).limit(101).build(DbBackend::Sqlite)
        };
        let cases = [
            (listing("status=completed&created_after=2026-09-30T08:00:00Z"), "runs_by_age"),
            (listing("account_id=42"), "runs_by_account"),
            (listing("subject_ref=L-1"), "runs_by_subject"),
            (listing("account_id=42&subject_ref=L-1"), "runs_by_subject"),
            (listing(&format!("request_id={}", Uuid::nil())), "request_id=?"),
            (listing("status=pending"), "runs_live"),
            (listing("status=running"), "runs_live"),
            (listing("account_id=42&status=failed"), "runs_failed"),
            (listing("degraded=true"), "runs_degraded"),
            (Statement::from_sql_and_values(DbBackend::Sqlite, LIVE_IDS, [Uuid::nil().into()]), "runs_live"),
        ];
        for (select, index) in cases {
            let explain = Statement { sql: format!("EXPLAIN QUERY PLAN {}", select.sql), ..select.clone() };
            let step = db.query_one_raw(explain).await.unwrap().unwrap();
            let plan: String = step.try_get("", "detail").unwrap();
            assert!(plan.contains(index), "{select}: {plan}");
        }
    }
}
