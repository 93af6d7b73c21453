//! Who may call, and what they may see.

use kit::{App, Reply, Request};
use reqwest::Method;

use crate::leadscore;

const RUNS: &str = "/v1/lead-scoring/runs";

#[tokio::test]
async fn every_kind_of_bad_key_gets_the_same_401() {
    let app = leadscore().apps(3).start().await;
    let (good, revoked, replaced) = (&app.apps[0].key, &app.apps[1], &app.apps[2]);
    let run_id = app.client().submit(&Request::rules_only()).await;
    app.run(&["revoke-app-key", &revoked.id]).await.success();
    app.run(&["rotate-app-key", &replaced.id]).await.success();
    let without_a_key = Reply::to(app.client().anonymous(Method::POST, RUNS)).await;
    let expected = without_a_key.expect_problem(401, "unauthorized");
    assert!(expected.header("WWW-Authenticate").unwrap().starts_with("Bearer"));

    for authorization in [
        "Bearer".to_owned(),
        good.clone(),
        format!("Basic {good}"),
        format!("Bearer {good}x"),
        format!("Bearer {}", &good[..good.len() - 1]),
        format!("Bearer {}", app.app().id),
        format!("Bearer {}", revoked.key),
        format!("Bearer {}", replaced.key),
    ] {
        for (method, path) in [(Method::POST, RUNS.to_owned()), (Method::GET, format!("{RUNS}/{run_id}"))] {
            let request = app.client().anonymous(method, &path).header("Authorization", &authorization);
            assert_eq!(Reply::to(request).await.expect(401).text, expected.text);
        }
    }
    assert_eq!(app.database.count("runs").await, 1);
}

#[tokio::test]
async fn the_scheme_may_be_in_any_case() {
    let app = leadscore().start().await;

    let request = app.client().anonymous(Method::GET, RUNS);

    Reply::to(request.header("Authorization", format!("bearer {}", app.app().key))).await.expect(200);
}

#[tokio::test]
async fn an_app_without_the_permission_gets_403() {
    let app = leadscore().start().await;
    let run_id = app.client().submit(&Request::rules_only()).await;

    let other = App::from(app.json(&["create-app", "--name", "other", "--no-lead-scoring"]).await);

    let client = app.node.client(&other.key);
    client.post(&Request::rules_only()).await.expect_problem(403, "forbidden");
    client.get_run(&run_id).await.expect_problem(403, "forbidden");
}

#[tokio::test]
async fn a_change_of_permission_holds_from_the_next_request() {
    let app = leadscore().start().await;
    let (id, request) = (&app.app().id, Request::rules_only());
    app.client().submit(&request).await;

    app.run(&["set-app-permission", id, "--lead-scoring", "false"]).await.success();
    app.client().post(&request).await.expect_problem(403, "forbidden");

    app.run(&["set-app-permission", id, "--lead-scoring", "true"]).await.success();
    app.client().post(&request).await.expect(200);
}

#[tokio::test]
async fn another_apps_run_looks_like_one_that_does_not_exist() {
    let app = leadscore().apps(2).start().await;
    let run_id = app.client_of(0).submit(&Request::rules_only()).await;

    let theirs = app.client_of(1).get_run(&run_id).await.expect_problem(404, "run_not_found");

    for id in [&kit::uuid(), "not-a-uuid", "%00", "%FF"] {
        assert_eq!(app.client_of(1).get_run(id).await.expect(404).text, theirs.text, "{id}");
    }
    app.client_of(0).get_run(&run_id).await.expect(200);
}

#[tokio::test]
async fn a_rotated_key_works_at_once_and_keeps_the_apps_runs() {
    let app = leadscore().start().await;
    let request = Request::rules_only();
    let run_id = app.client().submit(&request).await;

    let rotated = App::from(app.json(&["rotate-app-key", &app.app().id]).await);

    app.client().get_run(&run_id).await.expect(401);
    assert_eq!(rotated.id, app.app().id);
    assert_eq!(app.node.client(&rotated.key).post(&request).await.expect(200).run_id(), run_id);
}

#[tokio::test]
async fn a_revoked_key_stops_at_once_and_a_rotation_brings_the_app_back() {
    let app = leadscore().start().await;
    let run_id = app.client().submit(&Request::rules_only()).await;

    app.run(&["revoke-app-key", &app.app().id]).await.success();
    app.client().get_run(&run_id).await.expect(401);

    let rotated = App::from(app.json(&["rotate-app-key", &app.app().id]).await);
    app.node.client(&rotated.key).get_run(&run_id).await.expect(200);
    app.client().get_run(&run_id).await.expect(401);
}

#[tokio::test]
async fn a_prepared_key_works_only_after_its_commit() {
    let app = leadscore().start().await;
    let id = &app.app().id;

    let prepared = App::from(app.json(&["rotate-app-key", id, "--prepare"]).await);
    let (old, new) = (app.client(), app.node.client(&prepared.key));
    old.post(&Request::rules_only()).await.expect(202);
    new.post(&Request::rules_only()).await.expect(401);

    app.run(&["rotate-app-key", id, "--commit"]).await.success();
    old.post(&Request::rules_only()).await.expect(401);
    new.post(&Request::rules_only()).await.expect(202);

    assert!(app.run(&["rotate-app-key", id, "--commit"]).await.failure().contains("--prepare"));
}

#[tokio::test]
async fn a_revoke_also_ends_a_prepared_key() {
    let app = leadscore().start().await;
    let id = &app.app().id;
    let prepared = App::from(app.json(&["rotate-app-key", id, "--prepare"]).await);

    app.run(&["revoke-app-key", id]).await.success();

    app.run(&["rotate-app-key", id, "--commit"]).await.failure();
    app.node.client(&prepared.key).post(&Request::rules_only()).await.expect(401);
}
