//! The routes: their replies, refusals and limits.

use super::*;
use crate::{contracts::documented, leadscore};

const STUDY: &str = "/v1/lead-scoring/studies/{study_id}";

fn bare_leads(numbers: std::ops::Range<u32>) -> Vec<Value> {
    numbers.map(|number| json!({"subject_ref": number.to_string(), "outcome": "open"})).collect()
}

#[tokio::test]
async fn each_step_of_a_study_is_answered_as_documented() {
    let app = leadscore().start().await;
    let (request, leads) = (request(), past_leads(3));
    let opened = documented("post", STUDIES, 201, post(&app.client(), STUDIES, &request).await);
    let study =
        Study { client: app.client(), path: format!("{STUDIES}/{}", opened["study_id"].as_str().unwrap()) };
    assert_eq!(
        json!([opened["status"], opened["judge_after_hours"], opened["lead_count"]]),
        json!(["open", 24, 0])
    );

    study.upload(&leads[..2]).await.expect(200);
    let uploaded = documented("post", &format!("{STUDY}/leads"), 200, study.upload(&leads[1..]).await);
    assert_eq!(uploaded["lead_count"], 3);
    let too_soon =
        documented("get", &format!("{STUDY}/report"), 409, study.call(Method::GET, "/report").await);
    assert_eq!(too_soon["error_code"], "study_not_completed");

    assert_eq!(documented("post", &format!("{STUDY}/start"), 202, study.start().await)["status"], "pending");
    let too_late = documented("post", &format!("{STUDY}/leads"), 409, study.upload(&leads).await);
    assert_eq!(too_late["error_code"], "study_not_open");
    let ended = study.ended().await;
    assert_eq!(documented("get", STUDY, 200, study.get().await)["result"]["recommendation"], "too_few_leads");
    assert_eq!(study.start().await.json, ended);
    assert_eq!(documented("post", STUDIES, 200, post(&app.client(), STUDIES, &request).await), ended);

    study.call(Method::DELETE, "").await.expect(204);
    documented("get", STUDY, 404, study.get().await);
    study.call(Method::DELETE, "").await.expect_problem(404, "study_not_found");
    assert_ne!(Study::open(app.client(), &request).await.path, study.path);
}

#[tokio::test]
async fn a_request_id_opens_one_study_for_each_app_and_account() {
    let app = leadscore().apps(2).start().await;
    let (client, request) = (app.client(), request());
    let changed = |field: &str, value: Value| {
        let mut changed = request.clone();
        changed[field] = value;
        changed
    };

    let replies = futures_util::future::join_all([(); 6].map(|()| post(&client, STUDIES, &request))).await;

    let study_id = &replies[0].json["study_id"];
    assert!(replies.iter().all(|reply| reply.json["study_id"] == *study_id));
    assert_eq!(replies.iter().filter(|reply| reply.status == 201).count(), 1);
    post(&client, STUDIES, &changed("judge_after_hours", json!(24))).await.expect(200);
    let rules = Request::rules_only().json()["scoring_config"].take();
    for other in [changed("judge_after_hours", json!(48)), changed("scoring_config", rules)] {
        let conflict = post(&client, STUDIES, &other).await.expect_problem(409, "idempotency_conflict");
        assert_eq!(conflict.json["study_id"], *study_id);
    }
    post(&client, STUDIES, &changed("account_id", json!("43"))).await.expect(201);
    post(&app.client_of(1), STUDIES, &request).await.expect(201);
}

#[tokio::test]
async fn only_its_own_app_reaches_a_study() {
    let app = leadscore().apps(2).start().await;
    let study = Study::of(app.client(), &request(), &past_leads(2)).await;
    let before = study.get().await.json;
    let forbidden = kit::App::from(app.json(&["create-app", "--name", "other", "--no-lead-scoring"]).await);

    for (study, status, code) in [
        (study.through(app.client_of(1)), 404, "study_not_found"),
        (Study { client: app.client(), path: format!("{STUDIES}/7") }, 404, "study_not_found"),
        (study.through(app.node.client(&forbidden.key)), 403, "forbidden"),
        (study.through(app.node.client("wrong")), 401, "unauthorized"),
    ] {
        study.upload(&past_leads(3)).await.expect_problem(status, code);
        for (method, suffix) in
            [(Method::GET, ""), (Method::GET, "/report"), (Method::POST, "/start"), (Method::DELETE, "")]
        {
            study.call(method, suffix).await.expect_problem(status, code);
        }
    }
    post(&app.node.client(&forbidden.key), STUDIES, &request()).await.expect_problem(403, "forbidden");
    assert_eq!(study.get().await.json, before);
}

#[tokio::test]
async fn a_faulty_request_is_refused_with_its_places_and_stores_nothing() {
    let app = leadscore().start().await;
    let pointers = |reply: Reply| {
        let errors = reply.expect_problem(422, "validation_failed").json["errors"].take();
        errors.as_array().unwrap().iter().map(|error| error["pointer"].clone()).collect::<Value>()
    };
    let faulty = json!({"request_id": kit::uuid(), "judge_after_hours": -1, "rules": []});
    let refused = post(&app.client(), STUDIES, &faulty).await;
    assert_eq!(pointers(refused), json!(["/rules", "/account_id", "/judge_after_hours"]));

    let (study, mut leads) = (Study::open(app.client(), &request()).await, past_leads(3));
    leads[1]["outcome"] = json!("won");
    leads[2]["snapshot"]["captured_at"] = json!(null);
    assert_eq!(
        pointers(study.upload(&leads).await),
        json!(["/leads/1/outcome", "/leads/2/snapshot/captured_at"])
    );
    study.upload(&bare_leads(0..30_000)).await.expect_problem(413, "payload_too_large");
    assert_eq!(pointers(study.call(Method::GET, "?language=fr").await), json!(["/language"]));
    assert_eq!(study.call(Method::PUT, "").await.expect(405).header("Allow"), Some("GET, DELETE"));

    assert_eq!((app.database.count("studies").await, app.database.count("study_leads").await), (1, 0));
}

#[tokio::test]
async fn an_accounts_unfinished_studies_and_their_bytes_are_limited_and_no_other_account_feels_it() {
    let app = leadscore().set("ACCOUNT_STUDIES", 2).set("ACCOUNT_STUDY_BYTES", "100KB").start().await;
    let (first_request, leads) = (request(), past_leads(80));
    let first = Study::of(app.client(), &first_request, &leads).await;
    let second = Study::open(app.client(), &request()).await;

    let refused = documented("post", STUDIES, 409, post(&app.client(), STUDIES, &request()).await);
    assert_eq!(refused["error_code"], "too_many_studies");
    second.upload(&leads).await.expect_problem(409, "study_full");
    post(&app.client(), STUDIES, &first_request).await.expect(200);
    first.upload(&leads).await.expect(200);
    Study::of(app.client(), &json!({"request_id": kit::uuid(), "account_id": "43"}), &leads).await;

    first.result().await;
    second.upload(&leads).await.expect(200);
    post(&app.client(), STUDIES, &request()).await.expect(201);
}

#[tokio::test]
async fn a_study_takes_50_000_leads_and_no_more() {
    let app = leadscore().start().await;
    let study = Study::open(app.client(), &request()).await;
    app.database.execute("UPDATE studies SET lead_count = 49998").await;

    study.upload(&bare_leads(0..3)).await.expect_problem(409, "study_full");

    for _ in 0..2 {
        assert_eq!(study.upload(&bare_leads(0..2)).await.expect(200).json["lead_count"], 50_000);
    }
}
