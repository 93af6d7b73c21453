//! Viewing a sample lead, and running one.

use kit::{Answer, MockAi};
use serde_json::json;

use super::*;
use crate::leadscore;

#[tokio::test]
async fn every_sample_can_be_read_before_there_is_a_profile() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    let first = admin.get("/admin/fixtures").await.expect(200);

    let rule = "lead_profile.courses in ielts, toeic";
    assert_reads(&first, &["create an AI profile", "Trần Thị Mẫu", "con chị đang học lớp 12", rule]);
    for sample in crate::samples::SAMPLES {
        let path = format!("/admin/fixtures/{}", sample.name);
        assert!(first.text.contains(&path));
        admin.get(&path).await.expect(200);
    }
}

#[tokio::test]
async fn an_inactive_version_is_run_and_explained_and_leaves_no_trace() {
    let app = leadscore().ai().start().await;
    let mut admin = logged_in(&app).await;
    admin.post(HOME, &[("model", "candidate"), ("url", &app.ai.url())]).await.expect(303);
    let evidence = json!({"conversation_id": "c-1", "message_id": "m-5", "quote": "đóng tiền luôn", "signal": "positive"});
    app.ai.answer_once(MockAi::completion(json!({"evidence": [evidence]})));

    let page = admin.run_fixture(&[("version", "2")]).await;

    assert_reads(
        &page,
        &[
            "Rules 89 × 0.6 + AI 80 × 0.4 → 85",
            "v2 · candidate",
            "90%",
            "200 in, 40 out",
            MockAi::REASONING,
            "+25 Matched 25",
            "-40 Not matched 0",
            "The group intent is held at 35",
        ],
    );
    assert!(
        page.text
            .contains(r#"rồi <mark class="positive" title="positive evidence">đóng tiền luôn</mark> nhé."#)
    );
    assert!(app.ai.calls().iter().all(|call| call.json()["model"] == "candidate"));
    assert_eq!((app.database.count("runs").await, app.database.count("results").await), (0, 0));
    assert_eq!(app.receiver().call_count(), 0);
    admin.post(FIXTURE, &[("version", "3")]).await.expect(404);
}

#[tokio::test]
async fn a_fallback_shows_its_code_and_a_hint() {
    let app = leadscore().aihub().start().await;
    let mut admin = logged_in(&app).await;
    app.ai.answer(Answer::status(429));

    let without_key = admin.run_fixture(&[("version", "1"), ("vkey", "")]).await;
    let limited = admin.run_fixture(&[("version", "1"), ("vkey", "vk-1")]).await;

    assert_reads(&without_key, &["ai_vkey_missing", "89 stands"]);
    assert_reads(&limited, &["ai_rate_limited", "Lower AI_PLATFORM_AI_CONCURRENCY"]);
}

#[tokio::test]
async fn markup_in_the_reasoning_stays_text() {
    let app = leadscore().ai().start().await;
    let mut admin = logged_in(&app).await;
    app.ai.answer(MockAi::completion(
        json!({"evidence": [], "reasoning": MARKUP, "score": 1, "confidence_percent": 1}),
    ));

    let page = admin.run_fixture(&[("version", "1")]).await.text;

    assert!(page.contains(ESCAPED) && !page.contains("<script>"), "{page}");
}

#[tokio::test]
async fn a_vkey_goes_to_aihub_and_nowhere_else() {
    let (app, other) = (leadscore().aihub().env("RUST_LOG", "trace").start().await, MockAi::start());
    let (mut admin, key) = (logged_in(&app).await, "vk-typed+into/the=form");
    admin.post(HOME, &[("model", "m"), ("url", &other.url())]).await.expect(303);
    app.ai.answer(MockAi::completion(
        json!({"evidence": [], "reasoning": key, "score": 1, "confidence_percent": 1}),
    ));

    let mut seen = String::new();
    for version in ["1", "2"] {
        seen += &format!("{:?}", admin.run_fixture(&[("version", version), ("vkey", key)]).await);
    }

    assert_eq!(app.ai.calls()[0].header("Authorization"), Some(&*format!("Bearer {key}")));
    assert_eq!(other.calls()[0].header("Authorization"), None);
    assert!(![seen, app.node.log(), app.database.dump().await].concat().contains("vk-typed"));
}

#[tokio::test]
async fn a_browser_is_redirected_to_its_result_so_that_a_reload_sends_no_key() {
    let mut app = leadscore().aihub().start().await;
    let mut admin = logged_in(&app).await;
    let run = admin.fill_in(FIXTURE, FIXTURE, &[("version", "1"), ("vkey", "vk-used-once")]).await;
    let redirect = admin.send(run).await;
    app.restart().await;
    let mut admin = admin.at(&app.node);

    for _reload in 0..2 {
        assert_reads(&admin.follow(redirect.clone()).await, &[MockAi::REASONING]);
    }

    assert_eq!(app.ai.call_count(), 2);
    assert!(!(format!("{redirect:?}") + &app.database.dump().await).contains("vk-used-once"));
    let mut other = Visitor::of(&app.node);
    other.log_in("lan", PASSWORD).await.expect(303);
    assert_reads(&other.follow(redirect).await, &["That result is gone"]);
}

#[tokio::test]
async fn another_sample_keeps_the_chosen_version_without_running_it() {
    let app = leadscore().ai().start().await;
    let mut admin = logged_in(&app).await;
    admin.post(HOME, &[("model", "candidate"), ("url", &app.ai.url())]).await.expect(303);

    let chosen = admin.post("/admin/fixtures/cold-en", &[("version", "2"), ("only_show", "")]).await;

    let page = admin.follow(chosen).await.text;
    assert!(page.contains("selected>v2") && page.contains(&format!("{FIXTURE}?version=2")), "{page}");
    assert_eq!(app.ai.call_count(), 0);
}

#[tokio::test]
async fn a_failure_is_told_with_its_status_and_the_names_of_the_forms_fields() {
    let app = leadscore().ai().start().await;
    let mut admin = logged_in(&app).await;

    for (answer, phrases) in [
        (Answer::status(404), ["no such model or path", "HTTP 404", "Model and Base URL"]),
        (Answer::status(400), ["rejected the request", "HTTP 400", "Output mode"]),
        (Answer::status(307), ["a redirect", "HTTP 307", "Set Base URL"]),
        (Answer::status(503), ["a fault of its own", "HTTP 503", "later"]),
    ] {
        app.ai.answer(answer);
        let page = admin.run_fixture(&[("version", "1")]).await;
        assert_reads(&page, &phrases);
        assert!(!visible_text(&page).contains("--"));
    }
}

#[tokio::test]
async fn the_time_leaves_out_the_wait_for_a_permit() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 1).start().await;
    let mut admin = logged_in(&app).await;
    let wait = std::time::Duration::from_secs(2);
    app.ai.answer_once(MockAi::completion(json!({"evidence": []})).after(wait));
    app.client().submit(&kit::Request::ai()).await;
    app.ai.wait_for_calls(1).await;

    let page = visible_text(&admin.run_fixture(&[("version", "1")]).await);

    let seconds: f64 = page.split_once("Time").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    let calls = app.ai.calls();
    assert!(seconds < calls[1].at.elapsed().as_secs_f64() + 0.01, "{seconds}");
}
