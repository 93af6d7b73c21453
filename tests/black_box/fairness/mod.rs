//! How apps and accounts share a node.

mod ai_slots;
mod deliveries;
mod memory;
mod outages;
mod rate_limits;
mod refusals;

use kit::{Client, Reply, Request, TestApp, eventually};

fn bulk(client: Client) -> Client {
    client.header("Leadscore-Priority", "bulk")
}

/// An AI run whose calls can be told by the account's name in them.
fn ai_run_of(account: &str) -> Request {
    Request::ai().account(account).profile("centre", format!("centre-{account}"))
}

/// Posts until a run is refused. Returns the ids of those that were accepted, and the refusal.
async fn fill(client: &Client, request: impl Fn() -> Request) -> (Vec<String>, Reply) {
    let mut runs = Vec::new();
    loop {
        let reply = client.post(&request()).await;
        if reply.status != 202 {
            return (runs, reply.expect_problem(503, "overloaded"));
        }
        runs.push(reply.run_id());
    }
}

/// The run's `ai_error_code`, or else its `scoring_mode`.
async fn outcome(client: &Client, run_id: &str) -> String {
    let result = &client.finished(run_id).await["result"];
    result["ai_error_code"].as_str().or(result["scoring_mode"].as_str()).unwrap().to_owned()
}

async fn score(client: &Client, request: &Request) -> String {
    outcome(client, &client.submit(request).await).await
}

fn retry_after(refusal: &Reply) -> u64 {
    refusal.header("Retry-After").unwrap().parse().unwrap()
}

async fn wait_for_metric(app: &TestApp, series: &str, value: usize) {
    eventually(&format!("{series} is {value}"), async || app.node.metric(series).await == Some(value as f64))
        .await;
}
