//! Checks that several topics share.

use chrono::{DateTime, Utc};
use kit::{Installation, TestApp};
use serde_json::{Value, json};

/// The names of an object's fields, sorted.
pub fn fields(object: &Value) -> Vec<&str> {
    let mut names: Vec<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    names.sort_unstable();
    names
}

/// Reads a time that must be RFC 3339 UTC with microseconds.
#[track_caller]
pub fn time(value: &Value) -> DateTime<Utc> {
    let time: DateTime<Utc> = value.as_str().unwrap().parse().unwrap();
    assert_eq!(*value, time.to_rfc3339_opts(chrono::SecondsFormat::Micros, true));
    time
}

/// The run failed as `worker_interrupted`, and its app is told so.
pub async fn assert_interrupted(app: &TestApp, run: &Value) {
    assert_eq!(run["status"], "failed");
    assert_eq!(run["error"], json!({"error_code": "worker_interrupted", "retryable": true}));
    assert_eq!(run["result"], Value::Null);
    let event = app.receiver().delivery_for(run["run_id"].as_str().unwrap()).await;
    assert_eq!(event.json()["status"], "failed");
}

/// The run got the mock provider's score, and its app is told so.
pub async fn assert_hybrid(app: &TestApp, run: &Value) {
    assert_eq!(run["result"]["final_score"], kit::Request::HYBRID_SCORE, "{run}");
    let event = app.receiver().delivery_for(run["run_id"].as_str().unwrap()).await;
    assert_eq!(event.json()["status"], "completed");
}

/// Oldest first, each as `author action subject`.
pub async fn audit_log(installation: &Installation) -> Vec<String> {
    let sql = "SELECT author || ' ' || action || ' ' || subject AS line FROM audit_log ORDER BY at";
    installation.database.rows(sql).await.iter().map(|row| row["line"].as_str().unwrap().into()).collect()
}

/// Makes the next commit of a run take six seconds on PostgreSQL, which is longer than the daemon waits for it.
pub async fn make_first_admission_slow(app: &TestApp) {
    // A deferred trigger runs during the commit, where no statement timeout applies.
    let slow_first_commit = "CREATE SEQUENCE commits;
        CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN IF nextval('commits') = 1 THEN PERFORM pg_sleep(6); END IF; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON runs INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION slow()";
    app.database.execute(slow_first_commit).await;
}
