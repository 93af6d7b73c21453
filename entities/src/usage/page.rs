//! Reading an app's usage.

use chrono::{NaiveDate, NaiveTime};
use domain::values::ids::{AccountId, AppId};
use sea_orm::{FromQueryResult, Value};

use super::sum_of_runs;
use crate::{Store, StoreError, models::decode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageFilter {
    pub app_id: AppId,
    pub account_id: Option<AccountId>,
    /// The range includes both `from` and `to`. A run belongs to the UTC day on which it was admitted.
    pub from: NaiveDate,
    pub to: NaiveDate,
}

/// Pages are in the order of these fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageKey {
    pub day: NaiveDate,
    pub account_id: AccountId,
    pub ai_profile_version: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageRow {
    pub key: UsageKey,
    pub model: Option<String>,
    /// Every run that has ended, failed ones too.
    pub runs: i64,
    /// The hybrid runs, reused ones included.
    pub hybrid: i64,
    pub reused: i64,
    pub fallbacks: i64,
    pub prompt_tokens: i64,
    pub completion_tokens: i64,
}

#[derive(FromQueryResult)]
struct StoredUsage {
    day: String,
    account_id: String,
    ai_profile_version: i32,
    model: Option<String>,
    runs: i64,
    hybrid: i64,
    reused: i64,
    fallbacks: i64,
    prompt_tokens: i64,
    completion_tokens: i64,
}

impl TryFrom<StoredUsage> for UsageRow {
    type Error = StoreError;

    fn try_from(row: StoredUsage) -> Result<Self, StoreError> {
        let key = UsageKey {
            day: decode(&row.day, "usage_totals.day")?,
            account_id: decode(&row.account_id, "usage_totals.account_id")?,
            ai_profile_version: Some(row.ai_profile_version).filter(|&version| version > 0),
        };
        let StoredUsage { model, runs, hybrid, reused, fallbacks, prompt_tokens, completion_tokens, .. } =
            row;
        Ok(Self { key, model, runs, hybrid, reused, fallbacks, prompt_tokens, completion_tokens })
    }
}

/// One statement reads the totals and the runs beyond the cursor, so no run is missed or counted twice.
pub async fn page(
    store: &Store,
    filter: &UsageFilter,
    after: Option<&UsageKey>,
    limit: u32,
) -> Result<Vec<UsageRow>, StoreError> {
    let from = after.map_or(filter.from, |key| key.day.max(filter.from));
    let mut values: Vec<Value> = vec![
        filter.app_id.0.into(),
        from.and_time(NaiveTime::MIN).and_utc().into(),
        from.to_string().into(),
        filter.to.to_string().into(),
        after.map(|key| key.day.to_string()).unwrap_or_default().into(),
        after.map_or("", |key| key.account_id.as_str()).into(),
        after.and_then(|key| key.ai_profile_version).unwrap_or(0).into(),
    ];
    values.extend(filter.account_id.as_ref().map(|account| account.as_str().into()));
    let in_account = if filter.account_id.is_some() { "AND account_id = $8" } else { "" };
    let uncounted = sum_of_runs(
        store.backend(),
        &format!(
            "runs.app_id = $1 {in_account} AND runs.created_at >=
            coalesce((SELECT counted_until FROM usage_cursors WHERE app_id = $1 AND counted_until > $2), $2)"
        ),
    );
    let select = format!(
        "SELECT day, account_id, ai_profile_version,
            (SELECT model FROM ai_profiles WHERE version = ai_profile_version) AS model,
            CAST(sum(runs) AS bigint) AS runs, CAST(sum(hybrid) AS bigint) AS hybrid,
            CAST(sum(reused) AS bigint) AS reused, CAST(sum(fallbacks) AS bigint) AS fallbacks,
            CAST(sum(prompt_tokens) AS bigint) AS prompt_tokens,
            CAST(sum(completion_tokens) AS bigint) AS completion_tokens
        FROM (
            SELECT app_id, day, account_id, ai_profile_version, runs, hybrid, reused, fallbacks, prompt_tokens,
                completion_tokens
            FROM usage_totals WHERE app_id = $1 {in_account}
            UNION ALL {uncounted}
        ) AS parts
        WHERE day BETWEEN $3 AND $4 AND (day, account_id, ai_profile_version) > ($5, $6, $7)
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3 LIMIT {limit}"
    );
    let select = StoredUsage::find_by_statement(store.sql(select, values));
    store.read(async |db| select.all(db).await?.into_iter().map(TryInto::try_into).collect()).await
}
