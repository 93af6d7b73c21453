//! Reading all of an app's runs, each with its request.

use domain::{
    run::RunDetail,
    values::ids::{AccountId, AppId, RunId, SubjectRef},
};
use sea_orm::{ConnectionTrait, FromQueryResult, JoinType, QuerySelect, QueryTrait, RelationTrait};
use serde_json::json;

use super::{Cursor, RunQuery, listing::matching, read::RequestRow, row::RunRow};
use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::{
        rule_set,
        run::{Column, Relation},
    },
};

/// A request may be 1 MiB, so this bounds the memory of an export.
const PAGE_RUNS: u64 = 100;

pub struct ExportedRun {
    pub run_id: RunId,
    /// The request as JSON, which is itself a valid request.
    pub request: String,
    /// An error here is this run's alone.
    pub detail: Result<RunDetail, StoreError>,
}

/// Reads a page at a time, oldest first, and holds no connection between pages.
pub struct Export<'a> {
    store: &'a Store,
    app: AppId,
    query: RunQuery,
    audit_entry: Entry,
    runs: usize,
}

impl<'a> Export<'a> {
    /// Writes the audit entry first, so that an export that is cut short is on record too.
    pub async fn start(
        store: &'a Store,
        author: &Author,
        app: AppId,
        account_id: Option<AccountId>,
        subject_ref: Option<SubjectRef>,
    ) -> Result<Self, StoreError> {
        let query = RunQuery { account_id, subject_ref, include_result: true, ..RunQuery::default() };
        let export = Self {
            store,
            app,
            query,
            audit_entry: Entry::new(store, author, Action::RunsExported, app),
            runs: 0,
        };
        export.audit(None).await?;
        Ok(export)
    }

    /// Returns the next page of runs, which is empty at the end.
    pub async fn next_page(&mut self) -> Result<Vec<ExportedRun>, StoreError> {
        let select = matching(self.app, &self.query)
            .column(Column::Snapshot)
            .column(rule_set::Column::Body)
            .join(JoinType::InnerJoin, Relation::RuleSet.def())
            .limit(PAGE_RUNS)
            .build(self.store.backend());
        let mut page = Vec::new();
        for row in self.store.read(async |db| Ok(db.query_all_raw(select).await?)).await? {
            let (run, request) =
                (RunRow::from_query_result(&row, "")?, RequestRow::from_query_result(&row, "")?);
            self.query.cursor = Some(Cursor { created_at: run.created_at.into(), run_id: RunId(run.id) });
            page.push(ExportedRun {
                run_id: RunId(run.id),
                request: request.into_json(),
                detail: run.detail(),
            });
        }
        self.runs += page.len();
        Ok(page)
    }

    /// Adds the number of runs to the audit entry, and returns it.
    pub async fn finish(self) -> Result<usize, StoreError> {
        self.audit(Some(self.runs)).await.map(|()| self.runs)
    }

    /// The entry names no account and no lead, since it outlives their erasure.
    async fn audit(&self, runs: Option<usize>) -> Result<(), StoreError> {
        let scope = match (&self.query.account_id, &self.query.subject_ref) {
            (_, Some(_)) => "subject",
            (Some(_), None) => "account",
            (None, None) => "app",
        };
        let detail = json!({"scope": scope, "runs": runs});
        self.store
            .transaction(async |transaction| self.audit_entry.write_with(transaction, detail.clone()).await)
            .await
    }
}
