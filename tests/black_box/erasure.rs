//! Retention, and erasure on request.

mod expiry;
mod finality;

use std::time::{Duration, Instant};

use kit::{Answer, Request, TestApp, eventually};
use serde_json::json;

use crate::leadscore;

const TABLES: [&str; 4] = ["runs", "rule_sets", "results", "delivery_attempts"];

async fn rows_left(app: &TestApp) -> Vec<u64> {
    futures_util::future::join_all(TABLES.map(|table| app.database.count(table))).await
}

#[tokio::test]
async fn each_command_erases_its_scope_and_nothing_else() {
    let app = leadscore().apps(2).start().await;
    let id = &app.app().id;
    let lead = |account, subject| Request::rules_only().account(account).subject(subject);
    let mut runs = Vec::new();
    for (caller, request) in
        [(0, lead("a", "1")), (0, lead("a", "2")), (0, lead("b", "1")), (1, lead("a", "1"))]
    {
        runs.push(app.client_of(caller).submit(&request).await);
    }
    app.settled().await;

    let commands: [&[&str]; 3] =
        [&["delete-subject", id, "a", "1"], &["delete-account", id, "a"], &["delete-app", id]];
    for (erased, command) in commands.into_iter().enumerate() {
        assert_eq!(app.json(&[command, &["--yes"]].concat()).await, json!({"deleted_runs": 1}));

        let left = app.database.rows("SELECT id FROM runs ORDER BY created_at").await;
        assert_eq!(
            left.iter().map(|row| &row["id"]).collect::<Vec<_>>(),
            runs[erased + 1..].iter().collect::<Vec<_>>()
        );
        assert_eq!(rows_left(&app).await, [left.len() as u64; 4]);
    }

    app.client().get_run(&runs[2]).await.expect(401);
    let audited =
        app.database.rows("SELECT subject, detail FROM audit_log WHERE action LIKE '%erased'").await;
    assert_eq!(audited, vec![json!({"subject": id, "detail": r#"{"runs":1}"#}); 3]);
}

#[tokio::test]
async fn it_asks_first() {
    let app = leadscore().start().await;
    let run_id = app.client().submit(&Request::rules_only()).await;
    let delete = ["delete-app", &app.app().id];

    for answer in ["", "\n", "no\n"] {
        assert!(app.run_with_input(&delete, answer).await.failure().contains("nothing was erased"));
    }
    app.client().get_run(&run_id).await.expect(200);

    app.run_with_input(&delete, "Yes\r\n").await.success();
    assert_eq!(app.database.count("apps").await, 0);
}

#[tokio::test]
async fn no_text_of_an_erased_lead_can_be_read_in_the_database() {
    let app = leadscore().ai().start().await;
    // Long enough to spill out of its row.
    let notes = "erase-me ".repeat(3000);
    for _ in 0..20 {
        app.client().submit(&Request::ai().subject("erase-me").profile("notes", &*notes)).await;
        app.client().submit(&Request::rules_only().with("/snapshot/conversations", json!([]))).await;
    }
    app.settled().await;
    let texts = ["erase-me", Request::LEAD_TEXT, kit::MockAi::REASONING];
    let found = async || {
        let stored = app.database.dump().await;
        texts.map(|text| stored.contains(text))
    };
    assert_eq!(found().await, [true; 3]);

    app.run(&["delete-subject", &app.app().id, Request::ACCOUNT, "erase-me", "--yes"]).await.success();

    assert_eq!(found().await, [false; 3]);
    assert_eq!(rows_left(&app).await, [20, 1, 20, 20]);
}

#[tokio::test]
async fn an_erased_run_that_was_waiting_reaches_no_provider_and_no_receiver() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 1).start().await;
    let with_provider = app.hold_a_run(&app.client(), &Request::ai().account("other")).await;
    let waiting = app.client().submit(&Request::ai().profile("notes", "erase-me")).await;

    app.run(&["delete-account", &app.app().id, Request::ACCOUNT, "--yes"]).await.success();
    app.ai.release();
    app.receiver().delivery_for(&with_provider).await;
    app.client().get_run(&waiting).await.expect_problem(404, "run_not_found");
    app.node.stop().await;

    assert_eq!(app.ai.calls_where(|call| call.text().contains("erase-me")).len(), 0);
    assert_eq!((app.receiver().call_count(), rows_left(&app).await), (1, vec![1; 4]));
}

#[tokio::test]
async fn a_run_erased_during_its_ai_call_or_its_delivery_leaves_nothing_behind() {
    let app = leadscore().ai().start().await;
    app.receiver().hold();
    app.receiver().answer(Answer::status(500));
    app.receiver().delivery_for(&app.client().submit(&Request::rules_only()).await).await;
    app.hold_a_run(&app.client(), &Request::ai()).await;

    app.run(&["delete-account", &app.app().id, Request::ACCOUNT, "--yes"]).await.success();
    app.ai.release();
    app.receiver().release();
    app.node.stop().await;

    assert_eq!((app.receiver().call_count(), rows_left(&app).await), (1, vec![0; 4]));
}

#[tokio::test]
async fn the_daemon_deletes_expired_runs_by_itself_and_leaves_no_tombstone() {
    let app = leadscore().set("RETENTION", "1s").start().await;
    let request = Request::rules_only();
    let expired = app.client().submit(&request).await;

    eventually("the run is gone", async || rows_left(&app).await == [0; 4]).await;

    assert_ne!(app.client().submit(&request).await, expired);
}

#[tokio::test]
async fn purge_deletes_what_is_past_retention_and_has_ended() {
    let app = leadscore().ai().start().await;
    let old = app.client().submit(&Request::rules_only()).await;
    app.settled().await;
    let live = app.hold_a_run(&app.client(), &Request::ai()).await;
    app.database.execute("UPDATE runs SET created_at = '2020-01-01T00:00:00+00:00'").await;
    let recent = app.client().submit(&Request::rules_only()).await;

    assert_eq!(app.json(&["purge"]).await, json!({"deleted_runs": 1}));

    for (run_id, status) in [(old, 404), (live, 200), (recent, 200)] {
        app.client().get_run(&run_id).await.expect(status);
    }
}

#[tokio::test]
async fn a_reader_of_the_file_holds_up_no_admission_and_the_next_purge_finishes_the_erasure() {
    let app = leadscore().sqlite().start().await;
    app.client().score(&Request::rules_only().profile("notes", "erase-me")).await;
    let backup = app.database.session().await;
    backup.execute("BEGIN; SELECT count(*) FROM runs").await;

    let erasure = start_erasure(&app);
    while erasure.is_running() {
        app.client().submit(&Request::rules_only().account("other")).await;
    }
    assert!(!erasure.exited().await.success() && erasure.log().contains("a reader keeps deleted text"));

    backup.execute("ROLLBACK").await;
    assert_eq!(app.json(&["purge"]).await, json!({"deleted_runs": 0}));
    assert!(!app.database.dump().await.contains("erase-me"));
}

#[tokio::test]
async fn a_large_file_is_rebuilt_only_on_request() {
    let app = leadscore().sqlite().start().await;
    let delete = async |account| {
        app.client().score(&Request::rules_only().account(account)).await;
        let command = app.command(&["delete-account", &app.app().id, account, "--yes"]);
        let erasure = kit::Node::spawn(command);
        assert!(erasure.exited().await.success());
        erasure.log()
    };
    // Stands for a stale copy: text that is in the file and in no row.
    let leave_text = "PRAGMA secure_delete = OFF; CREATE TABLE left_over AS
        SELECT replace(hex(zeroblob(100000)), '00', 'erase-me'); DROP TABLE left_over";

    app.database.execute(leave_text).await;
    assert_eq!(delete("small").await, "Runs deleted: 1\n");
    assert!(!app.database.dump().await.contains("erase-me"));

    app.database.execute("CREATE TABLE ballast AS SELECT zeroblob(33 << 20)").await;
    app.database.execute(leave_text).await;
    assert!(delete("large").await.contains("purge --compact"));
    assert!(app.database.dump().await.contains("erase-me"));

    app.run(&["purge", "--compact"]).await.success();
    assert!(!app.database.dump().await.contains("erase-me"));
}

/// Starts a daemon whose one account has a finished run and `count` older copies of it.
async fn with_copies_of_a_run(count: u64) -> TestApp {
    let app = leadscore().start().await;
    app.client().submit(&Request::rules_only()).await;
    app.settled().await;
    let (new_id, time) = if app.database.is_postgres() {
        ("lpad(to_hex(n), 32, '0')::uuid", "created_at - (1e6 - n) * interval '1 s'")
    } else {
        ("unhex(printf('%032x', n))", "strftime('%FT%T+00:00', created_at, (n - 1000000) || ' seconds')")
    };
    let copies = format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count})"
    );
    let run = "app_id, rule_set_id, account_id, subject_ref, scoring_config_version, fingerprint, protocol, priority, snapshot";
    let result = "app_id, finished_at, status, degraded, result, event_body";
    let copy = format!(
        "{copies} INSERT INTO runs (id, request_id, created_at, {run})
            SELECT {new_id}, {new_id}, {time}, {run} FROM runs CROSS JOIN copies;
        {copies} INSERT INTO results (run_id, event_id, created_at, {result})
            SELECT {new_id}, {new_id}, {time}, {result} FROM results CROSS JOIN copies"
    );
    app.database.execute(&copy).await;
    app
}

