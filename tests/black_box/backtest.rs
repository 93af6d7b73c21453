//! `leadscore backtest`.

use std::fs;

use kit::Output;
use serde_json::{Value, json};

use crate::{
    analysis::assert_shown_in_manual,
    files::{Folder, utf16},
};

const LEADS: &str = include_str!("../../examples/leads.csv");
const RULES: &str = include_str!("../../examples/rules.json");
const DRAFT: &str = include_str!("../../examples/rules-draft.json");

fn folder(leads: impl AsRef<[u8]>, rules: &str) -> Folder {
    Folder::new().with("leads.csv", leads).with("rules.json", rules)
}

async fn backtest(folder: &Folder, options: &[&str]) -> Output {
    let command = ["backtest", "leads.csv", "--rules", "rules.json", "--outcome", "enrolled"];
    folder.run(&[&command, options].concat(), "").await
}

/// Without the notes, which say how the file was read.
async fn report(leads: impl AsRef<[u8]>) -> Value {
    let mut report = backtest(&folder(leads, RULES), &["--as-of", "2026-09-30", "--json"]).await.json();
    report["notes"].take();
    report
}

fn one_rule(id: &str, column: &str, operator: &str, value: impl Into<Value>) -> String {
    let field = format!("lead_profile.{column}");
    let rule = json!({"id": id, "field": field, "operator": operator, "value": value.into(), "points": 10});
    json!({"version": 1, "rule_weight": 1, "ai_weight": 0, "timezone": "Asia/Ho_Chi_Minh", "rules": [rule]})
        .to_string()
}

/// The example export, written again with each cell changed by `cell`.
fn rewritten(delimiter: &str, cell: impl Fn(&str) -> String) -> String {
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(LEADS.as_bytes()).into_records();
    rows.map(|row| row.unwrap().iter().map(&cell).collect::<Vec<_>>().join(delimiter) + "\n").collect()
}

#[tokio::test]
async fn the_manual_shows_what_the_examples_print() {
    for (block, rules) in [(1, DRAFT), (2, RULES)] {
        assert_shown_in_manual(block, &backtest(&folder(LEADS, rules), &[]).await.success().stdout);
    }
}

#[tokio::test]
async fn a_file_gives_the_same_report_however_it_was_saved() {
    let (header, rows) = LEADS.split_once('\n').unwrap();
    let clean = report(LEADS).await;
    assert_eq!(
        (&clean["leads"], &clean["converted"]),
        (&json!(300), &json!(LEADS.matches(",yes\n").count()))
    );
    for (how, saved) in [
        ("semicolons", rewritten(";", str::to_owned)),
        ("tabs", rewritten("\t", str::to_owned)),
        ("spaces around quotes", rewritten(" , ", |cell| format!("\"{cell}\""))),
        ("a BOM and CRLF", format!("\u{feff}{}", LEADS.replace('\n', "\r\n"))),
        ("CR, and none at the end", LEADS.trim_end().replace('\n', "\r")),
        ("a title", format!("Enrolled\nExported 30/09/2026; all sources,,,,,,,,,\n\n{LEADS}")),
        ("Excel's hint", format!("sep=;\n{}", rewritten(";", str::to_owned))),
        ("empty rows", LEADS.replace('\n', "\n\n,,,,,,,\n \n")),
        (
            "a typed header",
            format!("{}\n{rows}", header.to_uppercase().replace('_', " ").replace(',', " ,\u{a0}")),
        ),
        ("a delimiter after each row", format!("{header}\n{}", rows.replace('\n', ",\n"))),
        ("a total", format!("{LEADS}Total,,,3000000000,,,,79\n")),
        ("t and f", LEADS.replace(",yes", ",t").replace(",no,", ",f,").replace(",t\n", ",yes\n")),
        ("a line break in a cell", LEADS.replace("L-002", "\"L-002\n\"\"call\"\", later\"")),
    ] {
        assert_eq!(report(saved).await, clean, "{how}");
    }
    assert_eq!(report(utf16(LEADS)).await, clean);
}

#[tokio::test]
async fn lines_above_the_header_are_not_skipped_silently() {
    let output = backtest(&folder(format!("Leads\n\n{LEADS}"), RULES), &[]).await.success();
    assert!(output.stderr.contains("the header is on line 3"), "{}", output.stderr);
}

