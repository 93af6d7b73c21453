//! Tests of the kit itself, since a fault here could hide one in the product.

use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::json;

use crate::*;

async fn call(origin: &str) -> reqwest::Result<Reply> {
    Reply::try_to(Client::new(origin, "key").request(Method::POST, "/path").body("hello")).await
}

#[tokio::test]
async fn a_database_shows_what_it_stores() {
    let database = TestDatabase::create().await;
    assert!(database.tables().await.is_empty());

    database
        .execute("CREATE TABLE t (n integer, s text); INSERT INTO t VALUES (7, 'học phí'), (NULL, NULL)")
        .await;

    let rows = database.rows("SELECT * FROM t").await;
    assert_eq!(rows, [json!({"n": 7, "s": "học phí"}), json!({"n": null, "s": null})]);
    assert_eq!(database.count("t WHERE n = 7").await, 1);
    assert!(database.dump().await.contains("học phí"));
}

#[actix_web::test]
async fn a_mock_holds_calls_and_then_answers_by_its_script() {
    let receiver = MockReceiver::start();
    let origin = receiver.origin();
    receiver.hold();

    let (first, ()) = tokio::join!(call(&origin), async {
        assert_eq!(receiver.wait_for_calls(1).await[0].text(), "hello");
        assert_eq!(receiver.open_calls(), 1);
        receiver.answer_once(Answer::status(503).header("Retry-After", "7"));
        receiver.release();
    });

    assert_eq!(first.unwrap().expect(503).header("Retry-After"), Some("7"));
    assert_eq!(call(&origin).await.unwrap().status, 202);
}

#[tokio::test]
async fn a_proxy_can_be_cut_and_restored() {
    let receiver = MockReceiver::start();
    let proxy = Proxy::start([receiver.address()]);
    let origin = format!("http://{}", proxy.address());

    proxy.cut();
    assert!(call(&origin).await.is_err());
    proxy.restore();
    assert_eq!(call(&origin).await.unwrap().status, 202);
}

#[tokio::test]
async fn a_proxy_delays_each_direction() {
    let receiver = MockReceiver::start();
    let proxy = Proxy::start([receiver.address()]);
    proxy.delay(Duration::from_millis(200));

    let started = Instant::now();
    assert_eq!(call(&format!("http://{}", proxy.address())).await.unwrap().status, 202);

    assert!(receiver.calls()[0].at - started >= Duration::from_millis(200));
    assert!(started.elapsed() >= Duration::from_millis(400));
}

#[tokio::test]
async fn a_proxy_hangs_only_the_matching_connection() {
    let receiver = MockReceiver::start();
    let proxy = Proxy::start([receiver.address()]);
    let origin = format!("http://{}", proxy.address());
    proxy.hang_when(|bytes| contains(bytes, "/path"));

    let (hung, ()) = tokio::join!(call(&origin), async {
        eventually("the call hangs", async || proxy.hung_requests() == 1).await;
        Client::new(&origin, "key").get("/other").await.expect(202);
        assert_eq!(receiver.call_count(), 1);
        proxy.restore();
    });

    assert_eq!((hung.unwrap().status, proxy.connections()), (202, 2));
}

#[tokio::test]
#[should_panic(expected = "is promised in 1 s")]
async fn a_broken_promise_fails_without_waiting_for_the_work() {
    within(1, "endless work", std::future::pending::<()>()).await;
}

#[tokio::test]
async fn an_own_server_refuses_writes_stalls_commits_and_becomes_a_standby() {
    require_own_postgres!();
    let mut database = TestDatabase::on_own_postgres().await;
    let server = database.own_server();

    server.refuse_writes(true).await;
    assert!(database.try_execute("CREATE TABLE t ()").await.unwrap_err().contains("read-only"));
    server.refuse_writes(false).await;

    server.stall_commits(true).await;
    tokio::join!(database.execute("CREATE TABLE t ()"), async {
        let waiting = "pg_stat_activity WHERE wait_event = 'SyncRep'";
        eventually("the commit waits", async || database.count(waiting).await == 1).await;
        server.stall_commits(false).await;
    });
    database.restart_as_standby().await;
    assert_eq!(database.tables().await, ["t"]);
    assert_eq!(database.count("pg_is_in_recovery() AS standby WHERE standby").await, 1);
}

#[tokio::test]
async fn a_tls_front_is_trusted_only_with_its_certificate() {
    let receiver = MockReceiver::start();
    let front = TlsFront::start(receiver.address());
    let root = reqwest::Certificate::from_pem(&std::fs::read(front.certificate_file()).unwrap()).unwrap();
    let trusting = reqwest::Client::builder().no_proxy().tls_certs_only([root]).build().unwrap();

    assert!(call(&front.origin()).await.is_err());
    assert_eq!(Reply::to(trusting.get(front.origin())).await.status, 202);
}

#[test]
fn a_signature_holds_for_its_bytes_and_secret_only() {
    // printf '2026-09-30T08:00:05Z.{}' | openssl dgst -sha256 -hmac secret
    let signature = "sha256=736f9e46a35d10dc87bd9f0b09f5381b35e62be0a0d666e51a7110c6f440a9c1";
    let headers = [("x-webhook-timestamp", "2026-09-30T08:00:05Z"), ("x-webhook-signature", signature)];
    let call = Call {
        peer: None,
        method: "POST".into(),
        path: "/".into(),
        headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
        body: b"{}".into(),
        at: Instant::now(),
    };

    assert!(call.is_signed_with("secret"));
    assert!(!call.is_signed_with("another"));
    assert!(!Call { body: b"{ }".into(), ..call }.is_signed_with("secret"));
}
