use chrono::TimeDelta;
use serde_json::Value;

use super::*;
use crate::{learn::Random, testing};

const HEADER: &str = "source,budget,last_contact,trial,courses,visits,city";

/// A made-up lead's cells, and the log-odds that the planted rules give it.
fn lead(random: &mut Random) -> (String, f64) {
    let mut pick = |count: u64| random.bits() % count;
    let source = ["Referral", "Facebook", "Google", "Website", "Event"][pick(5) as usize];
    let (budget, age, trial) = (pick(20) * 1_000_000, pick(90), pick(3) == 0);
    let courses = ["^ielts^", "\"^ielts^,^kids^\"", "^toeic^", "^kids^", ""][pick(5) as usize];
    let planted = [
        (source == "Referral", 1.5),
        (budget >= 12_000_000, 1.2),
        (age <= 20, 1.4),
        (trial && courses.contains("ielts"), 2.0),
    ];
    let day = testing::as_of().time.date_naive() - TimeDelta::days(age as i64);
    let city = ["Huế", "Vinh", "Hà Nội"][pick(3) as usize];
    let cells =
        format!("{source},{budget},{day},{},{courses},{},{city}", if trial { "yes" } else { "no" }, pick(40));
    (cells, planted.iter().filter(|rule| rule.0).map(|rule| rule.1).sum::<f64>() - 2.5)
}

/// `more` gives further cells from a lead's number and outcome. A `signal` of 0 makes outcomes random.
fn leads(count: u64, seed: u64, signal: f64, header: &str, more: impl Fn(u64, bool) -> String) -> String {
    let mut random = Random(seed);
    let row = |number| {
        let (cells, log_odds) = lead(&mut random);
        let won = random.fraction() < 1.0 / (1.0 + (-signal * log_odds).exp());
        format!("{cells},{won}{}\n", more(number, won))
    };
    format!("{HEADER},won{header}\n{}", (0..count).map(row).collect::<String>())
}

fn plain_leads(count: u64, seed: u64, signal: f64) -> String {
    leads(count, seed, signal, "", |_, _| String::new())
}

fn plan() -> SuggestPlan {
    let outcome = testing::outcome(&[], &[]);
    SuggestPlan {
        outcome,
        as_of: testing::as_of(),
        ignore: vec![],
        keep: vec![],
        max_rules: 25,
        notation: Notation::default(),
    }
}

fn suggestion(sheet: &str, plan: &SuggestPlan) -> Suggestion {
    suggest(&mut testing::sheet(sheet), plan).unwrap()
}

#[test]
fn planted_rules_are_recovered_and_the_reported_auc_holds_on_fresh_leads() {
    let found = suggestion(&plain_leads(3_000, 1, 1.0), &plan());
    let mut rules: Vec<_> = found.report.rules.iter().collect();
    rules.sort_by_key(|rule| -rule.points.abs());
    let mut largest: Vec<&str> = rules[..4].iter().map(|rule| rule.description.as_str()).collect();
    largest.sort_unstable();
    let planted = [
        "budget is 12,000,000 or more",
        "last contact is within the last 20 days",
        "source is Referral",
        "trial is yes, and courses includes ielts",
    ];
    assert_eq!(largest, planted, "{}", found.config);
    assert!(rules[4..].iter().all(|rule| 3 * rule.points.abs() < rules[3].points), "{}", found.config);
    assert!(found.left_out.is_empty() && found.report.warnings.is_empty(), "{:?}", found.report.warnings);

    let fresh =
        testing::backtest(plain_leads(6_000, 2, 1.0), &testing::plan(found.config.parse().unwrap())).unwrap();
    let [low, high] = found.report.auc_interval.unwrap();
    assert!((low..=high).contains(&fresh.auc.unwrap()) && high - low < 0.05, "{low} {high} {:?}", fresh.auc);
    assert!(fresh.gains.iter().all(|gain| (1..100).contains(&gain.min_score)));
}

#[test]
fn outcomes_that_are_random_give_no_rules() {
    for seed in 0..6 {
        let found = suggestion(&plain_leads(500, seed, 0.0), &plan());
        assert!(
            found.config.contains("\"rules\": []") && found.report.verdict.starts_with("No signal"),
            "{}",
            found.config
        );
    }
}

