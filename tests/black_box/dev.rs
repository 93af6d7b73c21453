//! `dev`, as a newcomer runs it.

use std::process::Command;

use kit::{Installation, MockAi, Node, Output};
use serde_json::Value;

use crate::leadscore;

async fn no_settings() -> Installation {
    let mut installation = leadscore().sqlite().install().await;
    ["DATABASE_URL", "ENVIRONMENT", "RETRY_DELAYS"].into_iter().for_each(|name| installation.unset(name));
    installation
}

async fn results(installation: &Installation, options: &[&str]) -> Vec<Value> {
    let printed = installation.run(&[&["dev", "--once", "--json"], options].concat()).await.success().stdout;
    let printed = serde_json::Deserializer::from_str(&printed).into_iter::<Value>().map(Result::unwrap);
    printed
        .filter(|line| line["verified_event_id"].is_string())
        .map(|line| line["run"]["result"].clone())
        .collect()
}

#[tokio::test]
async fn with_nothing_set_up_it_scores_the_samples_and_fakes_no_ai_score() {
    let installation = no_settings().await;

    let (first, again) = (results(&installation, &[]).await, results(&installation, &[]).await);

    assert_eq!((first.len(), &first), (6, &again));
    assert!(first.iter().all(|result| result["ai_score"].is_null()));
    assert_eq!(first[0]["scoring_mode"], "rules_only");
    assert_eq!(first[1]["ai_error_code"], "ai_not_configured");
    assert_eq!(installation.folder().read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn it_learns_rules_from_made_up_leads_and_writes_the_report_in_each_language() {
    let installation = no_settings().await;

    let printed = installation.run(&["dev", "--once"]).await.success().stdout;

    let (_, study) = printed.split_once("A study of").unwrap();
    assert!(study.contains("ông xã"), "{study}");
    let reports: Vec<_> = study.lines().filter_map(|line| line.strip_prefix("  Report: ")).collect();
    assert_eq!(reports.len(), 2);
    assert!(reports.iter().all(|path| std::fs::read_to_string(path).unwrap().contains("ông xã")));
}

#[tokio::test]
async fn it_asks_the_server_that_it_is_given() {
    let ai = MockAi::start();

    let results = results(&no_settings().await, &["--ai-url", &ai.url(), "--ai-model", "mock"]).await;

    assert_eq!(results.iter().map(|result| &result["ai_score"]).collect::<Vec<_>>(), [MockAi::SCORE; 6]);
}

#[tokio::test]
async fn its_curl_line_works_when_pasted() {
    if Command::new("curl").arg("--version").output().is_err() {
        return kit::skip("curl is not installed");
    }
    let installation = no_settings().await;
    let dev = Node::spawn(installation.command(&["dev", "--dir", "it's a folder"]));
    let mut shell = Command::new("sh");
    shell.args(["-c", &dev.wait_for_log("curl ").await]).env("no_proxy", "*");

    let run_id = Output::of(shell, "").await.json()["run_id"].as_str().unwrap().to_owned();

    assert!(dev.wait_for_log(&run_id).await.contains("Webhook verified"));
    dev.stop().await;
}

#[tokio::test]
async fn a_restart_keeps_the_active_profile_and_says_so() {
    let (ai, installation) = (MockAi::start(), no_settings().await);
    results(&installation, &["--ai-url", &ai.url(), "--ai-model", "mock"]).await;

    let printed = installation.run(&["dev", "--once"]).await.success().stdout;

    assert!(printed.contains("AI profile 1 (mock) is active"), "{printed}");
    assert_eq!(ai.call_count(), 2 * 6 * 2);
}
