//! Finds where a trial's record breaks a promise.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{
    cluster::Injury,
    record::{Record, text},
    requests::expected_score,
};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    Lost,
    NotOneEvent,
    ChangedAfterItsEnd,
    OtherBytesSent,
    DeadTooSoon,
    WrongScore,
    FailedWithoutCause,
    AdmittedTwice,
    ScoredTwice,
    NeverAcknowledged,
}

fn group<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> HashMap<K, Vec<T>> {
    items.into_iter().fold(HashMap::new(), |mut groups, item| {
        groups.entry(key(&item)).or_default().push(item);
        groups
    })
}

/// Returns each breach with the id of its run.
pub fn breaches(record: &Record) -> Vec<(Breach, String)> {
    let stored = group(&record.stored, |row| text(row, "id"));
    let accepted = group(&record.accepted, |run| run.request_id.as_str());
    let ai_calls = group(&record.ai_calls, |(request_id, pass)| (request_id.as_str(), *pass));
    let deliveries = group(&record.deliveries, |delivery| delivery.run_id.as_str());
    let mut stored_requests = HashSet::new();

    let lost = record.accepted.iter().filter(|run| !stored.contains_key(run.run_id.as_str()));
    let mut breaches: Vec<_> = lost.map(|run| (Breach::Lost, run.run_id.clone())).collect();
    for (&run_id, rows) in &stored {
        let (run, sent) = (rows[0], deliveries.get(run_id).map_or(&[][..], Vec::as_slice));
        let [request_id, status, state] = ["request_id", "status", "state"].map(|column| text(run, column));
        let has_event = !run["event_body"].is_null();
        let tells_the_end = |body: &str| body == run["event_body"] && body.contains(status);
        let calls = |pass| ai_calls.get(&(request_id, pass)).map_or(0, Vec::len);
        let answers = accepted.get(request_id).map_or(0, Vec::len);
        let checks = [
            (Breach::NotOneEvent, rows.len() > 1 || !has_event),
            (Breach::ChangedAfterItsEnd, run["changed"] == true || run["changed"] == 1),
            (Breach::OtherBytesSent, has_event && !sent.iter().all(|sent| tells_the_end(&sent.body))),
            (Breach::DeadTooSoon, state == "dead" && run["attempts"] != 5),
            (Breach::WrongScore, status == "completed" && !has_its_score(run)),
            (Breach::FailedWithoutCause, status == "failed" && !was_injured(run, &record.injuries)),
            (Breach::AdmittedTwice, !stored_requests.insert(request_id) || answers > 1),
            (Breach::ScoredTwice, calls(false) > 1 || calls(true) > 1),
            (Breach::NeverAcknowledged, state == "delivered" && !sent.iter().any(|sent| sent.acknowledged)),
        ];
        breaches
            .extend(checks.into_iter().filter_map(|(breach, found)| found.then(|| (breach, run_id.into()))));
    }
    breaches.sort();
    breaches
}

fn has_its_score(run: &Value) -> bool {
    let result: Value = serde_json::from_str(text(run, "result")).unwrap();
    let expected = expected_score(text(run, "request_id"), text(&result, "scoring_mode"));
    expected.is_some_and(|score| result["final_score"] == score)
}

/// Returns true if the run was interrupted, and its own node was injured while it was live.
fn was_injured(run: &Value, injuries: &[Injury]) -> bool {
    let [created_at, finished_at] =
        ["created_at", "finished_at"].map(|column| text(run, column).parse::<DateTime<Utc>>().unwrap());
    let overlaps = |injury: &Injury| injury.during.start <= finished_at && created_at <= injury.during.end;
    run["error_code"] == "worker_interrupted"
        && injuries.iter().any(|injury| run["node_id"] == injury.node_id && overlaps(injury))
}
