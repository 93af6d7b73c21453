//! Events as an operator sees them. Their bodies are not read, so an event with a broken one can still be listed.

use chrono::{DateTime, Utc};
use domain::{
    values::{
        ids::{AccountId, AppId, EventId, RunId},
        time::Timestamp,
    },
    webhook::{EventState, Protocol},
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, JoinType, QueryFilter, QueryOrder,
    QueryResult, QuerySelect, QueryTrait, RelationTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use serde::Serialize;
use uuid::Uuid;

use crate::{
    Store, StoreError,
    models::{
        decode, delivery_attempt,
        outbox::{self, OutboxState},
        result::{Column, Entity, Relation},
        run,
    },
};

#[derive(Clone, Debug, Serialize)]
pub struct EventSummary {
    pub event_id: EventId,
    pub run_id: RunId,
    pub app_id: AppId,
    pub protocol: Protocol,
    pub state: EventState,
    /// The attempts made since the last redelivery.
    pub attempts: i32,
    pub redeliveries: i32,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
    pub next_attempt_at: Option<Timestamp>,
}

/// An event whose row cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("event {event} is damaged and was left out ({cause})")]
pub struct DamagedEvent {
    /// Its id or, if that is what is damaged, its run's.
    event: String,
    cause: StoreError,
}

#[derive(FromQueryResult)]
struct EventRow {
    event_id: Uuid,
    run_id: Uuid,
    app_id: Uuid,
    finished_at: DateTime<Utc>,
    protocol: String,
    state: Option<OutboxState>,
    due_at: Option<DateTime<Utc>>,
    last_error: Option<String>,
    attempts: i32,
    redeliveries: i32,
}

/// A delivered event has no row in the outbox, so its counts are those of the attempt that delivered it.
fn counter(outbox_column: &str, attempt_column: &str) -> Expr {
    Expr::cust(format!(
        "coalesce(outbox.{outbox_column}, (SELECT {attempt_column} FROM delivery_attempts
            WHERE event_id = results.event_id AND error IS NULL ORDER BY redelivery DESC, started_at DESC LIMIT 1), 0)"
    ))
}

fn select(outbox_join: JoinType) -> Select<Entity> {
    Entity::find()
        .select_only()
        .columns([Column::EventId, Column::RunId, Column::AppId, Column::FinishedAt])
        .columns([outbox::Column::State, outbox::Column::DueAt, outbox::Column::LastError])
        .expr_as(Expr::cust("coalesce(outbox.protocol, runs.protocol)"), "protocol")
        .expr_as(counter("attempts", "number"), "attempts")
        .expr_as(counter("redeliveries", "redelivery"), "redeliveries")
        .join(outbox_join, Relation::Outbox.def())
        .join(JoinType::InnerJoin, Relation::Run.def())
}

fn read_summary(row: &QueryResult) -> Result<EventSummary, StoreError> {
    let row = EventRow::from_query_result(row, "").map_err(|_| StoreError::Undecodable("a column"))?;
    Ok(EventSummary {
        event_id: EventId(row.event_id),
        run_id: RunId(row.run_id),
        app_id: AppId(row.app_id),
        protocol: decode(&row.protocol, "protocol")?,
        state: match row.state {
            None => EventState::Delivered,
            Some(OutboxState::Pending) => EventState::Pending,
            Some(OutboxState::Dead) => EventState::Dead,
        },
        attempts: row.attempts,
        redeliveries: row.redeliveries,
        last_error: row.last_error,
        created_at: row.finished_at.into(),
        next_attempt_at: row.due_at.map(Into::into),
    })
}

#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    pub state: Option<EventState>,
    pub app: Option<AppId>,
    pub account: Option<AccountId>,
    pub run: Option<RunId>,
    pub after: Option<EventId>,
}

#[derive(Debug, Default)]
pub struct EventPage {
    pub events: Vec<EventSummary>,
    pub damaged: Vec<DamagedEvent>,
    /// Where the next page begins, or `None` if this one was empty.
    pub last: Option<EventId>,
}

/// Returns the events oldest first, as ids grow with time. Damaged rows count towards `limit`.
pub async fn list(store: &Store, filter: &EventFilter, limit: u64) -> Result<EventPage, StoreError> {
    let (select, event_id) = match filter.state {
        None => (select(JoinType::LeftJoin), Column::EventId.as_column_ref()),
        Some(EventState::Delivered) => (
            select(JoinType::LeftJoin).filter(outbox::Column::EventId.is_null()),
            Column::EventId.as_column_ref(),
        ),
        // The state is spelled out, since a planner cannot match a parameter to a partial index.
        Some(state) => (
            select(JoinType::InnerJoin).filter(Expr::cust(format!("state = '{state}'"))),
            outbox::Column::EventId.as_column_ref(),
        ),
    };
    let select = select
        .apply_if(filter.app, |select, app| select.filter(Column::AppId.eq(app.0)))
        .apply_if(filter.account.as_ref(), |select, id| select.filter(run::Column::AccountId.eq(id.as_str())))
        .apply_if(filter.run, |select, run| select.filter(Column::RunId.eq(run.0)))
        .apply_if(filter.after, |select, after| select.filter(Expr::col(event_id.clone()).gt(after.0)))
        .order_by_asc(Expr::col(event_id))
        .limit(limit)
        .build(store.backend());

    let mut page = EventPage::default();
    for row in store.read(async |db| Ok(db.query_all_raw(select).await?)).await? {
        let [event, run] = ["event_id", "run_id"].map(|column| row.try_get::<Uuid>("", column).ok());
        page.last = event.map(EventId).or(page.last);
        match read_summary(&row) {
            Ok(summary) => page.events.push(summary),
            Err(cause) => {
                let event = event.map_or_else(|| format!("of run {}", run.unwrap_or_default()), String::from);
                page.damaged.push(DamagedEvent { event, cause });
            }
        }
    }
    Ok(page)
}

#[derive(Clone, Debug, Serialize)]
pub struct EventDetail {
    #[serde(flatten)]
    pub event: EventSummary,
    pub attempt_log: Vec<LoggedAttempt>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoggedAttempt {
    pub started_at: Timestamp,
    /// This is 0 for the first five attempts, and then the number of the manual redelivery that this one belongs to.
    pub redelivery: i32,
    pub number: i32,
    pub duration_ms: i32,
    pub http_status: Option<i32>,
    pub error: Option<String>,
    pub outcome: Option<String>,
}

pub async fn find(store: &Store, event: EventId) -> Result<Option<EventDetail>, StoreError> {
    let summary = select(JoinType::LeftJoin).filter(Column::EventId.eq(event.0)).build(store.backend());
    let attempts = delivery_attempt::Entity::find()
        .filter(delivery_attempt::Column::EventId.eq(event.0))
        .order_by_asc(delivery_attempt::Column::StartedAt);
    let logged = |row: delivery_attempt::Model| LoggedAttempt {
        started_at: row.started_at.into(),
        redelivery: row.redelivery,
        number: row.number,
        duration_ms: row.duration_ms,
        http_status: row.http_status,
        error: row.error,
        outcome: row.outcome,
    };
    store
        .read(async |db| {
            let Some(row) = db.query_one_raw(summary).await? else { return Ok(None) };
            let attempt_log = attempts.all(db).await?.into_iter().map(logged).collect();
            Ok(Some(EventDetail { event: read_summary(&row)?, attempt_log }))
        })
        .await
}
