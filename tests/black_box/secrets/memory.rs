//! The V-Key is sought in the running daemon's memory, after each way that a request can end.

use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, TcpStream},
};

use kit::{Answer, MockAi, Reply, Request, TestApp, TlsFront, fresh_secret};
use reqwest::Method;
use serde_json::Value;
use tokio::task::JoinSet;

use super::{echo_in_an_answer, echo_in_an_error};
use crate::leadscore;

/// Scores with a fresh key, which must be gone once the webhook has come. Gives the result.
async fn score_and_scan(app: &TestApp, request: &Request, when: &str) -> Value {
    let key = fresh_secret();
    let run_id = app.client().vkey(&key).submit(request).await;
    app.receiver().delivery_for(&run_id).await;
    app.node.assert_wiped(&key, when).await;
    app.client().finished(&run_id).await["result"].take()
}

/// The scan finds the key while the call is open, so its finding nothing afterwards means something.
async fn found_then_wiped(app: &TestApp) {
    let key = fresh_secret();
    app.ai.hold();
    let run_id = app.client().vkey(&key).submit(&Request::ai()).await;
    app.ai.wait_for_calls(1).await;
    assert!(!app.node.copies_in_memory(&key).is_empty(), "the scan is blind");

    app.ai.release();
    app.receiver().delivery_for(&run_id).await;

    app.node.assert_wiped(&key, "after success").await;
    assert_eq!(app.client().finished(&run_id).await["result"]["scoring_mode"], "hybrid");
}

