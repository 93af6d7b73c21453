mod cases;
mod sources;

use std::io::{Read, Seek};

use calamine::{Data, Reader, Xlsx};
use serde_json::json;

use super::*;
use crate::testing::{self, rule};

const LEADS: &str = "id,x\n=1+1,5\n@b;=c,many\n'+84,1\n";

fn score(writer: &mut dyn ScoreWriter) -> Summary {
    let mut rule = rule("x", "gt", 2, 30);
    rule["description"] = json!("=Big");
    let config = testing::rules(json!({"rules": [rule], "base_score": 10}));
    score_sheet(&mut testing::sheet(LEADS), &config, testing::as_of(), None, Default::default(), writer)
        .unwrap()
}

#[test]
fn no_cell_of_a_csv_file_can_become_a_formula() {
    let mut written = Vec::new();
    let summary = score(&mut *csv_writer(&mut written));
    let expected = "id,score,reasons\n'=1+1,40,'=Big (+30)\n'@b;'=c,10,'=Big (unreadable)\n'+84,10,\n";
    assert_eq!(String::from_utf8(written).unwrap(), expected);
    assert_eq!((summary.leads, summary.warnings[0].code), (3, "unreadable"));
}

#[test]
fn a_workbook_holds_text_and_numbers_and_no_formula() {
    let mut file = testing::file("");
    score(&mut *workbook_writer(file.try_clone().unwrap()).unwrap());
    file.rewind().unwrap();
    let mut workbook = Xlsx::new(file).unwrap();
    let cells = workbook.worksheet_range("Scores").unwrap();
    assert_eq!(cells[1], [Data::String("=1+1".into()), Data::Float(40.0), Data::String("=Big (+30)".into())]);
    assert!(workbook.worksheet_formula("Scores").unwrap().is_empty());
}

#[test]
fn a_missing_column_stops_it_before_the_first_score() {
    let (config, mut written) = (testing::rules(json!({"rules": [rule("budget", "gt", 2, 30)]})), Vec::new());
    let mut sheet = testing::sheet("id,budgte\nA,5\n");
    let error = score_sheet(
        &mut sheet,
        &config,
        testing::as_of(),
        None,
        Default::default(),
        &mut *csv_writer(&mut written),
    )
    .err()
    .unwrap();
    assert_eq!(
        error.to_string(),
        "line 1: the rules read a column \"budget\", and there is none. Did you mean \"budgte\"?"
    );
    assert!(written.is_empty());
}

#[test]
fn requests_are_read_as_they_arrive() {
    let request = include_str!("../../../../examples/request.json");
    let lines = request.lines().count() as u64;
    // Pieces that end in the middle of a request, and then a stream that never ends.
    let (start, end) = request.as_bytes().split_at(request.len() / 2);
    let endless = start.chain(end).chain(request.as_bytes()).chain(std::io::repeat(b'\n'));
    let starts: Vec<u64> =
        Requests::new(endless).take(2).map(|(line, request)| request.map(|_| line).unwrap()).collect();
    assert_eq!(starts, [1, lines + 1]);
}

/// Scores a file as the command does.
fn scores(
    content: impl AsRef<[u8]>,
    config: &ScoringConfig,
    as_of: AsOf,
    id: Option<&str>,
) -> Result<(Vec<u64>, Summary), Error> {
    let wanted: Vec<&str> = rule_columns(config).chain(id).collect();
    let (mut sheet, mut lines) =
        (Sheet::open(testing::file(content), &Default::default(), &wanted)?, Vec::new());
    let summary =
        score_sheet(&mut sheet, config, as_of, id, Default::default(), &mut *json_writer(&mut lines));
    assert!(summary.is_ok() || lines.is_empty(), "it stopped after a score");
    let leads = serde_json::Deserializer::from_slice(&lines).into_iter::<serde_json::Value>();
    Ok((leads.map(|lead| lead.unwrap()["score"].as_u64().unwrap()).collect(), summary?))
}
