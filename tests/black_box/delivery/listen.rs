//! `leadscore listen`, receiving from the real daemon.

use std::process::Command;

use chrono::{TimeDelta, Utc};
use kit::{Client, Node, Output, Reply, Request, SIGNING_SECRET};
use reqwest::Method;
use serde_json::{Value, json};

use super::{logged, shown_in_state, terminal_events, text};
use crate::{BINARY, leadscore};

const NOTIFICATIONS: &str = "/api/v1/internal/lead-scoring/notifications";
const EVENTS: &str = "/api/v1/internal/lead-scoring/events";
const NEW_SECRET: &str = "the-secret-after-the-rotation-0123456789";

fn command(secret: &str, previous_secret: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.args(["listen", "--json", "--address", "127.0.0.1:0"]).args(arguments);
    command.env("LEADSCORE_SIGNING_SECRET", secret).env("LEADSCORE_PREVIOUS_SIGNING_SECRET", previous_secret);
    command
}

struct Listener {
    process: Node,
    origin: String,
}

impl Listener {
    async fn start(command: Command) -> Self {
        let process = Node::spawn(command);
        let line = process.wait_for_log(NOTIFICATIONS).await;
        let origin = line.split_whitespace().last().unwrap().replace(NOTIFICATIONS, "");
        Self { process, origin }
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Stops it, and gives one field of each decision that it printed.
    async fn printed(&self, field: &str) -> Value {
        self.process.stop().await;
        let log = self.process.log();
        assert!(!log.contains(SIGNING_SECRET) && !log.contains(NEW_SECRET));
        log.lines().filter_map(|line| Some(serde_json::from_str::<Value>(line).ok()?[field].take())).collect()
    }
}

#[tokio::test]
async fn a_notification_is_accepted_once_and_a_duplicate_after() {
    let listener = Listener::start(command(SIGNING_SECRET, "", &[])).await;
    let app = leadscore().mapping("url", listener.url(NOTIFICATIONS)).start().await;

    let run_id = app.client().submit(&Request::rules_only()).await;
    let event = app.event_in_state(&run_id, "delivered").await;
    app.run(&["redeliver-notification", text(&event, "event_id")]).await.success();

    assert_eq!(logged(&shown_in_state(&app, &run_id, "delivered").await, "http_status"), json!([202, 200]));
    assert_eq!(listener.printed("run_id").await, json!([run_id, run_id]));
}

#[tokio::test]
async fn terminal_events_are_ordered_and_kept_to_the_listed_tenants() {
    let arguments = ["--key-id", "k1", "--tenant", Request::ACCOUNT];
    let listener = Listener::start(command(SIGNING_SECRET, "", &arguments)).await;
    let app = terminal_events().mapping("url", listener.url(EVENTS)).ai().start().await;

    app.ai.hold();
    let older = app.client().submit(&Request::ai()).await;
    app.event_in_state(&app.client().submit(&Request::rules_only()).await, "delivered").await;
    app.ai.release();
    let older = shown_in_state(&app, &older, "delivered").await;
    let stranger = app.client().submit(&Request::rules_only().account("43")).await;

    assert_eq!(logged(&older, "outcome"), json!(["stale"]));
    assert_eq!(logged(&shown_in_state(&app, &stranger, "dead").await, "http_status"), json!([404]));
    assert_eq!(
        listener.printed("outcome").await,
        json!(["accepted", "stale", "subscriber_tenant_unavailable"])
    );
}

#[tokio::test]
async fn the_previous_key_is_accepted_until_its_end() {
    for (hours_left, state, status) in [(1, "delivered", 200), (-1, "dead", 401)] {
        let end = (Utc::now() + TimeDelta::hours(hours_left)).to_rfc3339();
        let arguments = ["--key-id", "k2", "--previous-key-id", "k1", "--previous-until", &end];
        let listener = Listener::start(command(NEW_SECRET, SIGNING_SECRET, &arguments)).await;
        let app = terminal_events().mapping("url", listener.url(EVENTS)).start().await;

        app.event_in_state(&app.client().submit(&Request::rules_only()).await, state).await;

        assert_eq!(listener.printed("status").await, json!([status]));
    }
}

#[tokio::test]
async fn a_changed_stale_or_oversized_webhook_is_refused_and_the_reason_printed() {
    let listener = Listener::start(command(SIGNING_SECRET, "", &[])).await;
    let app = leadscore().start().await;
    let call = app.receiver().delivery_for(&app.client().submit(&Request::rules_only()).await).await;
    let (body, sent_at) = (call.text(), call.header("X-Webhook-Timestamp").unwrap());

    for (body, timestamp, status) in [
        (body.replace("completed", "failed"), sent_at, 401),
        (body.into(), "2020-01-01T00:00:00Z", 401),
        (format!("{body:8193}"), sent_at, 413),
        (body.into(), sent_at, 202),
    ] {
        let post = Client::new(&listener.origin, "").anonymous(Method::POST, NOTIFICATIONS).body(body);
        let post = post.header("X-Webhook-Signature", call.header("X-Webhook-Signature").unwrap());
        Reply::to(post.header("X-Webhook-Timestamp", timestamp)).await.expect(status);
    }

    let reasons = json!([
        "the signature does not match",
        "the timestamp is more than 300 s from this machine's clock",
        "the body is over 8192 bytes",
        null,
    ]);
    assert_eq!(listener.printed("reason").await, reasons);
}

#[tokio::test]
async fn a_missing_secret_or_an_endless_rotation_stops_the_start() {
    for (command, advice) in [
        (command("", "", &[]), "set LEADSCORE_SIGNING_SECRET"),
        (command(NEW_SECRET, SIGNING_SECRET, &[]), "--previous-until"),
        (command(NEW_SECRET, "", &["--previous-until", "2030-01-01T00:00:00Z"]), "set LEADSCORE_PREVIOUS_"),
    ] {
        let error = Output::of(command, "").await.failure();
        assert!(error.contains(advice), "{error}");
    }
}
