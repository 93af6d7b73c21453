//! The pages for AI profiles and for apps.

use kit::{Answer, Request};
use serde_json::json;

use super::*;
use crate::leadscore;

async fn active_version(app: &TestApp) -> Option<u64> {
    app.list(&["list-ai-profiles"]).await.iter().find(|it| it["active"] == true)?["version"].as_u64()
}

#[tokio::test]
async fn versions_are_created_activated_rolled_back_and_deactivated() {
    let app = leadscore().start().await;
    let (mut admin, url) = (logged_in(&app).await, app.ai.url());
    assert_reads(&admin.get(HOME).await, &["No AI profile yet"]);

    admin.post(HOME, &[("model", "first"), ("url", &url)]).await.expect(303);
    assert_eq!(active_version(&app).await, None);
    admin.post(HOME, &[("provider", "aihub"), ("model", "second"), ("activate", "on")]).await.expect(303);
    assert_eq!(active_version(&app).await, Some(2));
    assert_reads(&admin.get(HOME).await, &["v2 second Active", "Try Copy Activate"]);

    admin.post("/admin/ai-profiles/1/activate", &[]).await.expect(303);
    admin.post("/admin/ai-profiles/3/activate", &[]).await.expect(404);
    assert_eq!(app.client().score(&Request::ai()).await["result"]["scoring_mode"], "hybrid");
    assert_eq!(app.ai.calls()[0].json()["model"], "first");

    admin.post("/admin/ai-profiles/2/deactivate", &[]).await.expect(409);
    assert_eq!(active_version(&app).await, Some(1));
    admin.post("/admin/ai-profiles/1/deactivate", &[]).await.expect(303);
    assert_eq!(active_version(&app).await, None);
    assert_reads(
        &admin.get(HOME).await,
        &[
            "No version is active",
            "Deactivated v1 by admin:lan",
            "Activated v2 by admin:lan",
            "Created v1 by admin:lan",
        ],
    );
}

