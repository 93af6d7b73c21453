//! Who gets the provider when there are more runs than slots.

use kit::{Answer, MockAi, Reply, Request, TestApp};

use super::{ai_run_of, bulk, fill, outcome, score};
use crate::leadscore;

/// The provider never answers a call about an account whose name starts with `stuck`.
fn hang_stuck_accounts(app: &TestApp) {
    app.ai.answer_with(|call| {
        if call.text().contains("centre-stuck") { Answer::hang() } else { MockAi::sensible(call) }
    });
}

#[tokio::test]
async fn quiet_accounts_are_scored_while_two_floods_hold_all_that_they_may() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 32).start().await;
    hang_stuck_accounts(&app);

    fill(&app.client(), || ai_run_of("stuck-1")).await;
    app.ai.wait_for_calls(28).await;
    fill(&app.client(), || ai_run_of("stuck-2")).await;

    for quiet in 0..16 {
        assert_eq!(score(&app.client(), &ai_run_of(&format!("quiet-{quiet}"))).await, "hybrid");
    }
    assert!(app.ai.most_open_calls() <= 32);
}

#[tokio::test]
async fn an_app_with_many_busy_accounts_leaves_a_slot_to_another_app() {
    let app = leadscore().apps(2).ai().set("AI_CONCURRENCY", 32).start().await;
    hang_stuck_accounts(&app);

    fill(&app.client(), || ai_run_of(&format!("stuck-{}", kit::uuid()))).await;

    assert_eq!(score(&app.client_of(1), &Request::ai()).await, "hybrid");
}

#[tokio::test]
async fn a_bulk_run_yields_to_a_later_normal_run_of_its_own_account() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 2).start().await;
    hang_stuck_accounts(&app);
    let run = |name: &str| Request::ai().profile("centre", format!("centre-{name}"));
    app.hold_a_run(&bulk(app.client()), &run("stuck")).await;
    app.hold_a_run(&bulk(app.client()), &run("running")).await;
    let waiting = bulk(app.client()).submit(&run("bulk")).await;
    app.client().header("Leadscore-Priority", "normal").submit(&run("normal")).await;

    app.ai.release();

    assert_eq!(outcome(&app.client(), &waiting).await, "hybrid");
    let first_call = |name| app.ai.calls().iter().position(|call| call.text().contains(name)).unwrap();
    assert!(first_call("centre-normal") < first_call("centre-bulk"));
}

#[tokio::test]
async fn a_rescore_leaves_a_slot_to_its_own_accounts_normal_runs() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 8).start().await;
    hang_stuck_accounts(&app);

    fill(&bulk(app.client()), || ai_run_of("stuck").account(Request::ACCOUNT)).await;

    assert_eq!(score(&app.client(), &Request::ai()).await, "hybrid");
}

#[tokio::test]
async fn the_priority_is_checked_and_is_no_part_of_the_fingerprint() {
    let app = leadscore().start().await;
    let request = Request::rules_only();
    let with = |value| app.client().header("Leadscore-Priority", value);

    for client in [with("urgent"), with("Bulk"), with(""), with("bulk, normal")] {
        let refusal = client.post(&request).await.expect_problem(422, "validation_failed");
        assert_eq!(refusal.json["errors"][0]["pointer"], "/Leadscore-Priority");
    }

    let both = with("bulk").prepare(request.id(), request.body()).header("Leadscore-Priority", "normal");
    Reply::to(both).await.expect(422);

    let run_id = with("bulk").submit(&request).await;
    for client in [with("normal"), app.client()] {
        assert_eq!(client.post(&request).await.expect(200).run_id(), run_id);
    }
}
