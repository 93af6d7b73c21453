//! What a POST is answered, and in which order its checks run.

use futures_util::future::join_all;
use kit::{App, Reply, Request};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use crate::{
    leadscore,
    support::{fields, time},
};

#[tokio::test]
async fn a_202_gives_the_summary_and_where_to_look() {
    let app = leadscore().start().await;
    let request = Request::rules_only().account(" Trung tâm 1 ");

    let reply = app.client().post(&request).await.expect(202);

    let run_id = reply.run_id();
    let expected = json!({
        "run_id": run_id, "app_id": app.app().id, "account_id": " Trung tâm 1 ", "request_id": request.id(),
        "subject_ref": Request::SUBJECT, "status": "pending", "created_at": reply.json["created_at"],
    });
    assert_eq!(reply.json, expected);
    time(&reply.json["created_at"]);
    assert_eq!(reply.header("Location").unwrap(), format!("/v1/lead-scoring/runs/{run_id}"));
    let run = app.client().get(reply.header("Location").unwrap()).await.expect(200).json;
    for field in fields(&expected).into_iter().filter(|&field| field != "status") {
        assert_eq!(run[field], expected[field], "{field}");
    }
}

#[tokio::test]
async fn a_run_is_stored_whole_before_its_202() {
    let app = leadscore().start().await;
    let request = Request::rules_only().profile("note", "nul \0 and 😀").profile("code", u64::MAX);

    app.client().submit(&request).await;
    app.node.kill();

    let rows = app
        .database
        .rows("SELECT snapshot, body FROM runs JOIN rule_sets ON rule_sets.id = rule_set_id")
        .await;
    let stored: Value = serde_json::from_str(rows[0]["snapshot"].as_str().unwrap()).unwrap();
    assert_eq!(stored["lead_profile"], request.json()["snapshot"]["lead_profile"]);
    assert!(stored.to_string().contains(Request::LEAD_TEXT));
    let rule_set: Value = serde_json::from_str(rows[0]["body"].as_str().unwrap()).unwrap();
    assert_eq!(rule_set["rules"][0]["id"], request.json()["scoring_config"]["rules"][0]["id"]);
}

#[tokio::test]
async fn the_first_check_that_fails_answers() {
    let app = leadscore().start().await;
    let forbidden = App::from(app.json(&["create-app", "--name", "forbidden", "--no-lead-scoring"]).await);
    let unmapped = app.create_app("unmapped").await;
    let (huge, valid) = ("x".repeat((1 << 20) + 1), Request::rules_only());

    for (key, body, status, code) in [
        ("wrong", huge.as_str(), 401, "unauthorized"),
        (&forbidden.key, &huge, 403, "forbidden"),
        (&unmapped.key, &huge, 413, "payload_too_large"),
        (&unmapped.key, "x", 422, "validation_failed"),
        (&unmapped.key, &valid.body(), 503, "callback_unavailable"),
    ] {
        Reply::to(app.node.client(key).prepare(valid.id(), body.to_owned()))
            .await
            .expect_problem(status, code);
    }
    assert_eq!(app.database.count("runs").await, 0);
}

#[tokio::test]
async fn without_a_mapping_nothing_new_is_taken_but_replays_work() {
    let mut app = leadscore().start().await;
    let request = Request::rules_only();
    let run_id = app.client().submit(&request).await;
    app.unset("APP_WEBHOOKS");
    app.restart().await;
    let client = app.client();

    client.post(&Request::rules_only()).await.expect_problem(503, "callback_unavailable");

    assert_eq!(client.post(&request).await.expect(200).run_id(), run_id);
    client.post(&request.profile("note", "changed")).await.expect_problem(409, "idempotency_conflict");
    client.get_run(&run_id).await.expect(200);
    assert_eq!(app.database.count("runs").await, 1);
}

#[tokio::test]
async fn a_row_that_the_database_refuses_fails_alone() {
    let app = leadscore().start().await;
    app.database.refuse("INSERT ON runs", "NEW.account_id = 'refused'").await;
    let client = app.client();
    let account = |number| if number == 20 { "refused" } else { "fine" };
    let requests: Vec<_> = (0..40).map(|number| Request::rules_only().account(account(number))).collect();

    let mut replies = join_all(requests.iter().map(|request| client.post(request))).await;

    assert!(replies.remove(20).status >= 500);
    assert!(replies.iter().all(|reply| reply.status == 202));
    app.settled().await;
    assert_eq!(app.database.count("results WHERE status = 'completed'").await, 39);
}

#[tokio::test]
async fn a_client_that_resets_its_connection_strands_no_run() {
    let app = leadscore().start().await;
    let client = app.client();
    let requests: Vec<_> = (0..40).map(|_| Request::rules_only()).collect();

    for (number, request) in (0..).zip(&requests) {
        let mut socket = TcpStream::connect(app.node.address()).await.unwrap();
        socket.set_zero_linger().unwrap();
        socket.write_all(&client.raw_post(request)).await.unwrap();
        // Each reset lands at another point of the request's way.
        std::thread::sleep(std::time::Duration::from_micros(number * 500));
    }

    for request in &requests {
        let run = client.finished(&client.insist(request).await).await;
        assert_eq!(run["status"], "completed");
    }
}

#[tokio::test]
async fn creation_times_strictly_increase() {
    let app = leadscore().start().await;
    let client = app.client();
    let requests: Vec<_> = (0..64).map(|_| Request::rules_only()).collect();

    let together = join_all(requests.iter().map(|request| client.post(request))).await;
    let last = client.post(&Request::rules_only()).await;

    let mut times: Vec<_> = together.iter().map(|reply| time(&reply.json["created_at"])).collect();
    times.sort();
    times.push(time(&last.json["created_at"]));
    assert!(times.is_sorted_by(|a, b| a < b));
}
