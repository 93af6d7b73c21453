//! The committed packs, against an independent validator and against the running daemon.

use std::fs;

use kit::{MockAi, Reply, Request};
use reqwest::Method;
use serde_json::{Value, json};

use crate::leadscore;

const API: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts/lead-scoring/v2");
const WEBHOOK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts/lead-scoring-webhook/v1");
const RUNS: &str = "/v1/lead-scoring/runs";
const RUN: &str = "/v1/lead-scoring/runs/{run_id}";
const PREVIEW: &str = "/v1/lead-scoring/preview";

fn read(pack: &str, name: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("{pack}/{name}")).unwrap()).unwrap()
}

fn fixture(name: &str) -> Value {
    read(API, &format!("fixtures/{name}.json"))
}

fn validate(pack: &str, schema: &str, json: &Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    let index = compiler.compile(&format!("{pack}/{schema}"), &mut schemas).unwrap();
    schemas.validate(json, index).map_err(|error| format!("{json}\n{error:#}"))
}

/// Checks that the OpenAPI document has this operation, status and media type, and that the body follows it.
pub fn documented(method: &str, path: &str, status: u16, reply: Reply) -> Value {
    let escape = |step: &str| step.replace('/', "~1").replace('{', "%7B").replace('}', "%7D");
    let (path, media) = (escape(path), escape(reply.header("Content-Type").unwrap()));
    let schema = format!("openapi.json#/paths/{path}/{method}/responses/{status}/content/{media}/schema");
    let body = reply.expect(status).json;
    validate(API, &schema, &body).unwrap();
    body
}

#[test]
fn every_fixture_follows_its_schema() {
    for (pack, at_least) in [(API, 30), (WEBHOOK, 9)] {
        let fixtures = read(pack, "contract.json")["fixtures"].as_object().unwrap().clone();
        assert!(fixtures.len() >= at_least);
        for (name, schema) in fixtures {
            validate(pack, schema.as_str().unwrap(), &read(pack, &name)).unwrap();
        }
    }
}

#[test]
fn replies_of_the_first_release_still_follow_their_schemas() {
    for (schema, reply) in [
        ("RunDetail", include_str!("support_api/released/hybrid.json")),
        ("RunPage", include_str!("support_api/released/page.json")),
        ("Preview", include_str!("support_api/released/preview.json")),
    ] {
        let schema = format!("openapi.json#/components/schemas/{schema}");
        validate(API, &schema, &serde_json::from_str(reply).unwrap()).unwrap();
    }
}

#[test]
fn the_event_schemas_refuse_what_is_never_sent() {
    let notification = (API, "notification.schema.json", fixture("notifications/completed"));
    let event = (WEBHOOK, "event.schema.json", read(WEBHOOK, "fixtures/completed.json"));
    for (pack, schema, valid) in [notification, event] {
        for (field, value) in
            [("status", "running"), ("run_id", "7"), ("reasoning", "…"), ("error_code", "x")]
        {
            let mut changed = valid.clone();
            changed[field] = value.into();
            assert!(validate(pack, schema, &changed).is_err(), "{changed}");
        }
    }
}

#[test]
fn the_request_schema_and_the_parser_agree() {
    let rule = |condition: Value| {
        let mut rule = condition;
        (rule["id"], rule["points"]) = (7.into(), 1.into());
        ("/scoring_config/rules", json!([rule]))
    };
    let age = |operator, value| json!({"field": "lead_profile.age", "operator": operator, "value": value});
    let valid = [
        ("/ai_profile", json!(null)),
        ("/account_id", json!("đ".repeat(255))),
        ("/scoring_config/version", json!(7)),
        ("/scoring_config/rule_weight", json!("1.0")),
        ("/snapshot/conversations", json!(null)),
        ("/snapshot/conversations/0/messages/0/sent_at", json!(1_790_755_200)),
        rule(json!({"any": [{"all": [age("between", json!([1, 2]))]}], "all": null})),
        rule(age("not_exists", json!(null))),
    ];
    let invalid = [
        ("/ai_profile", json!("heavy")),
        ("/callback_url", json!("https://example.com")),
        ("/account_id", json!("đ".repeat(256))),
        ("/account_id", json!("a\0")),
        ("/request_id", json!("7B0C2F0E-5D1A-4C63-9A52-0C8F6F3B9E11")),
        ("/scoring_config/rules/0/points", json!(101)),
        ("/scoring_config/rules/0/field", json!("activity.mood")),
        rule(json!({"all": []})),
        rule(json!({})),
        rule(json!({"all": [age("gt", json!(1))], "operator": "exists"})),
        rule(json!({"all": [age("gt", json!(1))], "any": [age("gt", json!(1))]})),
        ("/scoring_config/rules/0/decay", json!({"field": "activity.channels", "half_life_days": 7})),
        rule(age("in", json!([1, "a"]))),
        rule(age("exists", json!(true))),
    ];
    let samples =
        crate::samples::SAMPLES.iter().map(|sample| (serde_json::from_str(sample.json).unwrap(), true));
    let changed =
        |is_valid| move |(pointer, value)| (Request::rules_only().with(pointer, value).json(), is_valid);
    for (request, is_valid) in samples.chain(valid.map(changed(true))).chain(invalid.map(changed(false))) {
        let by_schema = validate(API, "openapi.json#/components/schemas/ScoringRequest", &request);
        let by_parser = domain::request::ScoringRequest::parse(request.to_string().as_bytes());
        assert_eq!((by_schema.is_ok(), by_parser.is_ok()), (is_valid, is_valid), "{request}\n{by_schema:?}");
    }
}

