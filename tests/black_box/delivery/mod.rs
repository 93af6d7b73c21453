//! Webhook delivery, as receivers and operators see it.

mod answers;
mod concurrency;
mod dead_letters;
mod listen;
mod terminal_event;

use kit::{Builder, Client, Request, TestApp};
use serde_json::Value;

fn terminal_events() -> Builder {
    crate::leadscore().mapping("protocol", "terminal-event").mapping("key_id", "k1")
}

/// A field that must be text.
fn text<'a>(json: &'a Value, field: &str) -> &'a str {
    json[field].as_str().unwrap_or_else(|| panic!("no {field} in {json}"))
}

async fn submit_many(client: &Client, count: usize) -> Vec<String> {
    use futures_util::{StreamExt, stream};

    let submit = async |_| client.submit(&Request::rules_only()).await;
    stream::iter(0..count).map(submit).buffered(50).collect().await
}

/// Waits until a run's event is in `state`, and gives it as `show-notification` does.
async fn shown_in_state(app: &TestApp, run_id: &str, state: &str) -> Value {
    app.json(&["show-notification", text(&app.event_in_state(run_id, state).await, "event_id")]).await
}

/// One field of each logged attempt.
fn logged(event: &Value, field: &str) -> Value {
    event["attempt_log"].as_array().unwrap().iter().map(|attempt| attempt[field].clone()).collect()
}

async fn wait_for_events(app: &TestApp, state: &str, count: u64) {
    kit::eventually(&format!("{count} events are {state}"), async || {
        app.database.count_events(state).await == count
    })
    .await;
}
