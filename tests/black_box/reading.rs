//! How rules read chats and CRM values.

use kit::{Reply, Request};
use serde_json::{Value, json};

use crate::{files::Folder, leadscore};

const EXAMPLE: &str = include_str!("../../examples/request.json");

fn example() -> Request {
    EXAMPLE.parse::<Value>().unwrap().into()
}

#[tokio::test]
async fn a_run_reads_by_its_options_and_another_option_is_another_request() {
    let app = leadscore().start().await;
    let request = (example().profile("budget", "12tr5").profile("email", "N/A"))
        .profile("date_entered", "26/09/2026 09:15")
        .with("/scoring_config/locale", "vi")
        .with("/scoring_config/blank_values", json!(["n/a"]))
        .with("/scoring_config/base_score", 10);

    assert_eq!(app.client().score(&request).await["result"]["rule_score"], 85);
    app.client().post(&request).await.expect(200);
    let other = request.with("/scoring_config/locale", "en-GB");
    app.client().post(&other).await.expect_problem(409, "idempotency_conflict");
}

#[tokio::test]
async fn a_bom_is_accepted_and_half_an_emoji_is_pointed_at() {
    let app = leadscore().start().await;
    let (client, request) = (app.client(), example());

    let cut = request.body().replace("Mẫu", r"Mẫu \ud83d");
    let reply = Reply::to(client.prepare(request.id(), cut)).await.expect_problem(422, "validation_failed");
    assert_eq!(reply.json["errors"][0]["pointer"], "/snapshot/lead_profile/name");
    Reply::to(client.prepare(request.id(), format!("\u{feff}{}", request.body()))).await.expect(202);
}

#[tokio::test]
async fn the_example_stays_quiet_once_its_last_message_is_trimmed() {
    let trimmed = example().with("/snapshot/conversations", json!([]));
    for (captured_at, points) in [("2026-12-29T12:00:00Z", -20), ("2026-09-30T08:00:00Z", 0)] {
        let body = trimmed.clone().with("/snapshot/captured_at", captured_at).body();
        let result = Folder::new().run(&["score", "-", "--json"], &body).await.json();
        let rule = &result["breakdown"][11];
        assert_eq!((&rule["rule_id"], &rule["points"]), (&json!("gone-quiet"), &json!(points)));
    }
}
