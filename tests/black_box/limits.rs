//! Every limit of a request, at its edge and one past it.

use chrono::DateTime;
use kit::{Reply, Request, TestApp};
use serde_json::{Value, json};

use crate::leadscore;

const CONVERSATIONS: &str = "/snapshot/conversations";
const RULES: &str = "/scoring_config/rules";

/// `request(limit)` is scored. `request(limit + 1)` is refused, at or under `pointer`, and stores nothing.
async fn assert_limit(app: &TestApp, limit: usize, pointer: &str, request: impl Fn(usize) -> Request) {
    assert_eq!(app.client().score(&request(limit)).await["status"], "completed");
    let stored = app.database.count("runs").await;

    let reply = app.client().post(&request(limit + 1)).await.expect_problem(422, "validation_failed");

    let error = &reply.json["errors"][0];
    assert!(error["pointer"].as_str().unwrap().starts_with(pointer), "expected {pointer}: {error}");
    assert!(!error["detail"].as_str().unwrap().is_empty());
    assert_eq!(app.database.count("runs").await, stored);
}

fn with(pointer: &str, value: impl Into<Value>) -> Request {
    Request::rules_only().with(pointer, value)
}

/// Two amounts that sum to `total`, for the limits that count "in all".
fn halves(total: usize) -> [usize; 2] {
    [total / 2, total - total / 2]
}

/// Four bytes and two UTF-16 units each, so that only a count of characters gets it right.
fn characters(count: usize) -> String {
    "😀".repeat(count)
}

fn conversation(id: usize, contents: impl IntoIterator<Item = String>) -> Value {
    let message = |(id, content)| json!({"id": id, "sender": "lead", "sent_at": Request::CAPTURED_AT, "content": content});
    json!({"id": id, "messages": contents.into_iter().enumerate().map(message).collect::<Value>()})
}

fn exists() -> Value {
    json!({"field": "lead_profile.phone", "operator": "exists"})
}

fn rules(conditions: impl IntoIterator<Item = Value>) -> Request {
    let rule = |(id, mut rule): (usize, Value)| {
        (rule["id"], rule["points"]) = (id.into(), 1.into());
        rule
    };
    with(RULES, conditions.into_iter().enumerate().map(rule).collect::<Value>())
}

#[tokio::test]
async fn the_length_of_names() {
    let app = leadscore().start().await;

    assert_limit(&app, 255, "/subject_ref", |n| Request::rules_only().subject(&characters(n))).await;
    for (pointer, limit) in [
        ("/account_id", 255),
        ("/scoring_config/version", 255),
        ("/scoring_config/rules/0/id", 255),
        ("/scoring_config/rules/0/description", 99),
    ] {
        assert_limit(&app, limit, pointer, |n| with(pointer, characters(n))).await;
    }
}

#[tokio::test]
async fn the_amount_of_conversation() {
    let app = leadscore().start().await;
    let conversations = |n| (0..n).map(|id| conversation(id, ["hi".into()])).collect::<Value>();
    let messages = |n| halves(n).map(|half| vec!["hi".to_owned(); half]);
    let content = |n| halves(n).map(|half| vec![characters(half)]);
    let two = |[first, second]: [Vec<String>; 2]| json!([conversation(1, first), conversation(2, second)]);

    assert_limit(&app, 10, CONVERSATIONS, |n| with(CONVERSATIONS, conversations(n))).await;
    assert_limit(&app, 50, CONVERSATIONS, |n| with(CONVERSATIONS, two(messages(n)))).await;
    assert_limit(&app, 20_000, CONVERSATIONS, |n| with(CONVERSATIONS, two(content(n)))).await;
}

#[tokio::test]
async fn the_age_of_a_message() {
    let app = leadscore().start().await;
    let pointer = "/snapshot/conversations/0/messages/0/sent_at";
    let captured = DateTime::parse_from_rfc3339(Request::CAPTURED_AT).unwrap().timestamp();

    assert_limit(&app, 90 * 86_400, pointer, |seconds| with(pointer, captured - seconds as i64)).await;
    assert_limit(&app, 5 * 60, pointer, |seconds| with(pointer, captured + seconds as i64)).await;
}

#[tokio::test]
async fn the_size_and_depth_of_a_snapshot() {
    let app = leadscore().start().await;
    let unpadded = Request::rules_only().profile("padding", "").json()["snapshot"].to_string().len();
    let padded = |bytes| Request::rules_only().profile("padding", "x".repeat(bytes - unpadded));
    // `lead_profile` itself is the first level.
    let nested =
        |depth| Request::rules_only().profile("deep", (1..depth).fold(json!(1), |v, _| json!({"a": v})));

    assert_limit(&app, 102_400, "/snapshot", padded).await;
    assert_limit(&app, 16, "/snapshot/lead_profile", nested).await;
}

#[tokio::test]
async fn the_amount_of_rules() {
    let app = leadscore().start().await;
    let all_of = |count| json!({"all": vec![exists(); count]});
    let one_of =
        |count| json!({"field": "lead_profile.n", "operator": "in", "value": (0..count).collect::<Value>()});
    let nested =
        |depth| (0..depth).fold(exists(), |inner, level| json!({["all", "any"][level % 2]: [inner]}));

    assert_limit(&app, 200, RULES, |n| rules(vec![exists(); n])).await;
    assert_limit(&app, 1_000, RULES, |n| rules(halves(n).map(all_of))).await;
    assert_limit(&app, 5_000, RULES, |n| rules(halves(n).map(one_of))).await;
    assert_limit(&app, 4, RULES, |n| rules([nested(n)])).await;
}

#[tokio::test]
async fn points_and_weights() {
    let app = leadscore().start().await;
    let points = "/scoring_config/rules/0/points";
    let half = |millionths: usize| Request::ai().with("/scoring_config/ai_weight", format!("0.{millionths}"));

    assert_limit(&app, 100, points, |n| with(points, n)).await;
    assert_limit(&app, 100, points, |n| with(points, -(n as i64))).await;
    assert_limit(&app, 1, "/scoring_config", |excess| half(500_000 + excess)).await;
    assert_limit(&app, 1, "/scoring_config", |shortfall| half(500_000 - shortfall)).await;
}

#[tokio::test]
async fn the_size_of_the_body() {
    let app = leadscore().start().await;
    let post = async |bytes| {
        let request = Request::rules_only();
        let mut body = request.body().into_bytes();
        body.resize(bytes, b' ');
        Reply::to(app.client().prepare(request.id(), body)).await
    };

    post(1 << 20).await.expect(202);
    post((1 << 20) + 1).await.expect_problem(413, "payload_too_large");

    assert_eq!(app.database.count("runs").await, 1);
}
