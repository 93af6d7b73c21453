//! How a study's leads, and the study itself, come to be deleted.

use kit::TestApp;

use super::*;
use crate::leadscore;

/// Every made-up lead's `subject_ref` starts with this.
const ANY_LEAD: &str = "P-0";

async fn erase(app: &TestApp, scope: Value) {
    app.json(&["set-app-permission", &app.app().id, "--erasure", "true"]).await;
    let is_done = async || {
        post(&app.client(), "/v1/lead-scoring/erasures", &scope).await.expect(200).json["more"] == false
    };
    eventually("the erasure is done", is_done).await;
}

async fn wait_until_stored_nowhere(app: &TestApp, text: &str) {
    eventually("the text is stored nowhere", async || !app.database.dump().await.contains(text)).await;
}

#[tokio::test]
async fn an_ended_study_leaves_no_lead_in_the_database_its_result_its_report_or_the_log() {
    let app = leadscore().start().await;
    let study = Study::of(app.client(), &request(), &past_leads(400)).await;
    assert!(app.database.dump().await.contains(ANY_LEAD));

    let result = study.result().await.to_string();

    wait_until_stored_nowhere(&app, ANY_LEAD).await;
    for text in [result, study.call(Method::GET, "/report").await.expect(200).text, app.node.log()] {
        assert!(!text.contains(ANY_LEAD), "{text}");
    }
}

#[tokio::test]
async fn an_erased_lead_leaves_the_accounts_open_and_running_studies_and_no_other_accounts() {
    let app = leadscore().start().await;
    let open = Study::of(app.client(), &request(), &past_leads(3)).await;
    let of_another = json!({"request_id": kit::uuid(), "account_id": "43"});
    let of_another = Study::of(app.client(), &of_another, &past_leads(3)).await;
    let (running, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;

    erase(&app, json!({"account_id": Request::ACCOUNT, "subject_ref": "P-00001"})).await;

    assert_eq!(app.database.count("study_leads WHERE subject_ref = 'P-00001'").await, 1);
    assert_eq!([&open.get().await.json["lead_count"], &of_another.get().await.json["lead_count"]], [2, 3]);
    child.wait_until_gone().await;
    assert_eq!(running.leads_seen().await, MANY - 1);
}

#[tokio::test]
async fn an_erased_account_has_no_study_left() {
    let app = leadscore().start().await;
    let completed = Study::open(app.client(), &request()).await;
    completed.result().await;
    let of_another = Study::open(app.client(), &json!({"request_id": kit::uuid(), "account_id": "43"})).await;
    let (running, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;

    erase(&app, json!({"account_id": Request::ACCOUNT})).await;

    assert_eq!((app.database.count("studies").await, app.database.count("study_leads").await), (1, 0));
    assert_eq!(
        [completed.get().await.status, running.get().await.status, of_another.get().await.status],
        [404, 404, 200]
    );
    child.wait_until_gone().await;
    wait_until_stored_nowhere(&app, ANY_LEAD).await;
}

#[tokio::test]
async fn deleting_a_running_study_frees_its_worker() {
    let app = leadscore().start().await;
    let (running, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;
    let next = Study::open(app.client(), &request()).await;
    next.start().await;

    running.call(Method::DELETE, "").await.expect(204);

    child.wait_until_gone().await;
    next.result().await;
    wait_until_stored_nowhere(&app, ANY_LEAD).await;
}

#[tokio::test]
async fn a_study_that_is_open_for_a_day_fails_and_its_leads_are_deleted() {
    let app = leadscore().start().await;
    let study = Study::of(app.client(), &request(), &past_leads(3)).await;

    app.database.execute("UPDATE studies SET created_at = '2020-01-01T00:00:00+00:00'").await;

    assert_eq!(study.ended().await["error"], json!({"error_code": "never_started", "retryable": true}));
    wait_until_stored_nowhere(&app, ANY_LEAD).await;
}

#[tokio::test]
async fn a_result_expires_with_retention() {
    let app = leadscore().set("RETENTION", "1s").start().await;
    let (open, started) =
        (Study::open(app.client(), &request()).await, Study::open(app.client(), &request()).await);

    started.start().await;

    eventually("the study expires", async || started.get().await.status == 404).await;
    open.get().await.expect(200);
}
