//! Which columns are learned from, and how their values are read.

use super::*;

/// Each column comes with what its reason must say. Those with none are honest.
fn columns(lead: u64, won: bool) -> [(&'static str, &'static str, String); 24] {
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
        ("Assigned to", "staff", one_of(&["An", "Bình"])),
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
    let report = testing::as_json(&suggestion(&sheet, &Plan { max_rules: 3, ..plan() }).report);
    for (name, expected, _) in columns(0, false) {
        let left_out = report["left_out"].as_array().unwrap().iter().find(|it| it["column"] == name);
        let reason = left_out.map_or("", |it| it["reason"].as_str().unwrap());
        assert!(reason.contains(expected) && reason.is_empty() == expected.is_empty(), "{name}: {reason}");
    }
    assert!(report["auc"].as_f64() < Some(0.85));

    let choices = Choices { keep: vec!["step".into()], ignore: vec!["Source".into()] };
    let found = suggestion(&sheet, &Plan { choices, max_rules: 1, ..plan() });
    assert_eq!((found.columns(), found.reason("source")), (vec!["step"], Some(Reason::Ignored)));
    assert_eq!(found.report.trust, measure::Trust::Leak);
}

#[test]
fn dates_are_left_out_however_they_are_written() {
    let reason = |values: &[&str]| {
        let rows: String =
            (0..60).map(|lead| format!("{},{}\n", values[lead % values.len()], lead % 7 % 2)).collect();
        suggestion(&format!("x,won\n{rows}"), &plan()).reason("x")
    };
    for values in [
        &["29/09/26", "06/08/26"][..],
        &["9/29/26 14:30", "8/6/26 9:00"],
        &["29-Sep-26", "06-Aug-26"],
        &["2026-09", "2026-08"],
        &["46283", "46240.5"],
        &["2026-09-29", "never"],
        &["2026-09-29", "0000-00-00 00:00:00", "2026-08-06"],
    ] {
        assert_eq!(reason(values), Some(Reason::Dates), "{values:?}");
    }
    for values in [["2-4-6", "3-5-7"], ["18-24", "25-34"], ["45000", "90000"]] {
        assert_eq!(reason(&values), None, "{values:?}");
    }
}

#[test]
fn amounts_among_prose_give_numeric_rules_and_the_rest_is_reported() {
    let found =
        suggestion(&include_str!("exports/amounts-in-prose.csv").replacen("enrolled", "won", 1), &plan());
    let json = found.config.to_json();
    assert!(json.contains("\"gte\"") && !json.contains("triệu"), "{json}");
    assert!(found.report.ranking.auc > Some(0.68));
    assert_eq!(testing::codes(&found.report), ["unreadable"]);
}

#[test]
fn unreadable_numbers_are_reported_also_where_no_rule_reads_their_column() {
    let cell =
        |lead: u64, _| if lead.is_multiple_of(4) { ",about ten".into() } else { format!(",{}", lead % 30) };
    let notes = testing::notes(&suggestion(&leads(200, 1, 0.0, ",spend", cell), &plan()).report);
    assert!(["“spend”", "“about ten”", ": 50"].iter().all(|part| notes.contains(part)), "{notes}");
}

#[test]
fn percentages_are_numbers() {
    let found = suggestion(include_str!("exports/suggest-percent.csv"), &plan());
    assert!(found.report.ranking.auc > Some(0.68) && found.columns().contains(&"video watched"));
}

#[test]
fn a_column_settles_the_separator_that_its_rules_need() {
    let amount = |lead: u64, won: bool| {
        format!(",{}", ["200.000", "900.000", "1.500.000"][lead as usize % 2 + usize::from(won)])
    };
    let sheet = leads(200, 5, 0.0, ",spend", amount);
    let found = suggestion(
        &sheet,
        &Plan { choices: Choices { keep: vec!["spend".into()], ignore: vec![] }, ..plan() },
    );
    assert!(
        found.config.to_json().contains(r#""thousands_separator":".""#) && found.columns().contains(&"spend")
    );
    assert!(found.on(&sheet).parts.rules.iter().all(|rule| rule.unreadable == 0));
}

#[test]
fn a_rule_matches_the_leads_that_it_was_fitted_to() {
    for cells in [
        &["", "no", "yes"][..],
        &["", "7", "n/a", "0.25"],
        &["", "n/a", "Huế", "HUẾ", "Vinh"],
        &["", "2016-09-01", "2016-09-30", "2027-01-01"],
        &["", "a;b", "b", "a", "b;a"],
        &["", "\"^a^,^b^\"", "^b^", "^a^"],
    ] {
        for &best in cells {
            // Were the rules to match other leads than the learner thinks, they would not rank these as well.
            let row = |lead: usize| {
                let cell = cells[lead % cells.len()];
                format!("{cell},{}\n", (cell == best) != lead.is_multiple_of(13))
            };
            let sheet = format!("x,won\n{}", (0..130).map(row).collect::<String>());
            let choices = Choices { keep: vec!["x".into()], ignore: vec![] };
            let found = suggestion(&sheet, &Plan { choices, ..plan() });
            let (held_out, written) =
                (found.report.ranking.auc.unwrap(), found.on(&sheet).ranking.auc.unwrap());
            assert!(
                written > 0.6 && written > held_out - 0.06,
                "{best:?} of {cells:?}: {held_out} {written}"
            );
        }
    }
}

#[test]
fn a_file_with_too_many_columns_is_refused_before_it_is_read() {
    let header: String = (0..1_001).map(|column| format!("c{column},")).collect();
    let sheet = format!("{header}won\n{}y\n", "1,".repeat(1_001));
    let refusal = testing::export(sheet, &testing::options(testing::outcome(&[], &[]))).err();
    assert!(matches!(refusal, Some(Error::TooWide { columns: 1_002, .. })));
}