#[tokio::test]
async fn nor_are_lines_that_may_lie_between_two_stray_quotes() {
    let leads = "enrolled,x,y\nno,a,b\nyes,\"a, b\nno, a, b\nyes, a\",b\n";
    let folder = folder(leads, &one_rule("r", "x", "eq", "a"));
    let output = backtest(&folder, &["--json", "--html", "report.html"]).await.success();
    for shown in [output.stderr, output.stdout, fs::read_to_string(folder.path("report.html")).unwrap()] {
        assert!(
            shown.contains("line 3 has a quoted cell whose lines look like rows. If they are, 2 leads"),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_broken_file_is_refused_with_the_line_and_the_cause() {
    for (leads, message) in [
        (
            &b"enrolled,x\r\n\r\nno,\"a\r\nb\"\r\nyes,1,2\r\n"[..],
            "line 5: expected 2 cells as on line 1, found 3",
        ),
        (b"enrolled,x,y\nno,1,\nno,1,5,\n", "line 3: expected 3 cells as on line 2, found 4"),
        (b"enrolled,x\nno,1,5\n", "line 2: expected 2 cells as on line 1, found 3"),
        (b"enrolled,x\nno,\"a\nyes,b\n", "line 2: a cell opens a quote that is not closed"),
        (b"enrolled,x\nno,\"a\nyes,\"b\"\n", "line 2: a cell opens a quote that is not closed"),
        (b"enrolled,x\nno,a\nmaybe,\"b\nc\"", "it is unclear which leads are won, lost or still open"),
        (b"enrolled,x\nno,a\nenrolled,x\n", "line 3: the header is repeated"),
        (b"enrolled,x\nno,a\n\xef\xbb\xbf\"Enrolled\",X\n", "line 3: the header is repeated"),
        (b"enrolled,x\nno,a\n\nenrolled,x,y\nno,a,b\n", "lines 1 and 4 both look like a header"),
        (b"enrolled,x\nno,a\nno,\"caf\xe9\nau lait\"\n", "line 3: the text is not UTF-8"),
        (b"enrolled,caf\xe9\nno,a\n", "line 1: the text is not UTF-8"),
        (b"enrolled,x,x\nno,a,b\n", "line 1: columns 2 and 3 are both named \"x\""),
        (b"enroled;x\nno;a\n", "line 1: there is no outcome column \"enrolled\". Did you mean \"enroled\"?"),
        (b"enrolled,x\n", "there are no leads below the header on line 1"),
        (b"\n", "the file is empty"),
    ] {
        let error = backtest(&folder(leads, &one_rule("r", "x", "eq", "a")), &[]).await.failure();
        assert!(error.contains(&format!("leads.csv: {message}")), "{error}");
    }
}

#[tokio::test]
async fn bad_rules_are_refused_with_their_pointer() {
    let error = backtest(&folder(LEADS, &one_rule("r", "x", "like", "a")), &[]).await.failure();
    assert!(error.contains("rules.json is no valid scoring_config: /rules/0/operator"), "{error}");
}

#[tokio::test]
async fn the_outcome_and_the_encoding_can_be_named() {
    let folder = folder(
        b"enrolled,x\nGagn\xe9,caf\xe9\nPerdu,th\xe9\nPerdu,lait\n",
        &one_rule("r", "x", "eq", "café"),
    );
    let report =
        backtest(&folder, &["--positive", "gagné", "--encoding", "windows-1252", "--json"]).await.json();
    assert_eq!([&report["leads"], &report["converted"], &report["auc"]], [&json!(3), &json!(1), &json!(1.0)]);
    let error = backtest(&folder, &["--positive", "gagné", "--encoding", "utf-8"]).await.failure();
    assert!(error.contains("line 2: the text is not UTF-8"), "{error}");
}

#[tokio::test]
async fn a_day_given_as_of_ends_in_the_time_zone_of_the_rules() {
    let leads = "enrolled,at\nyes,2026-09-30T23:00:00+07:00\nno,2026-10-01T01:00:00+07:00\n";
    let folder = folder(leads, &one_rule("r", "at", "within_days", 1));
    for (as_of, matched) in [("2026-09-30", 1), ("2026-09-30T00:00:00Z", 0), ("2026-09-30T20:00:00Z", 2)] {
        let report = backtest(&folder, &["--as-of", as_of, "--json"]).await.json();
        assert_eq!(report["rules"][0]["matched"], matched, "{as_of}");
    }
}

#[tokio::test]
async fn cell_text_stays_text_on_the_page_and_in_the_terminal() {
    let leads = format!("enrolled,x\n{}", "yes,2\nno,<script>\u{1b}[2J</script>\n".repeat(10));
    let folder = folder(leads, &one_rule("<img>\u{1b}", "x", "gt", 1));
    let terminal = backtest(&folder, &["--html", "report.html"]).await.success().stdout;
    assert!(terminal.contains("<script> [2J") && !terminal.contains('\u{1b}'), "{terminal}");
    let page = fs::read_to_string(folder.path("report.html")).unwrap();
    assert!(
        page.contains("&#60;script&#62;") && page.contains(r#"points="0,300 200.0,0.0 400.0,0.0""#),
        "{page}"
    );
    assert!(!["<script", "<img", "href", "src=", "url("].iter().any(|loads| page.contains(loads)), "{page}");
}

#[tokio::test]
async fn the_page_never_replaces_an_input() {
    let folder = folder(LEADS, RULES);
    for input in ["./leads.csv", "rules.json"] {
        assert!(backtest(&folder, &["--html", input]).await.failure().contains("would overwrite"));
    }
    assert_eq!(fs::read_to_string(folder.path("leads.csv")).unwrap(), LEADS);
}
