//! A database that answers reads and refuses writes.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use kit::{Output, Request, TestApp, eventually, require_own_postgres, within};

use crate::{leadscore, support::assert_hybrid};

async fn assert_reported_down(app: &TestApp) {
    let refused = eventually("/readyz fails", async || {
        Some(app.node.get("/readyz").await).filter(|reply| reply.status == 503)
    });
    assert_eq!(within(5, "a failing /readyz", refused).await.json["status"], "database_unavailable");
    assert_eq!(app.node.metric("database_up").await, Some(0.0));
    app.node.get("/healthz").await.expect(200);
}

/// No caller is needed for this: a load balancer sends none to a node that is not ready.
async fn assert_reported_up(app: &TestApp) {
    within(5, "a passing /readyz", app.node.wait_until_ready()).await;
    assert_eq!(app.node.metric("database_up").await, Some(1.0));
}

#[track_caller]
fn assert_doctor_blames_the_database(doctor: &Output) {
    let findings: Vec<serde_json::Value> = serde_json::from_str(&doctor.stdout).unwrap();
    let is_blamed = findings.iter().any(|it| it["status"] == "failed" && it["check"] == "database");
    assert!(is_blamed && doctor.code == Some(1), "{doctor:?}");
}

#[tokio::test]
async fn the_probe_the_metric_and_doctor_report_a_read_only_server() {
    require_own_postgres!();
    let app = leadscore().own_postgres().metrics().start().await;

    app.database.own_server().refuse_writes(true).await;
    assert_reported_down(&app).await;
    assert_doctor_blames_the_database(&app.run(&["doctor", "--json"]).await);

    app.database.own_server().refuse_writes(false).await;
    assert_reported_up(&app).await;
    app.run(&["doctor"]).await.success();
}

#[tokio::test]
async fn a_read_only_server_gets_no_flood_of_connections_and_results_wait() {
    require_own_postgres!();
    let app = leadscore().own_postgres().database_proxy().ai().start().await;
    let client = app.client();
    let run_id = app.hold_a_run(&client, &Request::ai()).await;

    app.database.own_server().refuse_writes(true).await;
    app.ai.release();
    let (started, before) = (Instant::now(), app.proxy().connections());
    while started.elapsed() < Duration::from_secs(5) {
        client.post(&Request::rules_only()).await.expect_problem(503, "storage_unavailable");
        client.get_run(&run_id).await.expect(200);
    }
    let opened = app.proxy().connections() - before;
    app.database.own_server().refuse_writes(false).await;

    assert!(opened <= 21, "{opened} connections were opened, which is more than two pools and a heartbeat");
    assert_hybrid(&app, &client.finished(&run_id).await).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_probe_the_metric_and_doctor_report_a_full_disk() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    let app = leadscore().sqlite().metrics().start().await;
    let usual = getrlimit(Resource::Fsize);
    let limit = |rlimit| _ = prlimit(Some(app.node.pid()), Resource::Fsize, rlimit).unwrap();
    let doctor = app.command(&["doctor", "--json"]);
    let mut limited_doctor = Command::new("sh");
    limited_doctor.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#]).arg(doctor.get_program());
    limited_doctor
        .args(doctor.get_args())
        .envs(doctor.get_envs().filter_map(|(name, value)| Some((name, value?))));

    limit(Rlimit { current: Some(0), ..usual });
    app.client().post(&Request::rules_only()).await.expect_problem(503, "storage_unavailable");
    assert_reported_down(&app).await;
    assert_doctor_blames_the_database(&Output::of(limited_doctor, "").await);

    limit(usual);
    assert_reported_up(&app).await;
}
