//! One run for one request, however often and however it is sent.

use std::collections::HashSet;

use futures_util::future::join_all;
use kit::{Reply, Request};
use serde_json::Value;

use crate::leadscore;

fn count(replies: &[Reply], status: u16) -> usize {
    replies.iter().filter(|reply| reply.status == status).count()
}

#[tokio::test]
async fn a_replay_shows_the_run_as_it_is_now_and_schedules_nothing() {
    let app = leadscore().ai().start().await;
    let (client, request) = (app.client(), Request::ai());
    let run_id = app.hold_a_run(&client, &request).await;

    let during = client.post(&request).await.expect(200);
    app.ai.release();
    app.settled().await;
    let after = client.post(&request).await.expect(200);

    assert_eq!((during.run_id(), &during.json["status"]), (run_id.clone(), &"running".into()));
    assert_eq!((after.run_id(), &after.json["status"]), (run_id, &"completed".into()));
    assert_eq!(during.json["created_at"], after.json["created_at"]);
    app.node.stop().await;
    assert_eq!((app.ai.call_count(), app.receiver().call_count()), (2, 1));
}

#[tokio::test]
async fn another_spelling_of_the_request_is_a_replay_also_after_a_restart() {
    let mut app = leadscore().start().await;
    let request = Request::rules_only().with("/scoring_config/version", "7");
    let run_id = app.client().submit(&request).await;
    app.restart().await;

    let respelt = request
        .clone()
        .with("/ai_profile", "medium")
        .with("/scoring_config/version", 7)
        .with("/scoring_config/rule_weight", "1.0")
        .with("/scoring_config/timezone", Value::Null)
        .with("/snapshot/captured_at", "2026-09-30T15:00:00+07:00");
    let body = format!("{:#}", respelt.json()).replace('ễ', "\\u1ec5");

    for key in [request.id().to_uppercase(), format!("\"{}\"", request.id())] {
        let post = app.client().vkey("a-header-takes-no-part").prepare(&key, body.clone());
        assert_eq!(Reply::to(post).await.expect(200).run_id(), run_id);
    }
}

#[tokio::test]
async fn another_body_under_the_same_id_is_a_conflict() {
    let app = leadscore().start().await;
    let request = Request::rules_only().profile("code", 1234567890123456789_u64);
    let run = app.client().score(&request).await;

    for changed in [
        request.clone().profile("code", 1234567890123456788_u64),
        request.clone().profile("note", Value::Null),
        request.clone().subject("L-2"),
        request.clone().with("/scoring_config/rules/0/description", ""),
    ] {
        let reply = app.client().post(&changed).await.expect_problem(409, "idempotency_conflict");
        assert_eq!(reply.json["run_id"], run["run_id"]);
    }
    assert_eq!(app.client().get_run(run["run_id"].as_str().unwrap()).await.json, run);
}

#[tokio::test]
async fn other_accounts_and_apps_may_use_the_same_id() {
    let app = leadscore().apps(2).start().await;
    let request = Request::rules_only();
    let callers = [(0, "acme"), (0, "ACME"), (0, "acme "), (1, "acme")]
        .map(|(number, account)| (app.client_of(number), request.clone().account(account)));

    let run_ids = join_all(callers.iter().map(|(client, request)| client.submit(request))).await;

    assert_eq!(run_ids.iter().collect::<HashSet<_>>().len(), 4);
    for ((client, request), run_id) in callers.iter().zip(run_ids) {
        assert_eq!(client.post(request).await.expect(200).run_id(), run_id);
    }
}

#[tokio::test]
async fn sixty_four_identical_posts_at_once_give_one_202() {
    let app = leadscore().ai().start().await;
    let (client, request) = (app.client(), Request::ai());

    let replies = join_all((0..64).map(|_| client.post(&request))).await;

    assert_eq!((count(&replies, 202), count(&replies, 200)), (1, 63));
    assert_eq!(replies.iter().map(Reply::run_id).collect::<HashSet<_>>().len(), 1);
    app.settled().await;
    assert_eq!((app.ai.call_count(), app.receiver().call_count()), (2, 1));
}

#[tokio::test]
async fn of_two_bodies_racing_for_one_id_one_wins() {
    let app = leadscore().start().await;
    let (client, first) = (app.client(), Request::rules_only());
    let rivals = [first.clone(), first.profile("note", "second")];

    let replies = join_all((0..64).map(|number| client.post(&rivals[number % 2]))).await;

    assert_eq!([202, 200, 409].map(|status| count(&replies, status)), [1, 31, 32]);
    assert_eq!(replies.iter().map(Reply::run_id).collect::<HashSet<_>>().len(), 1);
}

#[tokio::test]
async fn identical_posts_to_two_nodes_give_one_202() {
    kit::require_postgres!();
    let app = leadscore().start().await;
    let peer = app.serve().await;
    let (here, there) = (app.client(), peer.client(&app.app().key));
    let requests: Vec<_> = (0..32).map(|_| Request::rules_only()).collect();

    // In opposite orders, which is how two nodes' batches would deadlock.
    let posts = requests.iter().zip(requests.iter().rev()).flat_map(|(a, b)| [here.post(a), there.post(b)]);
    let replies = join_all(posts).await;

    assert_eq!((count(&replies, 202), count(&replies, 200)), (32, 32));
    assert_eq!(app.database.count("runs").await, 32);
}
