//! Listing an app's runs, a page at a time.

use domain::{
    run::{RunDetail, RunStatus},
    values::{
        ids::{AccountId, AppId, RequestId, RunId, SubjectRef},
        time::Timestamp,
    },
};
use sea_orm::{
    ColumnTrait,
    JoinType::{InnerJoin, LeftJoin},
    Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};

use super::row::{self, RunRow};
use crate::{
    Store, StoreError,
    models::{
        live_run, result,
        run::{Column, Entity},
    },
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunQuery {
    pub account_id: Option<AccountId>,
    pub request_id: Option<RequestId>,
    pub subject_ref: Option<SubjectRef>,
    pub status: Option<RunStatus>,
    pub degraded: Option<bool>,
    pub created_after: Option<Timestamp>,
    pub cursor: Option<Cursor>,
    pub order: RunOrder,
    /// If this is false, every listed run's `result` is `None`.
    pub include_result: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RunOrder {
    #[default]
    Oldest,
    Newest,
}

/// The last run of a page. It carries the time too, so it still works once that run has been deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub created_at: Timestamp,
    pub run_id: RunId,
}

pub struct Listing {
    pub runs: Vec<RunDetail>,
    /// The last page has no cursor.
    pub next: Option<Cursor>,
}

pub async fn list(store: &Store, app: AppId, query: &RunQuery, limit: u16) -> Result<Listing, StoreError> {
    let select = matching(app, query).limit(u64::from(limit) + 1).into_model::<RunRow>();
    let mut rows = store.read(async |db| Ok(select.all(db).await?)).await?;
    let has_more = rows.len() > usize::from(limit) && rows.pop().is_some();
    let cursor = |row: &RunRow| Cursor { created_at: row.created_at.into(), run_id: RunId(row.id) };
    Ok(Listing {
        runs: rows.iter().map(RunRow::detail).collect::<Result<_, _>>()?,
        next: rows.last().filter(|_| has_more).map(cursor),
    })
}

pub(crate) fn matching(app: AppId, query: &RunQuery) -> Select<Entity> {
    let (select, [app_id, created_at, run_id]) = source(query);
    let order = if query.order == RunOrder::Newest { Order::Desc } else { Order::Asc };
    let beyond = |cursor: Cursor| {
        let position = Expr::tuple([created_at.clone(), run_id.clone()]);
        let cursor = Expr::tuple([Expr::val(cursor.created_at.utc()), Expr::val(cursor.run_id.0)]);
        if query.order == RunOrder::Newest { position.lt(cursor) } else { position.gt(cursor) }
    };
    // Few runs share a request id. No index has this order, so the planner does not walk all runs to avoid a sort.
    let sort_key = match query.request_id {
        Some(_) => Expr::cust("coalesce(runs.created_at, runs.created_at)"),
        None => created_at.clone(),
    };
    select
        .apply_if(query.include_result.then_some(result::Column::Result), QuerySelect::column)
        .filter(app_id.eq(app.0))
        .apply_if(query.account_id.as_ref(), |select, id| select.filter(Column::AccountId.eq(id.as_str())))
        .apply_if(query.subject_ref.as_ref(), |select, id| select.filter(Column::SubjectRef.eq(id.as_str())))
        .apply_if(query.request_id, |select, id| select.filter(Column::RequestId.eq(id.0)))
        .apply_if(query.status, |select, status| select.filter(has_status(status)))
        .apply_if(query.degraded, |select, yes| {
            select.filter(Expr::cust(if yes { "degraded" } else { "NOT degraded" }))
        })
        .apply_if(query.created_after, |select, time| select.filter(created_at.clone().gt(time.utc())))
        .apply_if(query.cursor, |select, cursor| select.filter(beyond(cursor)))
        .order_by(sort_key, order.clone())
        .order_by(run_id, order)
}

/// Three tables hold a run's app, time and id. Filtering on those of the most selective one lets its index be used.
fn source(query: &RunQuery) -> (Select<Entity>, [Expr; 3]) {
    fn columns<C: ColumnTrait>(columns: [C; 3]) -> [Expr; 3] {
        columns.map(|column| Expr::col(column.as_column_ref()))
    }
    let names_few_runs = query.request_id.is_some() || query.subject_ref.is_some();
    let is_live = matches!(query.status, Some(RunStatus::Pending | RunStatus::Running));
    let is_rare_result = query.status == Some(RunStatus::Failed) || query.degraded == Some(true);
    if is_live && !names_few_runs {
        use live_run::Column::{AppId, CreatedAt, RunId};
        // Without this, SQLite may start from `runs` where an account is named too.
        let is_in_live_runs = Expr::cust("runs.id IN (SELECT run_id FROM live_runs)");
        (row::select(InnerJoin, LeftJoin).filter(is_in_live_runs), columns([AppId, CreatedAt, RunId]))
    } else if is_rare_result && !names_few_runs {
        use result::Column::{AppId, CreatedAt, RunId};
        (row::select(LeftJoin, InnerJoin), columns([AppId, CreatedAt, RunId]))
    } else {
        (row::select(LeftJoin, LeftJoin), columns([Column::AppId, Column::CreatedAt, Column::Id]))
    }
}

/// The status is spelled out, since a planner cannot match a parameter to a partial index.
fn has_status(status: RunStatus) -> Expr {
    Expr::cust(match status {
        RunStatus::Pending => "NOT running",
        RunStatus::Running => "running",
        RunStatus::Completed => "status = 'completed'",
        RunStatus::Failed => "status = 'failed'",
    })
}
