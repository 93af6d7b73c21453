//! A database of a released format, with the answers that the release gave from it.

use kit::{Client, Installation, MockReceiver, Node};
use serde_json::{Value, json};

use crate::leadscore;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    One,
    Two,
}

pub struct Fixture {
    pub installation: Installation,
    pub receiver: MockReceiver,
    /// `apps` and `runs` by name, and the release's answers to `commands` and `gets`.
    pub recorded: Value,
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Fixture {
    /// Loads the database without migrating it.
    pub async fn load(format: Format) -> Self {
        let mut installation = leadscore().set("RETENTION", "36500d").install().await;
        let is_postgres = installation.database.is_postgres();
        let (sql, recorded) = match (format, is_postgres) {
            (Format::One, true) => {
                (include_str!("format1/postgres.sql"), include_str!("format1/postgres.json"))
            }
            (Format::One, false) => (include_str!("format1/sqlite.sql"), include_str!("format1/sqlite.json")),
            (Format::Two, true) => {
                (include_str!("format2/postgres.sql"), include_str!("format2/postgres.json"))
            }
            (Format::Two, false) => (include_str!("format2/sqlite.sql"), include_str!("format2/sqlite.json")),
        };
        if !is_postgres {
            installation.database.execute("PRAGMA journal_mode = WAL").await;
        }
        installation.database.execute(sql).await;

        let (receiver, recorded) = (MockReceiver::start(), serde_json::from_str::<Value>(recorded).unwrap());
        for (name, app) in recorded["apps"].as_object().unwrap() {
            let mut mapping = receiver.mapping();
            if name == "terminal-event" {
                (mapping["protocol"], mapping["key_id"]) = (json!(name), json!("k1"));
            }
            installation.map_webhook(text(&app["app_id"]), mapping);
        }
        Self { installation, receiver, recorded }
    }

    pub async fn migrated(format: Format) -> Self {
        let fixture = Self::load(format).await;
        fixture.installation.migrate().await;
        fixture
    }

    pub fn client(&self, node: &Node, app: &str) -> Client {
        node.client(text(&self.recorded["apps"][app]["app_key"]))
    }

    /// The runs of the apps whose keys still work, by name.
    pub fn runs(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.recorded["runs"].as_object().unwrap().iter().filter(|(_, run)| run["app"] != "revoked")
    }

    /// Adds to a database of format 1 copies of a delivered run, each with its request, event and attempt, spread over 50 accounts.
    pub async fn add_runs(&self, count: u64) {
        let database = &self.installation.database;
        let original = database.id(text(&self.recorded["runs"]["notification/hybrid"]["run_id"]));
        let id = if database.is_postgres() {
            "lpad(to_hex(n), 32, '0')::uuid"
        } else {
            "unhex(printf('%032x', n))"
        };
        let copies = format!(
            "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count})"
        );
        let run = "app_id, node_id, created_at, finished_at, ai_profile_version, scoring_config_version, fingerprint,
            protocol, status, degraded, result";
        let event = "app_id, created_at, attempts, protocol, state, body";
        let attempt = "started_at, redelivery, number, duration_ms, http_status";
        let sql = format!(
            "{copies} INSERT INTO runs (id, request_id, account_id, subject_ref, {run})
                SELECT {id}, {id}, 'copy-' || (n % 50), 'L-' || n, {run} FROM runs, copies WHERE id = {original};
            {copies} INSERT INTO run_requests SELECT {id}, body FROM run_requests, copies WHERE run_id = {original};
            {copies} INSERT INTO events (id, run_id, {event})
                SELECT {id}, {id}, {event} FROM events, copies WHERE run_id = {original};
            {copies} INSERT INTO delivery_attempts (event_id, {attempt})
                SELECT {id}, {attempt} FROM delivery_attempts, copies
                WHERE event_id = (SELECT id FROM events WHERE run_id = {original})"
        );
        database.execute(&sql).await;
    }
}