#[tokio::test]
async fn the_daemon_scores_each_request_fixture_as_its_run_fixture_says() {
    let app = leadscore().aihub().start().await;
    let hybrid = fixture("runs/hybrid")["result"].take();
    app.ai.answer_once(MockAi::completion(json!({"evidence": hybrid["evidence"]})));
    app.ai.answer_once(MockAi::completion(
        json!({"reasoning": hybrid["reasoning"], "score": 85, "confidence_percent": 80}),
    ));

    for (mode, vkey) in [("rules_only", ""), ("hybrid", "a-tenants-own-key"), ("rules_only_fallback", "")] {
        let (client, request) = (app.client().vkey(vkey), fixture(&format!("requests/{mode}")).into());
        let accepted = documented("post", RUNS, 202, client.post(&request).await);
        let run_id = accepted["run_id"].as_str().unwrap();
        let notification = app.receiver().delivery_for(run_id).await.json();
        let mut run = documented("get", RUN, 200, client.get_run(run_id).await);
        documented("post", RUNS, 200, client.post(&request).await);

        validate(API, "notification.schema.json", &notification).unwrap();
        let expected = fixture(&format!("runs/{mode}"))["result"].take();
        run["result"]["ai_usage"] = expected["ai_usage"].clone();
        assert_eq!(run["result"], expected);
    }
    documented("get", RUNS, 200, app.client().get(&format!("{RUNS}?limit=2")).await);
    let preview = app.client().request(Method::POST, PREVIEW).body(fixture("requests/preview").to_string());
    assert_eq!(documented("post", PREVIEW, 200, Reply::to(preview).await), fixture("responses/preview"));
}

#[tokio::test]
async fn live_problems_and_probes_are_as_documented() {
    let app = leadscore().start().await;
    let (client, request) = (app.client(), Request::rules_only());
    let unmapped = app.node.client(&app.create_app("unmapped").await.key);
    let forbidden = kit::App::from(app.json(&["create-app", "--name", "other", "--no-lead-scoring"]).await);
    client.submit(&request).await;

    for (method, path, status, reply, name) in [
        ("get", RUNS, 401, app.node.client("wrong").get(RUNS).await, "unauthorized"),
        ("get", RUNS, 403, app.node.client(&forbidden.key).get(RUNS).await, "forbidden"),
        ("get", RUN, 404, client.get_run("7").await, "run_not_found"),
        (
            "post",
            RUNS,
            422,
            client.post(&fixture("requests/validation_failed").into()).await,
            "validation_failed",
        ),
        ("post", RUNS, 503, unmapped.post(&request).await, "callback_unavailable"),
    ] {
        assert_eq!(documented(method, path, status, reply), fixture(&format!("problems/{name}")));
    }
    documented("post", RUNS, 409, client.post(&request.subject("L-2")).await);
    for probe in ["/healthz", "/readyz"] {
        documented("get", probe, 200, app.node.get(probe).await);
    }
    assert_eq!(app.node.get("/openapi.json").await.expect(200).json, read(API, "openapi.json"));
}

#[tokio::test]
async fn live_terminal_events_and_failed_runs_follow_their_schemas() {
    let builder = leadscore().mapping("protocol", "terminal-event").mapping("key_id", "k1");
    let mut app = builder.mapping("review", json!({"confidence_below": 1})).ai().start().await;
    let mut runs = Vec::new();
    for request in [Request::rules_only(), Request::ai()] {
        runs.push(app.client().score(&request).await["run_id"].as_str().unwrap().to_owned());
    }
    app.ai.hold();
    runs.push(app.client().submit(&Request::ai()).await);
    documented("get", RUN, 200, app.client().get_run(&runs[2]).await);
    app.restart().await;

    for (run_id, status) in runs.iter().zip(["completed", "review_required", "failed"]) {
        let event = app.receiver().delivery_for(run_id).await.json();
        assert_eq!(event["status"], status);
        validate(WEBHOOK, "event.schema.json", &event).unwrap();
        documented("get", RUN, 200, app.client().get_run(run_id).await);
    }
}

#[tokio::test]
async fn production_refuses_every_published_secret() {
    let mut installation = leadscore().set("ENVIRONMENT", "production").migrated().await;
    let app = installation.create_app("caller").await;

    for pack in [API, WEBHOOK] {
        for vector in read(pack, "signature-vectors.json")["vectors"].as_array().unwrap() {
            let mapping = json!({"url": "https://127.0.0.1/hook", "signing_secret": vector["secret"]});
            installation.map_webhook(&app.id, mapping);
            assert!(installation.run(&["serve"]).await.failure().contains("test-only"));
        }
    }
}

#[tokio::test]
async fn check_passes_on_the_committed_packs_and_names_a_changed_or_stray_file() {
    let installation = leadscore().sqlite().install().await;
    let check = async |dir| installation.run(&["generate-contracts", "--check", "--dir", dir]).await;
    check(concat!(env!("CARGO_MANIFEST_DIR"), "/contracts")).await.success();
    assert!(check("contracts").await.failure().contains("missing"));

    for name in ["completed.json", "stray.json"] {
        installation.run(&["generate-contracts"]).await.success();
        let path = installation.folder().join("contracts/lead-scoring-webhook/v1/fixtures").join(name);
        fs::write(&path, "{}").unwrap();

        assert!(check("contracts").await.failure().contains(name));
        assert_eq!(fs::read(path).unwrap(), b"{}");
    }
}
