//! A V-Key typed into the fixture form is sought in the daemon's memory, after each way that the request can end.

use kit::{Answer, MockAi, fresh_secret};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use super::*;
use crate::leadscore;

#[tokio::test]
async fn the_key_is_there_during_the_call_and_gone_after_it() {
    let app = leadscore().aihub().start().await;
    let (mut admin, key) = (logged_in(&app).await, fresh_secret());
    // The space makes decoding take a copy.
    let fields = [("version", "1"), ("vkey", &*format!(" {key}"))];
    app.ai.hold();

    let (page, ()) = tokio::join!(admin.run_fixture(&fields), async {
        app.ai.wait_for_calls(1).await;
        assert!(!app.node.copies_in_memory(&key).is_empty(), "the scan is blind");
        app.ai.release();
    });

    assert_reads(&page, &[MockAi::REASONING]);
    app.node.assert_wiped(&key, "after success").await;
}

#[tokio::test]
async fn the_key_is_gone_whatever_the_answer() {
    let app = leadscore().aihub().start().await;
    let admin = logged_in(&app).await;
    app.ai.answer(Answer::status(401));
    app.activate_ai(&["--provider", "openai-compatible", "--url", &app.ai.url()]).await;
    let forger = Visitor { csrf_token: "wrong".into(), ..admin.clone() };
    let (stranger, too_long) = (Visitor::of(&app.node), "1".repeat(17_000));
    let scan = async |case: &str, visitor: &Visitor, path: &str, version: &str, status: u16| {
        let key = fresh_secret();
        let fields = [("vkey", &*format!(" {key}")), ("version", version)];
        assert!(!Reply::to(visitor.form(path, &fields)).await.expect(status).text.contains(&key));
        app.node.assert_wiped(&key, case).await;
    };

    scan("after a fallback", &admin, FIXTURE, "1", 303).await;
    scan("after a profile that takes none", &admin, FIXTURE, "2", 303).await;
    scan("after an unknown version", &admin, FIXTURE, "9", 404).await;
    scan("after an unknown sample", &admin, "/admin/fixtures/none", "1", 404).await;
    scan("after an unknown page", &admin, "/admin/nowhere", "1", 404).await;
    scan("after a form over the limit", &admin, FIXTURE, &too_long, 413).await;
    scan("after a refused CSRF token", &forger, FIXTURE, "1", 403).await;
    scan("without a session", &stranger, FIXTURE, "1", 303).await;
    app.database.execute("UPDATE admin_sessions SET expires_at = '2020-01-01T00:00:00+00:00'").await;
    scan("after an expired session", &admin, FIXTURE, "1", 303).await;
}

#[tokio::test]
async fn the_key_is_gone_after_the_browser_hangs_up() {
    let app = leadscore().aihub().start().await;
    let admin = logged_in(&app).await;
    app.ai.hold();

    for (case, missing_bytes) in [("in the middle of the form", 10), ("during the call", 0)] {
        let key = fresh_secret();
        let body = format!("csrf_token={}&version=1&vkey={key}", admin.csrf_token);
        let (cookie, length) = (&admin.cookies["leadscore_session"], body.len() + missing_bytes);
        let head = format!("Host: a\r\nCookie: leadscore_session={cookie}\r\nContent-Length: {length}");
        let mut stream = TcpStream::connect(app.node.address()).await.unwrap();
        stream
            .write_all(format!("POST {FIXTURE} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())
            .await
            .unwrap();
        kit::eventually("the key has arrived", async || !app.node.copies_in_memory(&key).is_empty()).await;
        if missing_bytes == 0 {
            app.ai.wait_for_calls(1).await;
            drop(stream);
            app.ai.release();
            app.ai.wait_for_calls(2).await;
        } else {
            drop(stream);
        }
        app.node.assert_wiped(&key, case).await;
    }
}
