//! The caller's database, and its webhook endpoint. Holding the lock around a method stands for a transaction.

use std::{
    collections::{HashMap, HashSet},
    time::SystemTime,
};

use chrono::{DateTime, Utc};
use domain::verify::{self, Key};
use kit::{Call, Request, SIGNING_SECRET};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lead {
    pub account: String,
    pub subject: String,
}

impl Lead {
    pub fn of(json: &Value) -> Self {
        Self { account: text(json, "account_id").into(), subject: text(json, "subject_ref").into() }
    }
}

/// A request as it was committed.
#[derive(Clone)]
pub struct Source {
    pub request: Request,
    pub lead: Lead,
    /// Orders a lead's results. A run's `created_at` would not: a retried POST is admitted late.
    pub sequence: usize,
    pub committed_at: DateTime<Utc>,
    pub run_id: Option<String>,
    pub resolved: bool,
}

impl Source {
    pub fn new(request: Request, sequence: usize) -> Self {
        let lead = Lead::of(&request.json());
        Self { request, lead, sequence, committed_at: Utc::now(), run_id: None, resolved: false }
    }
}

#[derive(Default)]
pub struct CallerRecords {
    pub app_id: String,
    /// By request id.
    pub sources: HashMap<String, Source>,
    /// The ids of requests whose runs have ended.
    pub jobs: Vec<String>,
    /// The sequence of the score that the CRM holds.
    pub written: HashMap<Lead, usize>,
    pub disabled_accounts: HashSet<String>,
    pub is_down: bool,
    events: HashMap<String, Vec<u8>>,
}

impl CallerRecords {
    pub fn new(app_id: &str) -> Self {
        Self { app_id: app_id.into(), ..Self::default() }
    }

    pub fn insert(&mut self, source: Source) -> String {
        let request_id = source.request.id().to_owned();
        self.sources.insert(request_id.clone(), source);
        request_id
    }

    /// The 202 or the webhook binds the run, whichever comes first. The other must agree.
    pub fn bind(&mut self, request_id: &str, run_id: &str) -> bool {
        self.sources.get_mut(request_id).unwrap().run_id.get_or_insert_with(|| run_id.into()) == run_id
    }

    /// Answers a webhook with a status.
    pub fn receive(&mut self, call: &Call) -> u16 {
        if self.is_down {
            return 502;
        }
        let keys = [Key::new(SIGNING_SECRET).unwrap()];
        if verify::notification(&keys, |name| call.header(name), &call.body, SystemTime::now()).is_err() {
            return 401;
        }
        let event = call.json();
        if let Some(stored) = self.events.get(text(&event, "event_id")) {
            return if *stored == call.body { 200 } else { 409 };
        }
        if let Err(status) = self.queue(&event) {
            return status;
        }
        self.events.insert(text(&event, "event_id").into(), call.body.clone());
        202
    }

    /// Takes note that a run has ended, from a notification or a listed run.
    pub fn queue(&mut self, run: &Value) -> Result<(), u16> {
        let request_id = text(run, "request_id");
        let source = self.sources.get(request_id).filter(|_| run["app_id"] == self.app_id).ok_or(404_u16)?;
        if run["account_id"] != source.lead.account || !self.bind(request_id, text(run, "run_id")) {
            return Err(409);
        }
        self.jobs.push(request_id.into());
        Ok(())
    }

    pub fn still_wants(&self, source: &Source) -> bool {
        let is_newest = self.written.get(&source.lead).is_none_or(|&written| written < source.sequence);
        is_newest && !self.disabled_accounts.contains(&source.lead.account)
    }

    pub fn oldest_unresolved(&self) -> Option<DateTime<Utc>> {
        self.sources.values().filter(|source| !source.resolved).map(|source| source.committed_at).min()
    }
}

fn text<'a>(json: &'a Value, field: &str) -> &'a str {
    json[field].as_str().unwrap()
}