#[test]
fn the_rules_do_not_depend_on_how_the_file_is_written() {
    let plan = SuggestPlan { max_rules: 4, ..plan() };
    let sheet = plain_leads(500, 3, 1.0);
    let found = suggestion(&sheet, &plan);
    assert!((1..=4).contains(&found.report.rules.len()));
    let respell = |cell: &str| match cell.parse::<chrono::NaiveDate>() {
        Ok(day) => day.format("%d/%m/%Y").to_string(),
        Err(_) => cell.replace("yes", "t").replace("no", "f"),
    };
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(sheet.as_bytes()).into_records();
    let reversed: String =
        rows.map(|row| row.unwrap().iter().rev().map(respell).collect::<Vec<_>>().join(";") + "\n").collect();
    assert_eq!(suggestion(&reversed, &plan).config, found.config);
}

/// Each with what its reason must say. Those with none are honest.
fn columns(lead: u64, won: bool) -> [(&'static str, &'static str, String); 23] {
    let one_of = |values: &[&str]| values[lead as usize % values.len()].to_owned();
    let only_if = |is_filled: bool, text: String| if is_filled { text } else { String::new() };
    [
        ("Lead No", "an id", (7_000 + lead).to_string()),
        ("ref", "an id", format!("{:016x}", Random(lead).bits())),
        ("Họ và tên", "name", one_of(&["Nguyễn An", "Trần Bình"])),
        ("reach", "contact", format!("p{}@example.com", lead % 9)),
        ("SĐT", "contact", format!("'+8490{lead:07}")),
        ("Mobile", "contact", (900_000_000 + lead % 50 * 1_371).to_string()),
        ("said", "free text", format!("call me back about the fee at {lead}")),
        ("Giới tính", "gender", one_of(&["1", "2"])),
        ("g", "gender", one_of(&["Nam", "Nữ"])),
        ("StudentReligion", "religion", one_of(&["a", "b", "c"])),
        ("why", "leak", only_if(!won && lead.is_multiple_of(3), one_of(&["price", "far"]))),
        ("method", "leak", if won && lead.is_multiple_of(2) { "card".into() } else { "N/A".into() }),
        ("fee", "leak", if won { (lead % 7 + 1).to_string() } else { "0".into() }),
        ("step", "leak", if won { "signed".into() } else { one_of(&["met", "called"]) }),
        ("Lý do rớt", "leak", only_if(!won && lead.is_multiple_of(40), "Giá".into())),
        ("Tên PH", "name", one_of(&["Chị Lan", "Anh Tú"])),
        ("country", "the same", "VN".into()),
        ("age", "", (18 + lead % 40).to_string()),
        ("campaign_id", "", (5_000 + lead % 12 * 37).to_string()),
        ("Campaign name", "", one_of(&["Tet", "Summer"])),
        ("contact", "", one_of(&["cellular", "telephone"])),
        ("Do Not Email", "", one_of(&["Yes", "No"])),
        ("income", "", (20_000 + Random(lead).bits() % 90_000).to_string()),
    ]
}

#[test]
fn what_must_not_be_learned_from_is_left_out_with_its_reason() {
    let header: String = columns(0, false).iter().map(|column| format!(",{}", column.0)).collect();
    let sheet = leads(400, 4, 1.0, &header, |lead, won| {
        columns(lead, won).map(|column| format!(",{}", column.2)).concat()
    });
    let found = suggestion(&sheet, &SuggestPlan { max_rules: 3, ..plan() });
    for (name, expected, _) in columns(0, false) {
        let reason = found.left_out.iter().find(|it| it.column == name).map_or("", |it| &it.reason);
        assert!(reason.contains(expected) && reason.is_empty() == expected.is_empty(), "{name}: {reason}");
    }
    assert!(found.report.auc < Some(0.85));

    let plan =
        SuggestPlan { keep: vec!["step".into()], ignore: vec!["Source".into()], max_rules: 1, ..plan() };
    let found = suggestion(&sheet, &plan);
    assert_eq!((found.report.auc, found.left_out[0].column.as_str()), (Some(1.0), "source"));
}

