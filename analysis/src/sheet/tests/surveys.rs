use domain::rules::RuleOutcome;
use serde_json::{Value, json};

use super::*;
use crate::testing::rule;

/// Returns which of the cells the rule matches, and the notes.
fn matched(cells: &[&str], rule: Value, mut config: Value) -> Result<(Vec<bool>, String), Error> {
    config["rules"] = json!([rule]);
    let rows: String = cells.iter().zip(0..).map(|(cell, id)| format!("L{id},\"{cell}\"\n")).collect();
    let mut sheet = open(format!("id,x\n{rows}"), &["x"])?;
    let (mut reader, mut matched) =
        (RowReader::new(&mut sheet, &testing::rules(config), testing::as_of().time)?, Vec::new());
    sheet.for_each_lead("", |row| {
        matched.push(reader.awards(row)[0].outcome == RuleOutcome::Matched);
        Ok::<_, Error>(())
    })?;
    Ok((matched, sheet.notes().join("\n")))
}

fn in_april() -> Value {
    rule("x", "between", ["2026-04-01", "2026-04-30"], 5)
}

#[test]
fn one_date_settles_the_order_of_its_column() {
    for cells in [
        ["03/04/2026", "25/04/2026", "04/03/2026"],
        ["4/3/2026", "4/25/2026 2:30 PM", "3/4/2026"],
        ["03.04.2026 15:30", "25.04.2026 15:30", "04.03.2026 15:30"],
        ["03/04/26", "25/04/26", "04/03/26"],
        ["4/3/26", "4/25/26", "30/12/1899"],
    ] {
        assert_eq!(
            matched(&cells, in_april(), json!({})).unwrap(),
            (vec![true, true, false], String::new()),
            "{cells:?}"
        );
    }
}

#[test]
fn the_order_of_a_column_outranks_the_locale() {
    let (matched, notes) =
        matched(&["03/04/2026", "25/04/2026"], in_april(), json!({"locale": "en-US"})).unwrap();
    assert!(
        matched == [true, true] && notes.contains("day first, as in \"25/04/2026\" on line 3"),
        "{notes}"
    );
}

#[test]
fn dates_that_settle_nothing_need_a_locale() {
    let error = |cells| matched(cells, in_april(), json!({})).unwrap_err().to_string();
    assert!(
        error(&["04/04/2026", "03/04/2026"]).starts_with("line 3: in column \"x\", \"03/04/2026\" could be")
    );
    assert!(error(&["25/04/2026", "04/25/2026"]).starts_with("line 3: column \"x\" has the day first"));
    let with = |locale| matched(&["03/04/2026"], in_april(), json!({"locale": locale})).unwrap().0;
    assert_eq!([with("vi"), with("en-US")], [[true], [false]]);
    assert!(matched(&["03/04/2026"], rule("x", "exists", (), 5), json!({})).is_ok());
}

#[test]
fn a_text_condition_sees_a_date_as_it_is_written() {
    let field = "lead_profile.X";
    let all = json!([{"field": field, "operator": "eq", "value": "2026-04-03"}, {"field": field, "operator": "starts_with", "value": "03/"}]);
    let both = json!({"id": "r", "points": 5, "all": all});
    assert_eq!(matched(&["03/04/2026", "25/04/2026"], both, json!({})).unwrap().0, [true, false]);
}

#[test]
fn a_dot_that_may_part_thousands_is_not_taken_for_a_decimal_point() {
    let large = |cells: &[&str], config| matched(cells, rule("x", "gt", 1_000, 5), config).map(|it| it.0);
    for proof in ["1.500.000", "2.500,5", "6,5"] {
        let error = large(&["12.345", proof], json!({})).unwrap_err().to_string();
        assert!(error.starts_with("line 2: in column \"x\", \"12.345\" would be a decimal"), "{error}");
    }
    assert_eq!(large(&["12.345", "1.500.000"], json!({"locale": "vi"})).unwrap(), [true, true]);
    assert_eq!(large(&["12.345", "1,500.5", "0.25"], json!({})).unwrap(), [false, true, false]);
}
