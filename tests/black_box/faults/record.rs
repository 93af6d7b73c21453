//! What the callers, the provider and the receiver saw in a trial, and what the database says afterwards.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    ops::Range,
    time::Instant,
};

use serde_json::Value;

use super::{
    callers::{Accepted, Callers, Erased},
    cluster::{Cluster, Delivery, Injury},
    requests::MARK,
};

pub struct Record {
    pub accepted: Vec<Accepted>,
    pub erased: Vec<Erased>,
    pub ai_calls: Vec<AiCall>,
    pub deliveries: Vec<Delivery>,
    pub injuries: Vec<Injury>,
    pub freezes: Vec<Range<Instant>>,
    /// Each run with its result and event, also those whose caller hung up.
    pub stored: Vec<Value>,
}

pub struct AiCall {
    pub request_id: String,
    pub is_score_pass: bool,
    pub at: Instant,
}

/// A column of a stored row. It is empty for null.
pub fn text<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

impl Record {
    /// Waits first, and fails if a run does not end or an event stays pending.
    pub async fn take(cluster: &Cluster, callers: Callers) -> Self {
        let app = &cluster.app;
        app.settled().await;
        let select = "SELECT runs.id, request_id, node_id, runs.created_at, finished_at, status, error_code,
                result, event_body, coalesce(state, 'delivered') AS state, attempts,
                runs.id IN (SELECT run_id FROM changed_results) AS changed
            FROM runs JOIN admissions ON admissions.run_id = runs.id LEFT JOIN results ON results.run_id = runs.id
                LEFT JOIN outbox ON outbox.event_id = results.event_id";
        let traced = |call: &kit::Call| AiCall {
            request_id: call.text().split_once(MARK).unwrap().1[..36].into(),
            is_score_pass: call.is_score_pass(),
            at: call.at,
        };
        Self {
            stored: app.database.rows(select).await,
            accepted: callers.accepted.take(),
            erased: callers.erased.take(),
            ai_calls: app.ai.take_calls().iter().map(traced).collect(),
            deliveries: cluster.deliveries.lock().unwrap().clone(),
            injuries: cluster.injuries.take(),
            freezes: cluster.freezes.take(),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut ends, mut events) = (BTreeMap::<_, u32>::new(), BTreeMap::<_, u32>::new());
        for row in &self.stored {
            *ends.entry(row["error_code"].as_str().unwrap_or("completed")).or_default() += 1;
            *events.entry(text(row, "state")).or_default() += 1;
        }
        let mut acknowledged = HashSet::new();
        let repeats = self
            .deliveries
            .iter()
            .filter(|sent| sent.acknowledged && !acknowledged.insert(&sent.run_id))
            .count();
        let (accepted, erased) = (self.accepted.len(), self.erased.len());
        write!(
            out,
            "{accepted} accepted, {erased} erased, runs {ends:?}, events {events:?}, {repeats} repeated acknowledgements"
        )
    }
}
