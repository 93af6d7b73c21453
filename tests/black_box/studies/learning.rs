//! What reaches the learner, and what comes back. The learner itself is tested in `analysis`.

use futures_util::{StreamExt, stream};

use super::*;
use crate::leadscore;

#[tokio::test]
async fn the_suggested_rules_can_be_adopted_and_a_second_study_then_keeps_them() {
    let app = leadscore().start().await;
    let leads = past_leads(600);

    let first = Study::of(app.client(), &request(), &leads).await.result().await;

    let rules = &first["suggested"]["scoring_config"];
    assert_eq!(first["recommendation"], "adopt", "{first}");
    assert!(rules.to_string().contains("cuối tuần") && !rules.to_string().contains("khoản"), "{rules}");
    let run = app.client().score(&Request::rules_only().with("/scoring_config", rules.clone())).await;
    assert_eq!(run["status"], "completed");
    let mut again = request();
    again["scoring_config"] = rules.clone();
    assert_eq!(Study::of(app.client(), &again, &leads).await.result().await["recommendation"], "keep");
}

#[tokio::test]
async fn the_result_and_the_report_are_in_the_language_that_each_request_asks_for() {
    let app = leadscore().start().await;
    let study = Study::of(app.client(), &request(), &past_leads(400)).await;
    let english = study.result().await;

    let vietnamese = study.call(Method::GET, "?language=vi").await.expect(200).json["result"].take();

    assert_ne!(vietnamese, english);
    assert_eq!(vietnamese["suggested"]["scoring_config"], english["suggested"]["scoring_config"]);
    for (query, language) in [("", "en"), ("?language=vi", "vi")] {
        let report = study.call(Method::GET, &format!("/report{query}")).await.expect(200);
        assert_eq!(report.header("Content-Type"), Some("text/html; charset=utf-8"));
        assert!(report.header("Content-Security-Policy").unwrap().starts_with("default-src 'none'"));
        assert!(report.text.contains(&format!(r#"<html lang="{language}""#)), "{}", report.text);
    }
}

#[tokio::test]
async fn a_lead_without_a_snapshot_is_known_by_its_own_accounts_runs_with_their_ai_scores() {
    const SCORED: usize = 200;
    let app = leadscore().ai().apps(2).start().await;
    let mut leads = past_leads(SCORED as u16 + 2);
    let snapshots: Vec<_> = leads.iter_mut().map(|lead| first_day(lead["snapshot"].take())).collect();
    let score = async |(number, snapshot): (usize, Value)| {
        let subject = snapshot["lead_profile"]["ems_lead_id"].as_str().unwrap().to_owned();
        let run = Request::ai().subject(&subject).with("/snapshot", snapshot);
        let client = app.client_of(usize::from(number == SCORED));
        client.insist(&if number > SCORED { run.account("43") } else { run }).await;
    };
    stream::iter(snapshots).enumerate().for_each_concurrent(8, score).await;
    app.settled().await;

    let result = Study::of(app.client(), &request(), &leads).await.result().await;

    assert_eq!(result["leads"], SCORED, "{result}");
    assert!(result["ai"]["tokens"].as_u64().unwrap() > 0, "{result}");
}

/// Returns the snapshot as a live run would have had it, just after the first day's last message.
fn first_day(mut snapshot: Value) -> Value {
    let messages = snapshot["conversations"][0]["messages"].as_array_mut().unwrap();
    messages.retain(|message| !message["content"].as_str().unwrap().contains("chuyển khoản"));
    snapshot["captured_at"] = messages.last().unwrap()["sent_at"].clone();
    snapshot
}