#[tokio::test]
async fn every_field_is_saved_and_prefills_the_next_version() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let typed = [
        ("model", "mô-hình"),
        ("url", "https://ai.example/v1"),
        ("timeout", "1m 30s"),
        ("token_limit", "900"),
        ("temperature", "0.25"),
        ("calls_per_minute", "60"),
    ];
    let chosen =
        [("token_limit_field", "max_tokens"), ("output_mode", "json_object"), ("reasoning_effort", "none")];

    admin.post(HOME, &[&typed[..], &chosen, &[("mask_contacts", "on")]].concat()).await.expect(303);

    let page = admin.get("/admin/ai-profiles/new?from=1").await.expect(200).text;
    for (name, value) in typed {
        assert!(page.contains(&format!(r#""{name}-note" value="{value}""#)), "{name}: {page}");
    }
    assert!(page.contains(r#"name="mask_contacts" checked"#));
    for (_, value) in chosen {
        assert!(page.contains(&format!("<option selected>{value}<")), "{value}: {page}");
    }
}

#[tokio::test]
async fn each_fault_is_shown_beside_its_field_and_a_pasted_key_is_not_sent_back() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    for url in ["https://user:sk-pasted@ai.example/v1", "https://ai.example/v1?key=sk-pasted", "sk-pasted"] {
        let faults =
            [("model", " "), ("url", url), ("timeout", "60"), ("token_limit", "0"), ("temperature", "0,2")];
        let page = admin.post(HOME, &faults).await.expect(422).text;
        for (name, _) in faults {
            assert!(
                page.contains(&format!(r#"<p class="error" id="{name}-note">expected"#)),
                "{name}: {page}"
            );
        }
        assert!(page.contains(r#"value="0,2""#) && !page.contains("sk-pasted"));
    }
    admin.post(HOME, &[("provider", "aihub"), ("model", "m"), ("output_mode", "xml")]).await.expect(422);
    assert_eq!(app.database.count("ai_profiles").await, 0);
}

#[tokio::test]
async fn a_profile_shows_whether_its_url_has_a_key_and_never_the_key() {
    let app =
        leadscore().set("PROVIDER_KEYS", json!({"https://keyed.example/v1": "sk-server"})).start().await;
    let mut admin = logged_in(&app).await;
    for url in ["https://keyed.example/v1", "https://open.example/v1"] {
        admin.post(HOME, &[("model", "m"), ("url", url)]).await.expect(303);
    }
    admin.post(HOME, &[("provider", "aihub"), ("model", "m")]).await.expect(303);

    let page = admin.get(HOME).await;

    assert_reads(
        &page,
        &["keyed.example/v1 Server key configured", "open.example/v1 No server key", "AIHUB_URL is not set"],
    );
    assert!(!page.text.contains("sk-server"));
}

#[tokio::test]
async fn apps_are_listed_with_their_state_and_without_keys_or_customers() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let other = app.json(&["create-app", "--name", "Trung tâm", "--no-lead-scoring"]).await;
    app.run(&["set-app-permission", other["app_id"].as_str().unwrap(), "--erasure", "true"]).await.success();
    app.receiver().answer(Answer::status(500));
    let run_id = app.client().submit(&Request::rules_only().account("a-customer")).await;
    app.event_in_state(&run_id, "dead").await;
    app.receiver().hold();
    for _ in 0..2 {
        app.client().score(&Request::rules_only()).await;
    }

    let page = admin.get("/admin/apps").await;

    let first = format!("app-0 {} Active Allowed Not allowed Mapped 2 1", app.app().id);
    let second =
        format!("Trung tâm {} Active Not allowed Allowed No mapping 0 0", other["app_id"].as_str().unwrap());
    assert_reads(&page, &[&first, &second]);
    assert!(["lsk_", kit::SIGNING_SECRET, "a-customer"].iter().all(|secret| !page.text.contains(secret)));
}

#[tokio::test]
async fn an_app_is_revoked_once_that_is_confirmed() {
    let app = leadscore().apps(2).start().await;
    let (mut admin, id) = (logged_in(&app).await, &app.app().id);
    let revoke = format!("/admin/apps/{id}/revoke");

    assert_reads(&admin.get(&revoke).await, &["Revoke app-0?"]);
    app.client().submit(&Request::rules_only()).await;
    let done = admin.post(&revoke, &[]).await.expect(303);

    app.client().post(&Request::rules_only()).await.expect(401);
    app.client_of(1).submit(&Request::rules_only()).await;
    assert_reads(
        &admin.get(done.header("Location").unwrap()).await,
        &["app-0 is revoked", &format!("{id} Revoked")],
    );
    assert_eq!(audit_log(&app).await.pop().unwrap(), format!("admin:lan app_key_revoked {id}"));
    admin.post(&format!("/admin/apps/{}/revoke", kit::uuid()), &[]).await.expect(404);
}

#[tokio::test]
async fn markup_in_an_app_or_model_name_stays_text() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let id = app.create_app(MARKUP).await.id;
    let revoke = format!("/admin/apps/{id}/revoke");
    admin.post(HOME, &[("provider", "aihub"), ("model", MARKUP)]).await.expect(303);

    let mut pages = vec![admin.post(HOME, &[("model", MARKUP), ("timeout", MARKUP)]).await.expect(422)];
    for path in [HOME, "/admin/ai-profiles/new?from=1", FIXTURE, "/admin/apps", &revoke] {
        pages.push(admin.get(path).await);
    }
    admin.post(&revoke, &[]).await.expect(303);
    pages.push(admin.get(&format!("/admin/apps?revoked={id}")).await);

    for page in pages {
        assert!(page.text.contains(ESCAPED) && !page.text.contains("<script>"), "{}", page.text);
    }
}

#[tokio::test]
async fn a_refused_base_url_stays_without_what_may_be_secret() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;

    for (typed, kept, dropped) in [
        ("localhost:8000", "localhost:8000", false),
        ("https://ai.example/v1?api-version=2024-10-21", "https://ai.example/v1", true),
    ] {
        let page = admin.post(HOME, &[("model", "m"), ("url", typed)]).await.expect(422);
        assert!(page.text.contains(&format!(r#"autofocus value="{kept}""#)), "{}", page.text);
        assert_eq!(visible_text(&page).contains("dropped the query"), dropped);
    }
}

#[tokio::test]
async fn the_active_and_the_previous_version_come_first() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    for _ in 0..40 {
        admin.post(HOME, &[("provider", "aihub"), ("model", "m")]).await.expect(303);
    }
    for version in [20, 30, 7] {
        admin.post(&format!("{HOME}/{version}/activate"), &[]).await.expect(303);
    }

    let page = admin.get(HOME).await.text;

    let cards: Vec<_> = page.split(r#"aria-label="Version "#).skip(1).collect();
    let versions: Vec<_> = cards.iter().map(|card| card.split('"').next().unwrap()).collect();
    assert_eq!((&versions[..4], versions.len()), (&["7", "30", "40", "39"][..], 40));
    assert!(cards[1].contains("Roll back") && page.matches("Roll back").count() == 1);
}

#[tokio::test]
async fn contacts_are_masked_unless_the_form_says_otherwise() {
    let app = leadscore().start().await;
    let mut admin = logged_in(&app).await;
    let profile = [("provider", "aihub"), ("model", "m")];

    admin.post(HOME, &profile).await.expect(303);
    assert!(!admin.get(HOME).await.text.contains("Sent unmasked"));

    let unticked = admin.fill_in("/admin/ai-profiles/new", HOME, &profile).await;
    admin.send(unticked).await.expect(303);
    assert_reads(&admin.get(HOME).await, &["ContactsSent unmasked", "ContactsMasked"]);
}
