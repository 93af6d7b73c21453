//! The reference consumer: a caller that does all that docs/integration.md asks of one.

use std::{collections::HashMap, sync::Arc, time::Duration};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use domain::request::{MAX_CONTENT_CHARS, MAX_MESSAGE_AGE_DAYS, MAX_MESSAGES};
use kit::{Client, MockServer, Reply, Request};
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};

use super::records::{CallerRecords, Lead, Source};

pub struct Caller {
    pub records: Arc<Mutex<CallerRecords>>,
    crm: Client,
}

impl Caller {
    pub fn new(app_id: &str, crm: &MockServer) -> Self {
        Self {
            records: Arc::new(Mutex::new(CallerRecords::new(app_id))),
            crm: Client::new(&crm.origin(), "crm-key"),
        }
    }

    /// Commits a request, trimmed to the limits, before anything is sent. Gives its id.
    pub fn commit(&self, request: Request) -> String {
        let mut body = request.json();
        trim(&mut body["snapshot"]);
        let mut records = self.records.lock();
        let sequence = records.sources.len();
        records.insert(Source::new(body.into(), sequence))
    }

    /// Sends the stored body under its own UUID until leadscore has it. Gives the last status.
    pub async fn send(&self, leadscore: &Client, request_id: &str) -> u16 {
        let body = self.records.lock().sources[request_id].request.body();
        let reply = kit::eventually("leadscore takes the request", async || {
            let reply = Reply::try_to(leadscore.prepare(request_id, body.clone())).await.ok()?;
            if let Some(seconds) = reply.header("Retry-After") {
                tokio::time::sleep(Duration::from_secs(seconds.parse().unwrap())).await;
            }
            (reply.status < 500).then_some(reply)
        })
        .await;
        assert!(self.records.lock().bind(request_id, &reply.run_id()), "a request has one run");
        reply.status
    }

    /// The background job behind the webhook.
    pub async fn work(&self, leadscore: &Client) {
        let jobs = std::mem::take(&mut self.records.lock().jobs);
        for request_id in jobs {
            self.resolve(leadscore, &request_id).await;
        }
    }

    /// Finds the runs whose webhooks never came.
    pub async fn catch_up(&self, leadscore: &Client) {
        let Some(oldest) = self.records.lock().oldest_unresolved() else { return };
        let since = (oldest - TimeDelta::minutes(1)).to_rfc3339_opts(SecondsFormat::Secs, true);
        let mut cursor = Some(String::new());
        while let Some(position) = cursor {
            let path = format!("/v1/lead-scoring/runs?limit=5&created_after={since}{position}");
            let page = leadscore.get(&path).await.expect(200).json;
            for run in page["runs"].as_array().unwrap().iter().filter(|run| !run["finished_at"].is_null()) {
                self.records.lock().queue(run).expect("a run of ours");
            }
            cursor = page["next_cursor"].as_str().map(|next| format!("&cursor={next}"));
        }
        self.work(leadscore).await;
    }

    async fn resolve(&self, leadscore: &Client, request_id: &str) {
        let source = self.records.lock().sources[request_id].clone();
        if source.resolved {
            return;
        }
        let run = leadscore.get_run(source.run_id.as_ref().unwrap()).await.expect(200).json;
        let identity = json!([run["app_id"], run["request_id"], run["run_id"]]);
        assert_eq!(identity, json!([self.records.lock().app_id, request_id, source.run_id]));
        assert_eq!(Lead::of(&run), source.lead);

        if self.records.lock().still_wants(&source) {
            if run["error"]["retryable"] == true {
                // The same snapshot keeps its place in the lead's order, under a new UUID.
                let again = Source::new(source.request.with("/request_id", kit::uuid()), source.sequence);
                let again = self.records.lock().insert(again);
                self.send(leadscore, &again).await;
            } else if run["result"]["degraded"] == false {
                self.write(&source, &run["result"]["final_score"]).await;
            }
        }
        self.records.lock().sources.get_mut(request_id).unwrap().resolved = true;
    }

    async fn write(&self, source: &Source, score: &Value) {
        let Lead { account, subject } = &source.lead;
        let put = self.crm.request(Method::PUT, &format!("/{account}/{subject}"));
        Reply::to(put.body(score.to_string())).await.expect(204);
        self.records.lock().written.insert(source.lead.clone(), source.sequence);
    }
}

/// Keeps the newest messages that fit, of a snapshot with one conversation.
fn trim(snapshot: &mut Value) {
    let time = |json: &Value| json.as_str().unwrap().parse::<DateTime<Utc>>().unwrap();
    let oldest_allowed = time(&snapshot["captured_at"]) - TimeDelta::days(MAX_MESSAGE_AGE_DAYS);
    let messages = snapshot["conversations"][0]["messages"].as_array_mut().unwrap();
    messages.sort_by_key(|message| std::cmp::Reverse(time(&message["sent_at"])));
    messages.truncate(MAX_MESSAGES);
    let mut characters = 0;
    messages.retain(|message| {
        characters += message["content"].as_str().unwrap_or_default().chars().count();
        characters <= MAX_CONTENT_CHARS && time(&message["sent_at"]) >= oldest_allowed
    });
}

/// Every score that the CRM was sent, by `/account/lead`.
pub fn writes(crm: &MockServer) -> Value {
    let mut writes = HashMap::<_, Vec<_>>::new();
    for call in crm.calls() {
        writes.entry(call.path.clone()).or_default().push(call.json());
    }
    json!(writes)
}
