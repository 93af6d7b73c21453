//! Copying the runs. This part is not plain SQL, because SQLite cannot hash a rule set.

use std::collections::BTreeMap;

use sea_orm_migration::{
    SchemaManagerConnection,
    sea_orm::{ConnectionTrait, DbBackend, DbErr, QueryResult, Statement, Value, prelude::Uuid},
};

use crate::{Progress, ProgressCallback, StoredRequest, rule_set_id};

/// A request is at most about 1 MiB, so this also bounds the memory that a page takes.
const PAGE_ROWS: usize = 200;

struct OldRun {
    id: Uuid,
    app_id: Uuid,
    account_id: String,
    /// `None` if the request is missing or is not text.
    request: Option<String>,
}

/// Returns the number of runs.
pub async fn copy(db: &SchemaManagerConnection<'_>, report: &ProgressCallback) -> Result<u64, DbErr> {
    let count = db.query_one_raw(statement(db, "SELECT count(*) AS runs FROM old_runs", vec![])).await?;
    let total = count.map_or(Ok(0), |row| row.try_get::<i64>("", "runs"))?.unsigned_abs();
    let (mut done, mut after) = (0, Uuid::nil());
    loop {
        let page = read_page(db, after).await?;
        let Some(last) = page.last() else { break };
        write_page(db, &page).await?;
        (done, after) = (done + page.len() as u64, last.id);
        report(Progress::CopiedRuns { done, total });
    }
    if done != total {
        return Err(DbErr::Migration(format!("only {done} of {total} runs have an id that can be read")));
    }
    Ok(total)
}

async fn read_page(db: &SchemaManagerConnection<'_>, after: Uuid) -> Result<Vec<OldRun>, DbErr> {
    let select = format!(
        "SELECT id, app_id, account_id, (SELECT body FROM run_requests WHERE run_id = id) AS request
        FROM old_runs WHERE id > $1 ORDER BY id LIMIT {PAGE_ROWS}"
    );
    let read = |row: &QueryResult| {
        Ok(OldRun {
            id: row.try_get("", "id")?,
            app_id: row.try_get("", "app_id")?,
            account_id: row.try_get("", "account_id").unwrap_or_default(),
            request: row.try_get("", "request").ok(),
        })
    };
    db.query_all_raw(statement(db, &select, vec![after.into()])).await?.iter().map(read).collect()
}

async fn write_page(db: &SchemaManagerConnection<'_>, page: &[OldRun]) -> Result<(), DbErr> {
    let (mut rule_sets, mut runs) = (BTreeMap::new(), Vec::new());
    for run in page {
        let parts = run.request.as_deref().and_then(StoredRequest::split);
        let rule_set = parts.map_or("", |parts| parts.rule_set);
        let id = rule_set_id(run.app_id, &run.account_id, rule_set);
        rule_sets.entry(id).or_insert_with(|| {
            [id.into(), run.app_id.into(), run.account_id.as_str().into(), rule_set.into()]
        });
        runs.push([run.id.into(), id.into(), parts.map(|parts| parts.snapshot.to_owned()).into()]);
    }

    let (rows, values) = values_list(rule_sets.into_values());
    let insert =
        format!("INSERT INTO rule_sets (id, app_id, account_id, body) VALUES {rows} ON CONFLICT DO NOTHING");
    db.execute_raw(statement(db, &insert, values)).await?;

    // A damaged request cannot be split, so all of it is kept in the snapshot's place.
    let (rows, values) = values_list(runs);
    let insert = format!(
        "WITH page (id, rule_set_id, snapshot) AS (VALUES {rows})
        INSERT INTO runs (id, app_id, request_id, rule_set_id, created_at, ai_profile_version, account_id,
            subject_ref, scoring_config_version, fingerprint, protocol, priority, snapshot)
        SELECT page.id, app_id, request_id, rule_set_id, created_at, ai_profile_version, account_id,
            subject_ref, scoring_config_version, fingerprint, protocol, 'normal',
            coalesce(snapshot, (SELECT body FROM run_requests WHERE run_id = page.id), '')
        FROM page JOIN old_runs ON old_runs.id = page.id"
    );
    db.execute_raw(statement(db, &insert, values)).await?;
    if db.get_database_backend() == DbBackend::Postgres {
        // PostgreSQL cannot index a table whose foreign keys are still waiting to be checked.
        db.execute_unprepared("SET CONSTRAINTS ALL IMMEDIATE").await?;
    }
    Ok(())
}

/// Returns `($1, $2), ($3, $4)` and so on, with the values to bind.
fn values_list<const N: usize>(rows: impl IntoIterator<Item = [Value; N]>) -> (String, Vec<Value>) {
    let values: Vec<_> = rows.into_iter().flatten().collect();
    let placeholders: Vec<_> = (1..=values.len()).map(|number| format!("${number}")).collect();
    let rows: Vec<_> = placeholders.chunks(N).map(|row| format!("({})", row.join(", "))).collect();
    (rows.join(", "), values)
}

fn statement(db: &SchemaManagerConnection<'_>, sql: &str, values: Vec<Value>) -> Statement {
    Statement::from_sql_and_values(db.get_database_backend(), sql, values)
}
