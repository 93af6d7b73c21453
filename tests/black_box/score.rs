//! `leadscore score`.

use kit::{Output, Request};
use serde_json::Value;

use crate::files::{Folder, utf16};

const EXAMPLE: &str = include_str!("../../examples/request.json");

async fn score(content: impl AsRef<[u8]>) -> Output {
    Folder::new().with("leads.json", content).run(&["score", "leads.json", "--json"], "").await
}

fn results(output: &Output) -> Vec<Value> {
    output.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[tokio::test]
async fn it_prints_each_score_with_its_reasons() {
    let output = Folder::new().run(&["score", "-"], EXAMPLE).await.success();
    insta::assert_snapshot!(output.stdout, @r"
    Lead L-1001
    Score 75 (rules only)
       +10  has-phone
        +5  paid-source
       +10  wants-ielts
       +15  can-afford
       +10  new-this-week
       +15  asked-price
       +10  engaged
        +5  teen-in-town
        -5  untested
      Not matched: has-email, do-not-call, gone-quiet
    ");
}

#[tokio::test]
async fn a_file_gives_the_same_results_however_it_was_saved() {
    let line = EXAMPLE.parse::<Value>().unwrap().to_string();
    let clean = score(format!("{line}\n{line}\n")).await.success();
    assert_eq!(results(&clean).iter().map(|result| &result["final_score"]).collect::<Vec<_>>(), [75, 75]);
    for saved in [
        format!("\u{feff}{line}\r\n\r\n{line}").into_bytes(),
        EXAMPLE.repeat(2).replace('\n', "\r\n").into_bytes(),
        utf16(&EXAMPLE.repeat(2)),
    ] {
        assert_eq!(score(saved).await.success().stdout, clean.stdout);
    }
}

#[tokio::test]
async fn a_request_that_wants_ai_falls_back() {
    let result = score(Request::ai().body()).await.json();
    assert_eq!(result["subject_ref"], Request::ai().json()["subject_ref"]);
    assert_eq!(result["scoring_mode"], "rules_only_fallback");
    assert_eq!(result["ai_error_code"], "ai_not_configured");
}

#[tokio::test]
async fn a_bad_request_is_named_by_file_line_and_pointer() {
    let good = Request::rules_only().body();
    let bad = Request::rules_only().with("/scoring_config/rules/0/operator", "like").body();
    let output = score(format!("{good}\r\n\r\n{bad}\r\n{good}\r\n")).await;
    assert_eq!(results(&output).len(), 1);
    let error = output.failure();
    assert!(
        error.contains("leads.json, request at line 3: /scoring_config/rules/0/operator: expected"),
        "{error}"
    );
}

#[tokio::test]
async fn a_broken_file_is_named_with_its_cause() {
    let good = Request::rules_only().body();
    for (content, cause) in [
        (
            format!("{good}\n{}\n{good}", good.strip_suffix('}').unwrap()).into_bytes(),
            "request at line 2: expected valid JSON",
        ),
        (b"\n{\"name\": \"Jos\xe9\"}".to_vec(), "request at line 2: expected valid JSON in UTF-8"),
        (b" \n".to_vec(), "leads.json is empty"),
    ] {
        let error = score(content).await.failure();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Folder::new().run(&["score", "gone.json"], "").await.failure().contains("cannot read gone.json"));
}