/// Why a column of these values, each lead's in turn, is left out. Empty if it is kept.
fn reason_for(values: &[&str]) -> String {
    let sheet = leads(120, 6, 1.0, ",x", |lead, _| format!(",{}", values[lead as usize % values.len()]));
    let found = suggestion(&sheet, &SuggestPlan { max_rules: 1, ..plan() });
    found.left_out.into_iter().find(|it| it.column == "x").map(|it| it.reason).unwrap_or_default()
}

#[test]
fn dates_that_cannot_be_read_as_ages_never_become_rules() {
    for values in [
        ["29/09/26", "06/08/26"],
        ["9/29/26 14:30", "8/6/26 9:00"],
        ["29-Sep-26", "06-Aug-26"],
        ["2026-09", "2026-08"],
        ["46283", "46240.5"],
        ["2026-09-29", "never"],
    ] {
        let reason = reason_for(&values);
        assert!(reason.starts_with("it has dates") && reason.contains(values[0]), "{values:?}: {reason}");
    }
    for values in [["2-4-6", "3-5-7"], ["18-24", "25-34"], ["1.2.10", "1.3.11"], ["45000", "90000"]] {
        assert_eq!(reason_for(&values), "", "{values:?}");
    }
}

#[test]
fn zero_dates_do_not_hide_a_column_of_dates() {
    assert_eq!(reason_for(&["2026-09-29", "0000-00-00 00:00:00", "2026-08-06"]), "");
}

#[test]
fn amounts_as_people_type_them_set_the_locale() {
    let amount = |lead: u64, won: bool| {
        format!(",{} triệu", lead % 10 + if won && !lead.is_multiple_of(3) { 4 } else { 1 })
    };
    let found = suggestion(&leads(500, 5, 0.0, ",spend", amount), &SuggestPlan { max_rules: 2, ..plan() });
    let config: Value = found.config.parse().unwrap();
    assert_eq!(config["locale"], "vi");
    assert!(
        found.report.rules[0].description.starts_with("spend") && found.report.rules[0].unreadable == 0,
        "{config}"
    );
}

#[test]
fn a_rule_matches_the_leads_that_it_was_fitted_to() {
    let cells = [
        "",
        "no",
        "yes",
        "7",
        "n/a",
        "0.25",
        "Huế",
        "HUẾ",
        "2026-09-01",
        "2026-09-30",
        "2027-01-01",
        "a;b",
        "b",
        "a",
        "b;a",
    ];
    for (kinds, width) in [
        (&[0, 1, 2][..], 4),
        (&[0, 3, 4, 5], 3),
        (&[0, 4, 6, 7], 4),
        (&[0, 8, 9, 10], 3),
        (&[0, 11, 12, 13, 14], 2),
    ] {
        let rows: String =
            (0..60).map(|lead| format!("{},{}\n", cells[kinds[lead % kinds.len()]], lead % 2)).collect();
        let sheet = format!("x,won\n{rows}");
        let sample =
            LeadSample::read(&mut testing::sheet(&sheet), &plan().outcome, 1, Notation::default()).unwrap();
        let Binned { feature, meaning } =
            bins::bin(&Column::new("x", 0, &sample), Notation::default(), testing::as_of().time)
                .unwrap()
                .remove(0);
        assert_eq!(feature.width, width, "{kinds:?}");
        for chosen in 1..1 << (width - 1) {
            let bins: learn::BinSet = (1..width as u8).filter(|bin| chosen >> (bin - 1) & 1 == 1).collect();
            let mut rule = serde_json::json!(meaning.condition(bins, 99).0);
            (rule["id"], rule["points"]) = (1.into(), 5.into());
            let report =
                testing::backtest(&sheet, &testing::plan(serde_json::json!({"rules": [rule]}))).unwrap();
            assert_eq!(
                report.rules[0].matched as usize,
                feature.bins.iter().filter(|&&bin| bins.contains(bin)).count(),
                "{rule}"
            );
        }
    }
}
