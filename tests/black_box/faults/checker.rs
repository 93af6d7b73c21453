//! Holds what the callers, the provider and the receiver saw against what the database says.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    hash::Hash,
};

use serde_json::Value;

use super::{
    callers::{Callers, MARK},
    cluster::Cluster,
};

#[derive(Clone)]
pub struct Accepted {
    pub request_id: String,
    pub run_id: String,
}

#[derive(Clone)]
pub struct Delivery {
    pub run_id: String,
    pub body: String,
    pub acknowledged: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    Lost,
    NotOneEvent,
    ChangedAfterItsEnd,
    OtherBytesSent,
    DeadTooSoon,
    AdmittedTwice,
    ScoredTwice,
    NeverAcknowledged,
}

pub struct Record {
    pub accepted: Vec<Accepted>,
    /// The request's id, and whether it was the second pass.
    pub ai_calls: Vec<(String, bool)>,
    pub deliveries: Vec<Delivery>,
    /// Each run with its event, also those whose caller hung up.
    stored: Vec<Value>,
}

fn text<'a>(row: &'a Value, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

fn group<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> HashMap<K, Vec<T>> {
    items.into_iter().fold(HashMap::new(), |mut groups, item| {
        groups.entry(key(&item)).or_default().push(item);
        groups
    })
}

impl Record {
    /// Waits first, and fails if a run does not end or an event stays pending.
    pub async fn take(cluster: &Cluster, callers: Callers) -> Self {
        let app = &cluster.app;
        app.settled().await;
        let select = "SELECT runs.id, request_id, status, error_code, state, attempts, body,
                runs.id IN (SELECT id FROM changed_runs) AS changed
            FROM runs LEFT JOIN events ON run_id = runs.id";
        let stored = app.database.rows(select).await;
        let traced =
            |call: &kit::Call| (call.text().split_once(MARK).unwrap().1[..36].into(), call.is_score_pass());
        Self {
            accepted: callers.0.into_inner(),
            ai_calls: app.ai.calls().iter().map(traced).collect(),
            deliveries: cluster.deliveries.lock().unwrap().clone(),
            stored,
        }
    }

    /// Each with the id of its run.
    pub fn breaches(&self) -> Vec<(Breach, String)> {
        let stored = group(&self.stored, |row| text(row, "id"));
        let accepted = group(&self.accepted, |run| run.request_id.as_str());
        let ai_calls = group(&self.ai_calls, |(request_id, pass)| (request_id.as_str(), *pass));
        let deliveries = group(&self.deliveries, |delivery| delivery.run_id.as_str());

        let lost = self.accepted.iter().filter(|run| !stored.contains_key(run.run_id.as_str()));
        let mut breaches: Vec<_> = lost.map(|run| (Breach::Lost, run.run_id.clone())).collect();
        for (&run_id, rows) in &stored {
            let (run, sent) = (rows[0], deliveries.get(run_id).map_or(&[][..], Vec::as_slice));
            let (request_id, state) = (text(run, "request_id"), text(run, "state"));
            let tells_the_end = |body: &str| body == run["body"] && body.contains(text(run, "status"));
            let calls = |pass| ai_calls.get(&(request_id, pass)).map_or(0, Vec::len);
            let checks = [
                (Breach::NotOneEvent, rows.len() > 1 || state.is_empty()),
                (Breach::ChangedAfterItsEnd, run["changed"] == true || run["changed"] == 1),
                (
                    Breach::OtherBytesSent,
                    !state.is_empty() && !sent.iter().all(|sent| tells_the_end(&sent.body)),
                ),
                (Breach::DeadTooSoon, state == "dead" && run["attempts"] != 5),
                (Breach::AdmittedTwice, accepted.get(request_id).is_some_and(|answers| answers.len() > 1)),
                (Breach::ScoredTwice, calls(false) > 1 || calls(true) > 1),
                (
                    Breach::NeverAcknowledged,
                    state == "delivered" && !sent.iter().any(|sent| sent.acknowledged),
                ),
            ];
            breaches.extend(
                checks.into_iter().filter_map(|(breach, found)| found.then(|| (breach, run_id.into()))),
            );
        }
        breaches.sort();
        breaches
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count_by = |name: fn(&Value) -> &str| -> BTreeMap<_, _> {
            group(&self.stored, |row| name(row)).into_iter().map(|(name, rows)| (name, rows.len())).collect()
        };
        let ends = count_by(|row| row["error_code"].as_str().unwrap_or("completed"));
        let acknowledged =
            group(self.deliveries.iter().filter(|sent| sent.acknowledged), |sent| &sent.run_id);
        write!(
            out,
            "{} accepted, runs {ends:?}, events {:?}, {} acknowledged more than once",
            self.accepted.len(),
            count_by(|row| text(row, "state")),
            acknowledged.values().filter(|times| times.len() > 1).count(),
        )
    }
}
