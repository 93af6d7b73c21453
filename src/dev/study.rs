//! The study that `dev` shows: what a made-up centre's past leads add to the starter rules.

use std::time::Duration;

use anyhow::{Context as _, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;
use uuid::Uuid;
use wording::Language;

use super::{STARTER_RULES, sandbox::Sandbox, tour::Tour};
use crate::{cli::output::plain, samples::past_leads};

const LEADS: u16 = 600;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub async fn show(tour: &Tour, sandbox: &Sandbox) -> anyhow::Result<()> {
    let (url, study) = run(tour).await?;
    let mut reports = Vec::new();
    for language in Language::all() {
        let page = tour.send(tour.client.get(format!("{url}/report?language={language}"))).await?;
        reports.push(sandbox.write(&format!("study-{language}.html"), &page)?);
    }
    tour.output.show(&json!({ "study": study, "reports": reports }), |_| {
        let reports: String = reports.iter().map(|path| format!("  Report: {}\n", path.display())).collect();
        format!(
            "A study of {LEADS} made-up leads and their outcomes\n{}{reports}",
            describe(&study["result"])
        )
    })
}

/// Returns the study's URL, and the study once it is completed.
async fn run(tour: &Tour) -> anyhow::Result<(String, Value)> {
    let post =
        async |url: &str, body: Value| tour.call::<Value>(tour.client.post(url).body(body.to_string())).await;
    let (studies, rules) =
        (format!("{}/v1/lead-scoring/studies", tour.origin), STARTER_RULES.parse::<Value>()?);
    let opened =
        post(&studies, json!({"request_id": Uuid::new_v4(), "account_id": "42", "scoring_config": rules}))
            .await?;
    let url = format!("{studies}/{}", opened["study_id"].as_str().context("the study has no id")?);
    post(&format!("{url}/leads"), json!({"leads": past_leads(LEADS)})).await?;

    let mut study: Value = tour.call(tour.client.post(format!("{url}/start"))).await?;
    while study["finished_at"].is_null() {
        sleep(POLL_INTERVAL).await;
        study = tour.call(tour.client.get(&url)).await?;
    }
    ensure!(study["error"].is_null(), "the study has failed: {}", study["error"]["error_code"]);
    Ok((url, study))
}

/// Gives the recommendation and the new rules. The report has the rest.
fn describe(result: &Value) -> String {
    let (current, suggested) = (&result["current"], &result["suggested"]);
    let auc = |rules: &Value| rules["auc"].as_f64().unwrap_or(f64::NAN);
    let mut text = format!(
        "  Recommendation: {}. AUC {:.2} with the starter rules, and {:.2} with their points refitted and these added:\n",
        result["recommendation"].as_str().unwrap_or_default(),
        auc(current),
        auc(suggested),
    );
    let present: Vec<&Value> =
        current["rules"].as_array().into_iter().flatten().map(|it| &it["rule_id"]).collect();
    for rule in suggested["rules"].as_array().into_iter().flatten() {
        if !present.contains(&&rule["rule_id"]) {
            let words = plain(rule["in_words"].as_str().unwrap_or_default());
            text += &format!("  {:>+5}  {words}\n", rule["points"].as_i64().unwrap_or_default());
        }
    }
    text
}
