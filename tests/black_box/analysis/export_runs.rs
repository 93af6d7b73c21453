//! `leadscore export-runs`, and `backtest --runs` on what it writes.

use kit::Request;
use serde_json::{Value, json};

use crate::{files::Folder, leadscore};

#[tokio::test]
async fn exported_runs_are_those_of_their_scope_and_can_be_backtested() {
    let app = leadscore().apps(2).start().await;
    let id = &app.app().id;
    let lead = |account, subject| Request::rules_only().account(account).subject(subject);
    let first = lead("a", "1").profile("vip", true);
    let run_id = app.client().submit(&first).await;
    for (caller, request) in [(0, lead("a", "2")), (0, lead("b", "1")), (1, lead("a", "1"))] {
        app.client_of(caller).submit(&request).await;
    }
    app.settled().await;

    let export =
        async |options: &[&str]| app.run(&[&["export-runs", id], options].concat()).await.success().stdout;
    let (account, subject) =
        (export(&["--account", "a"]).await, export(&["--account", "a", "--subject", "1"]).await);
    assert_eq!([&export(&[]).await, &account, &subject].map(|lines| lines.lines().count()), [3, 2, 1]);
    let line: Value = subject.parse().unwrap();
    assert_eq!(line["run"], app.client().get_run(&run_id).await.expect(200).json);
    assert_eq!(line["request"]["snapshot"]["lead_profile"], first.json()["snapshot"]["lead_profile"]);
    let audited =
        app.database.rows("SELECT detail FROM audit_log WHERE action = 'runs_exported' ORDER BY at").await;
    let audited: Vec<Value> =
        audited.iter().map(|row| row["detail"].as_str().unwrap().parse().unwrap()).collect();
    assert_eq!(
        json!(audited),
        json!([{"scope": "account", "runs": 2}, {"scope": "subject", "runs": 1}, {"scope": "app", "runs": 3}])
    );

    let rule =
        json!({"id": "vip", "field": "lead_profile.vip", "operator": "eq", "value": true, "points": 9});
    let rules = json!({"version": 2, "rule_weight": 1, "ai_weight": 0, "rules": [rule]}).to_string();
    let folder = Folder::new()
        .with("runs.jsonl", account)
        .with("crm.csv", "id,won\n1,yes\n2,no\n")
        .with("rules.json", rules);
    let backtest =
        ["backtest", "crm.csv", "--runs", "runs.jsonl", "--id", "id", "--outcome", "won", "--json"];
    let stored = folder.run(&backtest, "").await.json();
    assert_eq!(stored["auc_by_score"], json!({"rule_score": 0.5, "ai_score": null, "final_score": 0.5}));
    assert_eq!(
        folder.run(&[&backtest[..], &["--rules", "rules.json"]].concat(), "").await.json()["auc"],
        1.0
    );
}

#[tokio::test]
async fn an_export_of_several_pages_has_each_run_once() {
    let app = leadscore().start().await;
    let (client, requests) = (app.client(), [(); 105].map(|()| Request::rules_only()));
    let mut submitted =
        futures_util::future::join_all(requests.iter().map(|request| client.submit(request))).await;
    let lines = app.run(&["export-runs", &app.app().id]).await.success().stdout;
    let run_id = |line: &str| line.parse::<Value>().unwrap()["run"]["run_id"].as_str().unwrap().to_owned();
    let mut exported: Vec<String> = lines.lines().map(run_id).collect();
    submitted.sort();
    exported.sort();
    assert_eq!(exported, submitted);
}
