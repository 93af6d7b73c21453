//! `leadscore score` with `--rules`.

use std::fs;

use serde_json::json;

use crate::files::Folder;

const LEADS: &str =
    "Code,source,trial_class,courses,budget,last_contact\nA,Referral,t,,,25/09/2026\nB,Google,f,,,\n";
const SCORE: [&str; 8] = ["score", "-", "--rules", "rules.json", "--id", "code", "--as-of", "2026-09-25"];

fn folder() -> Folder {
    Folder::new().with("rules.json", include_str!("../../../examples/rules.json"))
}

#[tokio::test]
async fn a_sheet_is_scored_to_standard_output_or_to_a_file() {
    let folder = folder();
    let output = folder.run(&SCORE, LEADS).await.success();
    assert_eq!(
        output.stdout,
        "id,score,reasons\nA,85,took-trial (+30); in-touch (+30); referred (+25)\nB,0,\n"
    );
    assert_eq!(output.stderr, "");

    let lines = folder.run(&[&SCORE[..], &["--json"]].concat(), LEADS).await.success().stdout;
    assert_eq!(
        lines.lines().last().unwrap().parse::<serde_json::Value>().unwrap(),
        json!({"id": "B", "score": 0, "reasons": []})
    );

    for name in ["scores.csv", "scores.xlsx"] {
        folder.run(&[&SCORE[..], &["--out", name]].concat(), LEADS).await.success();
    }
    assert_eq!(fs::read_to_string(folder.path("scores.csv")).unwrap(), output.stdout);
    let again = folder.run(&["score", "scores.xlsx", "--rules", "rules.json"], "").await.failure();
    assert!(
        again.contains("scores.xlsx: line 1: the rules read a column \"budget\", and there is none"),
        "{again}"
    );
}

#[tokio::test]
async fn reasons_and_warnings_follow_the_language() {
    let request = include_str!("../../../examples/request.json").replace("12000000.000000", "5-10 triệu");
    let leads = LEADS.replace("A,Referral,t,,", "A,Referral,t,,5-10 triệu");

    let of_sheet = folder().run(&[&SCORE[..], &["--language", "vi"]].concat(), &leads).await.success();
    let of_request = folder().run(&["score", "-", "--language", "vi"], &request).await.success().stdout;

    assert!(of_sheet.stdout.contains("can-afford (không đọc được)"), "{}", of_sheet.stdout);
    assert!(of_sheet.stderr.contains("Đây là một khoảng"), "{}", of_sheet.stderr);
    assert!(of_request.starts_with("Khách L-1001\n60 điểm (chỉ theo quy tắc)"), "{of_request}");
    assert!(of_request.contains("budget là \"5-10 triệu\". Đây là một khoảng"), "{of_request}");
}

#[tokio::test]
async fn a_broken_sheet_leaves_the_earlier_scores_as_they_were() {
    let folder = folder().with("scores.csv", "earlier");
    let broken = format!("{LEADS}C,a,b,c,d,e,f\n");
    let error = folder.run(&[&SCORE[..], &["--out", "scores.csv"]].concat(), &broken).await.failure();
    assert!(error.contains("line 4: expected 6 cells"), "{error}");
    assert_eq!(fs::read_to_string(folder.path("scores.csv")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}