/// Sends `text` as it is, hangs up, and gives the reply.
fn exchange(app: &TestApp, text: &str) -> String {
    let mut stream = TcpStream::connect(app.node.address()).unwrap();
    stream.set_read_timeout(Some(kit::WAIT_TIMEOUT)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    let mut reply = Vec::new();
    // A daemon that closes with bytes unread resets the connection.
    let _ = stream.read_to_end(&mut reply);
    String::from_utf8(reply).unwrap()
}

#[tokio::test]
async fn the_key_is_there_during_the_call_and_gone_after_it() {
    found_then_wiped(&leadscore().aihub().start().await).await;
}

#[tokio::test]
async fn the_key_is_gone_after_many_runs_that_waited_for_a_slot() {
    let app = leadscore().aihub().set("AI_CONCURRENCY", 32).start().await;
    let (key, mut posts) = (fresh_secret(), JoinSet::new());
    app.ai.hold();
    for client in vec![app.client().vkey(&key); 48] {
        posts.spawn(async move { client.submit(&Request::ai()).await });
    }
    posts.join_all().await;

    app.ai.release();
    app.receiver().wait_for_calls(48).await;

    app.node.assert_wiped(&key, "after a burst").await;
}

#[tokio::test]
async fn the_key_is_gone_after_calls_over_tls() {
    let mut app = leadscore().aihub().start().await;
    let front = TlsFront::start(app.ai.address());
    app.set("AIHUB_URL", front.origin());
    app.env("SSL_CERT_FILE", front.certificate_file().to_str().unwrap());
    app.restart().await;

    found_then_wiped(&app).await;
    app.ai.answer_with(echo_in_an_error);
    assert_eq!(
        score_and_scan(&app, &Request::ai(), "after an echo").await["ai_error_code"],
        "ai_auth_failed"
    );
}

#[tokio::test]
async fn the_key_is_gone_after_a_timeout() {
    let app = leadscore().aihub().profile_options(&["--timeout", "500ms"]).start().await;
    app.ai.answer(Answer::hang());

    assert_eq!(score_and_scan(&app, &Request::ai(), "after a timeout").await["ai_error_code"], "ai_timeout");
}

#[tokio::test]
async fn the_key_is_gone_after_the_provider_echoes_it() {
    let app = leadscore().aihub().start().await;

    app.ai.answer_with(echo_in_an_error);
    let result = score_and_scan(&app, &Request::ai(), "after an error that echoes it").await;
    assert_eq!(result["ai_error_code"], "ai_auth_failed");

    app.ai.answer_with(echo_in_an_answer);
    let result = score_and_scan(&app, &Request::ai(), "after an answer that echoes it").await;
    assert_eq!(result["reasoning"], "Sent with Bearer [redacted].");
}

#[tokio::test]
async fn a_key_that_no_call_needs_is_gone_at_once() {
    let (app, other) = (leadscore().aihub().start().await, MockAi::start());
    score_and_scan(&app, &Request::rules_only(), "after a rules-only run").await;

    app.activate_ai(&["--provider", "openai-compatible", "--url", &other.url()]).await;
    other.hold();
    let key = fresh_secret();
    app.client().vkey(&key).submit(&Request::ai()).await;
    other.wait_for_calls(1).await;
    app.node.assert_wiped(&key, "while another provider is called").await;
}

#[tokio::test]
async fn the_key_is_gone_after_a_reused_answer() {
    let app = leadscore().aihub().start().await;
    score_and_scan(&app, &Request::ai(), "after the calls").await;

    let reusing = Request::ai().with("/scoring_config/ai_reuse_days", 1);
    assert!(score_and_scan(&app, &reusing, "after a reuse").await["ai_reused_from"].is_string());
}

#[tokio::test]
async fn the_key_is_gone_while_its_calls_are_slowed() {
    let app = leadscore().aihub().start().await;
    app.ai.answer(Answer::status(429).header("Retry-After", "60"));

    let result = score_and_scan(&app, &Request::ai(), "after a 429").await;

    assert_eq!(result["ai_error_code"], "ai_rate_limited");
}

#[tokio::test]
async fn the_key_is_gone_after_a_replay_or_a_refusal() {
    let app = leadscore().aihub().set("AI_CONCURRENCY", 1).start().await;
    let (client, first) = (app.client(), Request::ai());
    app.ai.hold();
    for request in [&first, &Request::ai().account("other")] {
        client.clone().vkey("vk-of-a-live-run").submit(request).await;
    }
    let post = |request: &Request| client.prepare(request.id(), request.body());

    for (status, request) in [
        (200, post(&first)),
        (409, post(&first.clone().profile("name", "changed"))),
        (401, app.node.client("wrong").prepare(first.id(), first.body())),
        (422, post(&Request::ai().with("/ai_profile", "heavy"))),
        (503, post(&Request::ai())),
        (404, client.request(Method::GET, "/nowhere")),
        (200, client.anonymous(Method::GET, "/healthz")),
    ] {
        let key = fresh_secret();
        Reply::to(request.header("X-Tenant-VKey", &key)).await.expect(status);
        app.node.assert_wiped(&key, &format!("after a {status}")).await;
    }
}

#[tokio::test]
async fn the_key_is_gone_after_a_request_that_is_not_good_http() {
    let app = leadscore().aihub().start().await;
    let post = format!("POST /v1/lead-scoring/runs HTTP/1.1\r\nAuthorization: Bearer {}\r\n", app.app().key);

    for (case, rest) in [
        ("no host", "Content-Length: 0\r\n\r\n"),
        ("two lengths", "Host: a\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"),
        ("a line that is no header", "Host: a\r\nnonsense\r\n\r\n"),
        ("two content types", "Host: a\r\nContent-Type: a/b\r\nContent-Type: a/b\r\n\r\n"),
        ("half a head", "Host: a\r\n"),
        ("half a body", "Host: a\r\nContent-Length: 100\r\n\r\n{"),
        ("a body over the limit", "Host: a\r\nContent-Length: 2000000\r\n\r\n{"),
        ("a broken chunk", "Host: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"),
        ("the header twice", "Host: a\r\nX-Tenant-VKey: KEY\r\n\r\n"),
        (
            "a second request behind it",
            "Host: a\r\n\r\nGET /healthz HTTP/1.1\r\nHost: a\r\nX-Tenant-VKey: KEY\r\n\r\n",
        ),
    ] {
        let key = fresh_secret();
        let reply = exchange(&app, &format!("{post}X-Tenant-VKey: {key}\r\n{}", rest.replace("KEY", &key)));
        assert!(reply.is_empty() || reply.starts_with("HTTP/1.1 4"), "{case}: {reply}");
        app.node.assert_wiped(&key, &format!("after {case}")).await;
    }
}

#[tokio::test]
async fn the_key_is_gone_although_its_refused_client_stays_in_a_chunked_body() {
    let (app, key) = (leadscore().start().await, fresh_secret());
    let mut stream = TcpStream::connect(app.node.address()).unwrap();
    let head = format!("POST /v1/lead-scoring/runs HTTP/1.1\r\nHost: a\r\nX-Tenant-VKey: {key}\r\n");

    write!(stream, "{head}Transfer-Encoding: chunked\r\n\r\n1\r\n{{\r\n").unwrap();
    stream.read_exact(&mut [0; 12]).unwrap();

    app.node.assert_wiped(&key, "while the client stays").await;
}

#[tokio::test]
async fn only_a_request_with_a_key_loses_its_connection() {
    let app = leadscore().start().await;
    let mut stream = TcpStream::connect(app.node.address()).unwrap();
    stream.set_read_timeout(Some(kit::WAIT_TIMEOUT)).unwrap();
    let key = fresh_secret();

    let mut replies = Vec::new();
    for (count, header) in [(1, "Accept: */*"), (2, "X-Tenant-VKey: "), (3, &format!("X-Tenant-VKey: {key}"))]
    {
        stream.write_all(format!("GET /healthz HTTP/1.1\r\nHost: a\r\n{header}\r\n\r\n").as_bytes()).unwrap();
        while String::from_utf8_lossy(&replies).matches("\r\n\r\n").count() < count {
            let mut byte = [0];
            stream.read_exact(&mut byte).expect("a connection that is still open");
            replies.extend(byte);
        }
        assert_eq!(kit::contains(&replies, "connection: close"), count == 3);
    }

    app.node.assert_wiped(&key, "after earlier requests on its connection").await;
}

#[tokio::test]
async fn the_daemon_can_write_no_core_dump() {
    let app = leadscore().start().await;

    let limits = fs::read_to_string(format!("/proc/{}/limits", app.node.pid().as_raw_pid())).unwrap();

    let line = limits.lines().find_map(|line| line.strip_prefix("Max core file size")).unwrap();
    assert_eq!(line.split_whitespace().collect::<Vec<_>>(), ["0", "0", "bytes"]);
}

#[tokio::test]
async fn in_production_not_even_its_own_user_can_read_the_daemons_memory() {
    // Root may read any process, so there only the limit above can be checked.
    if rustix::process::geteuid().is_root() {
        return;
    }
    let installation = leadscore().set("ENVIRONMENT", "production").migrated().await;
    let node = installation.serve().await;

    let refusal = fs::File::open(format!("/proc/{}/mem", node.pid().as_raw_pid())).unwrap_err();

    assert_eq!(refusal.kind(), std::io::ErrorKind::PermissionDenied);
}
