//! The delay between failing `/readyz` and refusing runs, and what a stop leaves to be seen.

use std::os::unix::net::UnixDatagram;

use kit::{Request, Signal, eventually};

use crate::{leadscore, support::assert_hybrid};

#[tokio::test]
async fn during_the_delay_a_node_is_not_ready_and_still_takes_runs() {
    let app = leadscore().ai().set("SHUTDOWN_DELAY", "1h").start().await;

    app.node.signal(Signal::TERM);

    eventually("the probe fails", async || app.node.get("/readyz").await.status == 503).await;
    assert_hybrid(&app, &app.client().score(&Request::ai()).await).await;
    app.node.stop().await;
}

#[tokio::test]
async fn after_the_delay_the_node_stops_by_itself() {
    let app = leadscore().set("SHUTDOWN_DELAY", "300ms").start().await;
    let started = std::time::Instant::now();

    app.node.stop().await;

    assert!(started.elapsed().as_millis() >= 300);
}

#[tokio::test]
async fn a_run_interrupted_at_shutdown_shows_in_the_metric_that_the_alert_reads() {
    let mut app = leadscore().ai().metrics().set("SHUTDOWN_GRACE", "0s").start().await;
    let series = r#"leadscore_recently_failed_runs{code="worker_interrupted"}"#;
    assert!(app.node.metrics().await.contains(&format!("{series} 0\n")));
    app.hold_a_run(&app.client(), &Request::ai()).await;

    app.node.stop().await;
    app.restart().await;

    assert!(app.node.metrics().await.contains(&format!("{series} 1\n")));
    assert!(include_str!("../../../packaging/alerts.yml").contains("(leadscore_recently_failed_runs)"));
}

#[tokio::test]
async fn by_default_a_stop_may_outlast_the_longest_run_under_systemd_and_kubernetes() {
    let mut installation = leadscore().set("SHUTDOWN_DELAY", "1s").migrated().await;
    let socket = installation.folder().join("notify");
    let systemd = UnixDatagram::bind(&socket).unwrap();
    installation.env("NOTIFY_SOCKET", socket.to_str().unwrap());

    installation.serve().await.stop().await;

    let number_after =
        |text: &str, label: &str| -> Option<u64> { text.split_once(label)?.1.lines().next()?.parse().ok() };
    systemd.set_nonblocking(true).unwrap();
    let mut message = [0; 256];
    let asked = std::iter::from_fn(|| {
        let length = systemd.recv(&mut message).ok()?;
        Some(String::from_utf8_lossy(&message[..length]).into_owned())
    })
    .find_map(|message| number_after(&message, "EXTEND_TIMEOUT_USEC="))
    .expect("a longer timeout")
        / 1_000_000;
    // A run waits for up to its timeout and then calls for as long, so no profile may have half of that time.
    let half = format!("{}s", asked / 2);
    let create = ["create-ai-profile", "--provider", "aihub", "--model", "m", "--timeout", &half];
    assert!(installation.run(&create).await.failure().contains("timeout"));
    for (file, label) in [
        (include_str!("../../../packaging/leadscore.service"), "\nTimeoutStopSec="),
        (include_str!("../../../packaging/kubernetes/leadscore.yaml"), "terminationGracePeriodSeconds: "),
    ] {
        assert!(number_after(file, label).unwrap() >= asked, "{label}");
    }
}
