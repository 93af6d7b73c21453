//! The way to the provider: the deadline, redirects, proxies and certificates.

use std::time::Duration;

use kit::{Answer, MockAi, Proxy, Request, TlsFront};

use super::{assert_fallback, result_of};
use crate::leadscore;

#[tokio::test]
async fn silence_and_an_endless_trickle_both_meet_the_deadline() {
    let app = leadscore().ai().profile_options(&["--timeout", "500ms"]).start().await;
    for answer in [Answer::hang(), Answer::status(200).endless("\n", Duration::from_millis(20))] {
        let case = format!("{answer:?}");
        app.ai.answer(answer);
        assert_fallback(&result_of(&app, &Request::ai()).await, "ai_timeout", &case);
    }
}

#[tokio::test]
async fn one_deadline_covers_both_calls() {
    let app = leadscore().ai().profile_options(&["--timeout", "1s"]).start().await;
    app.ai.delay(Duration::from_millis(600));

    assert_fallback(&result_of(&app, &Request::ai()).await, "ai_timeout", "each call alone is in time");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let (app, elsewhere) = (leadscore().ai().start().await, MockAi::start());
    for status in [301, 302, 307, 308] {
        app.ai.answer(
            Answer::status(status).header("Location", &format!("{}/chat/completions", elsewhere.url())),
        );
        assert_fallback(&result_of(&app, &Request::ai()).await, "ai_request_rejected", &status.to_string());
    }
    assert_eq!(elsewhere.call_count(), 0);
}

#[tokio::test]
async fn a_broken_connection_is_not_tried_again() {
    let app = leadscore().start().await;
    let link = Proxy::start([app.ai.address()]);
    app.activate_ai(&["--provider", "openai-compatible", "--url", &format!("http://{}", link.address())])
        .await;
    app.ai.hold();
    let run_id = app.client().submit(&Request::ai()).await;
    app.ai.wait_for_calls(1).await;

    link.cut();
    link.restore();

    assert_fallback(&app.client().finished(&run_id).await["result"], "ai_unavailable", "cut");
    assert_eq!(app.ai.call_count(), 1);
}

#[tokio::test]
async fn proxy_variables_of_the_environment_are_ignored() {
    let proxy = MockAi::start();
    let mut builder = leadscore().ai().env("NO_PROXY", "").env("no_proxy", "");
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        builder = builder.env(name, &proxy.origin()).env(&name.to_lowercase(), &proxy.origin());
    }
    let app = builder.start().await;

    assert_eq!(result_of(&app, &Request::ai()).await["scoring_mode"], "hybrid");
    assert_eq!((app.ai.call_count(), proxy.call_count()), (2, 0));
}

#[tokio::test]
async fn a_proxy_that_is_set_on_purpose_is_obeyed() {
    let proxy = MockAi::start();
    let app = leadscore().aihub().set("OUTBOUND_PROXY", proxy.origin()).env("NO_PROXY", "*").start().await;

    let run = app.client().vkey("vk-0123456789").score(&Request::ai()).await;

    assert_eq!(run["result"]["scoring_mode"], "hybrid");
    let target = format!("{}/chat/completions", app.ai.url());
    assert_eq!((app.ai.call_count(), proxy.calls_where(|call| call.path == target).len()), (0, 2));
}

/// Elsewhere the system's verifier does not read `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_private_ca_is_trusted_through_ssl_cert_file_only() {
    let mut app = leadscore().start().await;
    let [front, stranger] = [(); 2].map(|()| TlsFront::start(app.ai.address()));
    app.activate_ai(&["--provider", "openai-compatible", "--url", &front.origin()]).await;

    app.env("SSL_CERT_FILE", stranger.certificate_file().to_str().unwrap());
    app.restart().await;
    assert_fallback(&result_of(&app, &Request::ai()).await, "ai_unavailable", "an unknown issuer");
    assert!(app.node.wait_for_log("the provider could not be reached").await.contains("certificate"));
    assert_eq!(app.ai.call_count(), 0);

    app.env("SSL_CERT_FILE", front.certificate_file().to_str().unwrap());
    app.restart().await;
    assert_eq!(result_of(&app, &Request::ai()).await["scoring_mode"], "hybrid");
}

#[tokio::test]
async fn one_connection_serves_both_calls_of_a_vkey_run_and_no_other_run() {
    let app = leadscore().aihub().start().await;

    for _ in 0..2 {
        app.client().vkey("vk-0123456789").score(&Request::ai()).await;
    }

    let peers: Vec<_> = app.ai.calls().iter().map(|call| call.peer).collect();
    assert!(matches!(peers[..], [a, b, c, d] if a == b && c == d && a != c), "{peers:?}");
}
