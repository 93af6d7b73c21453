//! Finds where a trial's record breaks a promise.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{
    callers::Erased,
    cluster::Injury,
    record::{Record, text},
    requests::expected_score,
};

/// How much later than its start a request may be seen to arrive, on a busy machine.
const IN_TRANSIT: Duration = Duration::from_secs(1);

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
    ReturnedAfterErasure,
    SentToProviderAfterErasure,
    AnnouncedAfterErasure,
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
    let ai_calls = group(&record.ai_calls, |call| (call.request_id.as_str(), call.is_score_pass));
    let deliveries = group(&record.deliveries, |delivery| delivery.run_id.as_str());
    let mut stored_requests = HashSet::new();

    let erased = group(&record.erased, |erased| erased.run.run_id.as_str());
    let is_missing = |run_id: &str| !stored.contains_key(run_id) && !erased.contains_key(run_id);
    let lost = record.accepted.iter().filter(|run| is_missing(&run.run_id));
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
    for erased in &record.erased {
        let (request_id, run_id) = (erased.run.request_id.as_str(), erased.run.run_id.as_str());
        let mut calls =
            [false, true].into_iter().filter_map(|pass| ai_calls.get(&(request_id, pass))).flatten();
        let mut sent = deliveries.get(run_id).into_iter().flatten();
        let checks = [
            (Breach::ReturnedAfterErasure, stored_requests.contains(request_id)),
            (Breach::SentToProviderAfterErasure, calls.any(|call| is_after(erased, call.at, record))),
            (Breach::AnnouncedAfterErasure, sent.any(|sent| is_after(erased, sent.at, record))),
        ];
        breaches
            .extend(checks.into_iter().filter_map(|(breach, found)| found.then(|| (breach, run_id.into()))));
    }
    breaches.sort();
    breaches
}

/// Returns true if a request that arrived at this time must have been started after the erasure was answered.
fn is_after(erased: &Erased, arrival: Instant, record: &Record) -> bool {
    let frozen = record.freezes.iter().filter(|freeze| freeze.start <= erased.answered_at + IN_TRANSIT);
    arrival > frozen.map(|freeze| freeze.end).fold(erased.answered_at, Instant::max) + IN_TRANSIT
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
