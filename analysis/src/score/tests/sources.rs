//! A lead scores the same from a CSV file, a workbook and a request.

use domain::{lead::Snapshot, rules::evaluate, values::json::Json};
use proptest::{collection::vec, prelude::*, sample::select};
use rust_xlsxwriter::{Format, Workbook};
use serde_json::Value;

use super::*;

/// No date here settles or needs the order of its column, which is the one thing that a sheet knows and a request cannot.
const TEXTS: &str = r#"|  |N/A|NULL|None|Na|#REF!|<p><br></p>|0000-00-00|15 triệu|1tr5|12.000.000đ|12,500|500.000|6.5|80%|11.0|11|007|5-10 triệu|($1,200.00)|rồi|chưa|t|x|25/09/2026|25/09/2026 14:30|2026-09-30 14:30:00|25 Sep 2026|1790668800|'+84901234567|p:+84901234567|["IELTS","TOEIC"]|^ielts^,^toeic^|ielts; toeic|KH quan tâm, "IELTS""#;
const SPELLINGS: [&str; 3] = ["Trial Class", "trial_class", " TRIAL CLASS "];

/// One value, as each source has it.
#[derive(Clone, Debug)]
struct Sample {
    /// This is what Excel would save in a CSV file.
    saved: String,
    /// A workbook has this number in this format, or else the saved text.
    cell: Option<(f64, &'static str)>,
    sent: Value,
}

fn sample() -> impl Strategy<Value = Sample> {
    let text = |text: &str| Sample { saved: text.into(), cell: None, sent: json!(text) };
    let shown = |number: f64, format, saved: String| Sample {
        sent: json!(saved),
        saved,
        cell: Some((number, format)),
    };
    prop_oneof![
        6 => select(TEXTS.split('|').collect::<Vec<_>>()).prop_map(text),
        1 => (-40..100).prop_map(|quarters| f64::from(quarters) / 4.0).prop_map(|number| {
            Sample { saved: number.to_string(), cell: Some((number, "General")), sent: json!(number) }
        }),
        1 => (1..30).prop_map(move |millions| shown(f64::from(millions) * 1e6, "#,##0 \"₫\"", format!("{millions},000,000 ₫"))),
        1 => (0..100).prop_map(move |percent| shown(f64::from(percent) / 100.0, "0%", format!("{percent}%"))),
        1 => (0..99).prop_map(move |end| shown(f64::from(901_234_500 + end), "0000000000", format!("09012345{end:02}"))),
        2 => (24..31, 0..24, 0..3).prop_map(move |(day, hour, format)| {
            let serial = f64::from(46_265 + day) + f64::from(hour) / 24.0;
            match format {
                0 => shown(serial, "dd/mm/yyyy", format!("{day}/09/2026")),
                1 => shown(serial, "dd/mm/yyyy hh:mm", format!("{day}/09/2026 {hour:02}:00")),
                _ => shown(serial, "yyyy-mm-dd hh:mm:ss", format!("2026-09-{day} {hour:02}:00:00")),
            }
        }),
    ]
}

/// Each rule has its own power of two, so that a score tells which of them matched.
fn config() -> impl Strategy<Value = Value> {
    let conditions = json!([
        ["exists", null],
        ["not_exists", null],
        ["eq", true],
        ["eq", false],
        ["eq", "none"],
        ["neq", "ielts"],
        ["in", ["11", "7"]],
        ["eq", "2026-09-25"],
        ["eq", 80],
        ["gte", 6.5],
        ["lt", 0],
        ["gte", 12_000_000],
        ["starts_with", ["09", "+84"]],
        ["mentions", "quan tâm"],
        ["within_days", 1],
        ["within_days", 5],
        ["within_next_days", 1],
        ["lt", "2026-09-27 12:00"],
    ]);
    let options = json!([
        {}, {"timezone": "Asia/Ho_Chi_Minh"}, {"timezone": "Asia/Ho_Chi_Minh", "local_times": false},
        {"locale": "vi", "timezone": "Asia/Ho_Chi_Minh"}, {"thousands_separator": "."}, {"thousands_separator": ",", "blank_values": ["x"]},
    ]);
    let choice = |among: Value| select(among.as_array().unwrap().clone());
    (vec((choice(conditions), select(&SPELLINGS[..2])), 6), choice(options)).prop_map(
        |(conditions, mut config)| {
            let rules = conditions.into_iter().zip(0..).map(|((condition, column), id)| {
                let mut rule = rule(column, condition[0].as_str().unwrap(), condition[1].clone(), 1 << id);
                rule["id"] = json!(id);
                rule
            });
            config["rules"] = rules.collect();
            config
        },
    )
}

fn as_csv(header: &str, samples: &[Sample]) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["id", header]).unwrap();
    samples
        .iter()
        .zip(0..)
        .for_each(|(sample, id)| csv.write_record([&format!("L{id}"), &sample.saved]).unwrap());
    csv.into_inner().unwrap()
}

fn as_workbook(header: &str, samples: &[Sample]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["id", header]).unwrap();
    for (sample, row) in samples.iter().zip(1..) {
        sheet.write(row, 0, format!("L{row}")).unwrap();
        match sample.cell {
            Some((number, code)) => {
                sheet.write_with_format(row, 1, number, &Format::new().set_num_format(code))
            }
            None => sheet.write(row, 1, &sample.saved),
        }
        .unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

fn as_request(key: &str, sample: &Sample, config: &ScoringConfig) -> u64 {
    let Ok(Json::Object(lead_profile)) = Json::parse(&json!({key: sample.sent}).to_string()) else {
        panic!()
    };
    let snapshot = Snapshot {
        captured_at: testing::as_of().time,
        lead_profile,
        conversations: Vec::new(),
        activity: Default::default(),
    };
    evaluate(&snapshot, config).rule_score.get().into()
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn a_row_scores_the_same_from_a_csv_file_a_workbook_and_a_request(
        samples in vec(sample(), 1..12),
        config in config(),
        name in select(&SPELLINGS[..]),
    ) {
        let config = testing::rules(config);
        let from_file = |content| scores(content, &config, testing::as_of(), None).map(|it| it.0).map_err(|it| it.to_string());
        let from_requests = Ok(samples.iter().map(|sample| as_request(name, sample, &config)).collect::<Vec<_>>());
        prop_assert_eq!(&from_file(as_csv(name, &samples)), &from_requests);
        prop_assert_eq!(&from_file(as_workbook(name, &samples)), &from_requests);
    }
}
