//! Reading runs by id, and counting failed ones.

use std::time::Duration;

use domain::{
    run::{FailureCode, RunDetail},
    values::ids::{AppId, RunId},
};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, JoinType::InnerJoin, QueryFilter, QuerySelect, RelationTrait,
};
use serde_json::json;
use uuid::Uuid;

use super::row::RunRow;
use crate::{
    Store, StoreError,
    models::{
        result, rule_set,
        run::{Column, Entity, Relation},
    },
    store::BatchStatement,
};

const FIND_EACH: &str = "SELECT id, runs.app_id, request_id, runs.created_at, ai_profile_version, account_id,
        subject_ref, scoring_config_version, fingerprint, protocol, priority, running, status, finished_at, error_code, result
    FROM runs LEFT JOIN live_runs ON live_runs.run_id = id LEFT JOIN results ON results.run_id = id
    WHERE id IN_BATCH";

pub async fn find(store: &Store, app: AppId, run: RunId) -> Result<Option<RunDetail>, StoreError> {
    Ok(find_each(store, &[(app, run)]).await?.pop().flatten())
}

/// Returns one entry for each pair, which is `None` unless that app has that run.
pub async fn find_each(
    store: &Store,
    wanted: &[(AppId, RunId)],
) -> Result<Vec<Option<RunDetail>>, StoreError> {
    let select = BatchStatement::new(FIND_EACH, wanted, |(_, run)| run.0);
    let rows = store.read(async |db| select.run(db).await).await?;
    let rows = rows.iter().map(|row| RunRow::from_query_result(row, "")).collect::<Result<Vec<_>, _>>()?;
    let detail = |(app, run): &(AppId, RunId)| {
        rows.iter().find(|row| (row.app_id, row.id) == (app.0, run.0)).map(RunRow::detail).transpose()
    };
    wanted.iter().map(detail).collect()
}

#[derive(FromQueryResult)]
pub(super) struct RequestRow {
    app_id: Uuid,
    request_id: Uuid,
    account_id: String,
    subject_ref: String,
    snapshot: String,
    /// The rule set's.
    body: String,
}

impl RequestRow {
    /// The request in its canonical form, byte for byte as it was when its fingerprint was taken.
    pub fn into_json(self) -> String {
        let Self { request_id, snapshot, body, .. } = self;
        let (account_id, subject_ref) = (json!(self.account_id), json!(self.subject_ref));
        let ids =
            format!(r#""request_id":"{request_id}","account_id":{account_id},"subject_ref":{subject_ref}"#);
        format!(r#"{{{ids},"snapshot":{snapshot},"scoring_config":{body}}}"#)
    }
}

/// The run's request as JSON, which is itself a valid request.
pub async fn stored_request(store: &Store, app: AppId, run: RunId) -> Result<Option<String>, StoreError> {
    let select = Entity::find_by_id(run.0)
        .select_only()
        .columns([Column::AppId, Column::RequestId, Column::AccountId, Column::SubjectRef, Column::Snapshot])
        .column(rule_set::Column::Body)
        .join(InnerJoin, Relation::RuleSet.def());
    let row = store.read(async |db| Ok(select.into_model::<RequestRow>().one(db).await?)).await?;
    Ok(row.filter(|row| row.app_id == app.0).map(RequestRow::into_json))
}

/// How many runs have failed `within` the last while, on all nodes. A code with none is left out.
pub async fn recent_failures(store: &Store, within: Duration) -> Result<Vec<(FailureCode, i64)>, StoreError> {
    let select = result::Entity::find()
        .select_only()
        .column(result::Column::ErrorCode)
        .column_as(result::Column::ErrorCode.count(), "runs")
        .filter(result::Column::ErrorCode.is_not_null())
        .filter(result::Column::FinishedAt.gte(store.now().utc() - within))
        .group_by(result::Column::ErrorCode)
        .into_tuple::<(String, i64)>();
    let counts = store.read(async |db| Ok(select.all(db).await?)).await?;
    Ok(counts.into_iter().filter_map(|(code, runs)| Some((code.parse().ok()?, runs))).collect())
}