fn start_erasure(app: &TestApp) -> kit::Node {
    kit::Node::spawn(app.command(&["delete-account", &app.app().id, Request::ACCOUNT, "--yes"]))
}

#[tokio::test]
async fn runs_are_admitted_while_many_are_erased() {
    let app = with_copies_of_a_run(3000).await;
    let left = async || app.database.count(&format!("runs WHERE account_id = '{}'", Request::ACCOUNT)).await;
    let erasure = start_erasure(&app);
    eventually("the erasure has begun", async || left().await <= 3000).await;

    let mut admitted_meanwhile = 0;
    loop {
        app.client().submit(&Request::rules_only().account("other")).await;
        if left().await == 0 {
            break;
        }
        admitted_meanwhile += 1;
    }

    assert!(admitted_meanwhile >= 3, "only {admitted_meanwhile} POSTs began and ended within the erasure");
    assert!(erasure.exited().await.success());
    assert_eq!(erasure.log(), "Runs deleted: 3001\n");
    assert_eq!(app.database.count("runs").await, admitted_meanwhile + 1);
}

#[tokio::test]
#[ignore = "measures speed, and takes minutes"]
async fn admission_stays_responsive_while_a_million_runs_go() {
    let app = with_copies_of_a_run(1_000_000).await;
    let (erasure, mut times) = (start_erasure(&app), Vec::new());
    while erasure.is_running() {
        let started = Instant::now();
        app.client().submit(&Request::rules_only().account("other")).await;
        times.push(started.elapsed());
    }

    assert!(erasure.exited().await.success());
    let printed = erasure.log();
    // The runs admitted meanwhile can make the file large enough for a line about `purge --compact` before this one.
    assert!(printed.ends_with("Runs deleted: 1000001\n"), "{printed}");
    times.sort_unstable();
    let [median, p99, slowest] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    let total: Duration = times.iter().sum();
    eprintln!(
        "{} POSTs in {total:.0?}: median {median:.1?}, p99 {p99:.1?}, slowest {slowest:.1?}",
        times.len()
    );
    assert!(p99 < Duration::from_millis(250));
}
