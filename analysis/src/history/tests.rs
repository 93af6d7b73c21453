use domain::{request::ScoringRequest, values::moment::Moment};
use serde_json::{Value as JsonValue, json};

use super::*;
use crate::{statistics::Random, testing};

fn plain_options() -> ExportOptions {
    testing::options(testing::outcome(&[], &[]))
}

/// Returns the leads and the converted ones, or `None` where the outcomes are unclear.
fn count(outcomes: &[&str], column: OutcomeColumn) -> Option<(u64, u64)> {
    let rows: String =
        outcomes.iter().enumerate().map(|(id, outcome)| format!("L{id},a,{outcome}\n")).collect();
    match testing::export(format!("id,x,won\n{rows}"), &testing::options(column)) {
        Ok(export) => Some((export.history.all().leads, export.history.all().converted)),
        Err(Error::UnclearOutcomes(_)) => None,
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn an_outcome_counts_as_lost_only_where_it_can_mean_nothing_else() {
    for (outcomes, positive, negative, expected) in [
        (&["yes", "no", "0"][..], &[][..], &[][..], Some((3, 1))),
        (&["x", "", ""], &[], &[], Some((3, 1))),
        (&["yes", "no", ""], &[], &[], None),
        (&["yes", "no", "N/A"], &[], &[], None),
        (&["yes", "no", ""], &[], &["no"], Some((2, 1))),
        (&["yes", "no", "", "N/A"], &[], &["no", ""], Some((4, 1))),
        (&["yes", "maybe"], &[], &[], None),
        (&["Won", "Lost"], &[], &[], None),
        (&["Gagné", "Perdu"], &[" GAGNÉ"], &[], Some((2, 1))),
        (&["Won", "Open"], &["won"], &[], None),
        (&["Won", "Closed Lost", "Junk"], &["won"], &[], Some((3, 1))),
        (&["Won", "Lost", "Không nghe máy"], &["won"], &[], None),
        (&["Won", "Lost", "Open"], &["won"], &["lost"], Some((2, 1))),
        (&["Won", "Lost", "Lsot"], &["won"], &["lost"], None),
        (&["Open"], &["won"], &["lost"], None),
    ] {
        assert_eq!(
            count(outcomes, testing::outcome(positive, negative)),
            expected,
            "{outcomes:?} {negative:?}"
        );
    }
}

#[test]
fn a_value_that_only_looks_misspelt_can_be_named_as_open() {
    let named = [("Đã chốt", Outcome::Converted), ("Mất", Outcome::Lost), ("Đã chờ", Outcome::Open)];
    let column =
        |count| OutcomeColumn::new("won", named[..count].iter().map(|it| (it.0.into(), it.1)).collect());
    let outcomes = named.map(|it| it.0);
    assert_eq!([2, 3].map(|named| count(&outcomes, column(named).unwrap())), [None, Some((2, 1))]);
}

#[test]
fn a_lead_counts_once_and_has_converted_if_any_of_its_rows_has() {
    let sheet =
        "Lead ID,source,call,won\nA,Zalo,1,n\nB,Web,1,n\nA,Zalo,2,y\nC,Fair,1,n\nB,Web,2,n\nA,Zalo,3,n\n";
    let export = testing::export(sheet, &plain_options()).unwrap();
    assert_eq!((export.history.all(), export.history.decided().len()), (Tally { leads: 3, converted: 1 }, 3));
    let report = testing::backtest(sheet, &testing::plan(json!({}))).unwrap();
    assert_eq!((report.ranking.leads, report.ranking.converted), (3, 1));
    assert_eq!(report.origin.notes, [Note::RepeatedRows(3)]);
}

#[test]
fn different_leads_that_look_alike_or_share_a_row_number_are_all_counted() {
    let mut random = Random(1);
    let mut row = |id: String| {
        let won = random.bits().is_multiple_of(3);
        format!(
            "{id},s{},c{},{},{won}\n",
            random.bits() % 4,
            random.bits() % 5,
            if won { "paid" } else { "" }
        )
    };
    for id in [|_| String::new(), |lead: u32| (lead % 100).to_string()] {
        let rows: String = (0..300).map(|lead| row(id(lead))).collect();
        let export = testing::export(format!("id,source,course,fee,won\n{rows}"), &plain_options()).unwrap();
        assert_eq!(export.history.all().leads, 300);
    }
}

#[test]
fn ages_run_to_the_latest_past_date_that_is_no_birth_date() {
    let judged = |sheet: &str, as_of| {
        testing::export(sheet, &ExportOptions { as_of, ..plain_options() }).unwrap().origin().judged
    };
    let day = |text: &str| text.parse().unwrap();
    let sheet = "created,next call,ngày sinh,won\n25/03/2018,2031-01-01,2020-05-05,y\n02/04/2018,2018-04-01,2019-05-05,n\n";
    assert_eq!(judged(sheet, None), Judged::OnLatestDate(day("2018-04-02")));
    assert_eq!(judged(sheet, Some(Moment::Day(day("2019-01-01")))), Judged::OnGivenDay(day("2019-01-01")));
    assert_eq!(judged("ngày sinh,won\n2020-05-05,y\n", None), Judged::Today(day("2026-09-30")));
}

#[test]
fn leads_from_no_file_have_a_column_for_each_path_and_for_their_activity() {
    let mut request: JsonValue = include_str!("../../../examples/request.json").parse().unwrap();
    let id = request["subject_ref"].clone();
    request["snapshot"]["lead_profile"] = json!({"ems_lead_id": id, "children": [{"age": 7}, {"age": 9}], "home": {"city": "Huế"}, "note": "N/A"});
    let snapshot = ScoringRequest::parse(request.to_string().as_bytes()).ok().unwrap().snapshot;
    let messages = snapshot.messages().count().to_string();
    let history = History::new(
        vec![Lead { snapshot, outcome: Outcome::Lost, created_at: None }],
        &testing::rules(json!({})),
    );
    let value = |field: &str| {
        let column = history.column(&Field::parse(field).unwrap()).unwrap();
        column.values[column.codes[0] as usize].text().into_owned()
    };
    let fields = [
        "lead_profile.children.age",
        "lead_profile.Home.City",
        "lead_profile.note",
        "activity.message_count",
    ];
    assert_eq!(fields.map(value), ["7, 9", "Huế", "", &messages]);
}
