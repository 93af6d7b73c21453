//! More work than a node has room for, and clients that dawdle.

use kit::{Request, TestApp, within};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::leadscore;

#[tokio::test]
async fn a_full_node_refuses_at_once_stores_nothing_and_still_answers_replays() {
    let app = leadscore().ai().set("MAX_LIVE_RUNS", 1).start().await;
    let (client, first, refused) = (app.client(), Request::ai(), Request::rules_only());
    let run_id = app.hold_a_run(&client, &first).await;

    client.post(&refused).await.expect_problem(503, "overloaded");

    assert_eq!(client.post(&first).await.expect(200).run_id(), run_id);
    assert_eq!(app.database.count("runs").await, 1);
    app.ai.release();
    assert_eq!(client.finished(&client.insist(&refused).await).await["status"], "completed");
}

#[tokio::test]
async fn large_requests_fill_a_node_sooner_than_small_ones() {
    let app = leadscore().ai().set("MAX_LIVE_BYTES", "1MiB").start().await;
    let (client, large) = (app.client(), || Request::ai().profile("notes", "x".repeat(100_000)));
    app.ai.hold();

    // An eighth of the limit is kept for other accounts.
    for _ in 0..8 {
        client.submit(&large()).await;
    }
    client.post(&large()).await.expect_problem(503, "overloaded");

    client.submit(&Request::ai()).await;
}

/// Sends `bytes` and no more, and gives what the daemon says before it closes the connection.
async fn stall_after(app: &TestApp, bytes: &[u8]) -> String {
    let mut socket = TcpStream::connect(app.node.address()).await.unwrap();
    socket.write_all(bytes).await.unwrap();
    let mut reply = String::new();
    tokio::time::timeout(kit::WAIT_TIMEOUT, socket.read_to_string(&mut reply)).await.unwrap().unwrap();
    reply
}

#[tokio::test]
async fn a_chunked_body_that_never_ends_loses_its_connection_and_a_whole_one_is_read() {
    let app = leadscore().start().await;
    let request = Request::rules_only();
    let post = |key: &str, chunks: &str| {
        format!(
            "POST /v1/lead-scoring/runs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {key}\r\n\
             Idempotency-Key: {}\r\nTransfer-Encoding: chunked\r\n\r\n{chunks}",
            request.id()
        )
    };
    let (key, body) = (&app.app().key, request.body());
    let whole = post(key, &format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len()));
    let (refused, slow) = (post("wrong", "1\r\n{\r\n"), whole + &post(key, "1\r\n{\r\n"));

    let (refused, slow) = tokio::join!(
        within(5, "a refused request", stall_after(&app, refused.as_bytes())),
        within(16, "a slow body", stall_after(&app, slow.as_bytes())),
    );

    assert!(refused.starts_with("HTTP/1.1 401"), "{refused}");
    assert!(slow.starts_with("HTTP/1.1 202") && slow.contains("HTTP/1.1 408"), "{slow}");
}

#[tokio::test]
async fn slow_headers_and_slow_bodies_are_cut_off_and_hold_up_nobody() {
    let app = leadscore().start().await;
    let post = app.client().raw_post(&Request::rules_only());
    let after_a_whole_request = [b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", &post[..40]].concat();

    let (headers, body, second_request, _) = tokio::join!(
        within(5, "slow headers", stall_after(&app, &post[..40])),
        within(16, "a slow body", stall_after(&app, &post[..post.len() - 1])),
        within(5, "a slow second request", stall_after(&app, &after_a_whole_request)),
        async { app.client().score(&Request::rules_only()).await },
    );

    assert!(headers.starts_with("HTTP/1.1 408"), "{headers}");
    assert!(body.starts_with("HTTP/1.1 408") && body.contains("request_timeout"), "{body}");
    assert!(second_request.starts_with("HTTP/1.1 200"), "{second_request}");
    assert_eq!(app.database.count("runs").await, 1);
}
