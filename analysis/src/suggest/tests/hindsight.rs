//! What an export knows that a new lead does not.

use super::*;
use crate::history::Leak;

#[test]
fn dates_and_repeated_rows_give_no_rules() {
    for (name, sheet, leads) in [
        ("age", include_str!("exports/age.csv"), 600),
        ("closing date", include_str!("exports/closing-date.csv"), 600),
        ("modified date", include_str!("exports/modified-date.csv"), 600),
        ("repeated rows", include_str!("exports/repeated-rows.csv"), 300),
        ("repeated leads", include_str!("exports/repeated-leads.csv"), 200),
    ] {
        let sheet = sheet.replacen("enrolled", "won", 1);
        let without_ids: String =
            sheet.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect();
        for sheet in [&sheet, &without_ids] {
            let found = suggestion(sheet, &plan());
            assert_eq!((found.columns(), found.report.ranking.leads), (vec![], leads), "{name}");
        }
    }
}

#[test]
fn a_date_that_is_kept_gives_rules_on_its_age() {
    let plan = Plan { choices: Choices { keep: vec!["date_modified".into()], ignore: vec![] }, ..plan() };
    let found = suggestion(&include_str!("exports/modified-date.csv").replacen("enrolled", "won", 1), &plan);
    assert!(found.config.to_json().contains("_days"), "{}", found.config.to_json());
}

#[test]
fn open_deals_are_left_out_once_the_lost_ones_are_named() {
    let sheet = include_str!("exports/open-deals.csv").replacen("stage", "won", 1);
    let found =
        suggestion_with(&sheet, &plan(), &testing::options(testing::outcome(&["Payment Done"], &["Lost"])));
    assert_eq!((found.report.ranking.leads, found.columns()), (367, vec![]));
}

#[test]
fn unclear_outcomes_stop_the_reading() {
    for (sheet, column, positive, negative, listed) in [
        (
            include_str!("exports/open-deals.csv"),
            "stage",
            &["Payment Done"][..],
            &[][..],
            "\"Call Delayed\" (55)",
        ),
        (include_str!("exports/blank-outcomes.csv"), "enrolled", &[], &[], "blank (75)"),
        (include_str!("exports/near-miss.csv"), "stage", &["Đã chốt"], &[], "\"da chot\" (41)"),
        (include_str!("exports/near-miss.csv"), "stage", &["Đã chốt"], &["Không mua"], "\"da chot\" (41)"),
    ] {
        let options = testing::options(testing::outcome(positive, negative));
        let error = testing::export(sheet.replacen(column, "won", 1), &options).err().unwrap().to_string();
        assert!(error.contains(listed), "{error}");
    }
}

/// One lead comes every four hours. Staff take ten days to rate a lead, book its trial and decide it.
fn school(count: u64, with_open_leads: bool, best_campaign: impl Fn(u64) -> u64) -> String {
    let mut random = Random(11);
    let row = |lead: u64| {
        let (created, campaign) =
            (testing::as_of().time - TimeDelta::hours(4 * lead as i64), random.bits() % 4);
        let won = random.fraction() < if campaign == best_campaign(lead) { 0.5 } else { 0.15 };
        let is_warm = random.fraction() < if won { 0.8 } else { 0.45 };
        let (rating, trial, stage) = match lead < 60 {
            true => ("", "no", if with_open_leads { "open" } else { "n" }),
            false => (
                if is_warm { "warm" } else { "cool" },
                if is_warm { "yes" } else { "no" },
                if won { "y" } else { "n" },
            ),
        };
        format!("{},c{campaign},{rating},{trial},{stage}\n", created.to_rfc3339())
    };
    format!("Ngày tạo,campaign,heat,trial,won\n{}", (0..count).map(row).collect::<String>())
}

fn of_school(sheet: &str) -> Suggestion {
    suggestion_with(sheet, &plan(), &testing::options(testing::outcome(&[], &["n"])))
}

#[test]
fn columns_that_open_or_newest_leads_lack_are_left_out_and_the_rest_are_learned_from() {
    let with_open = school(1_000, true, |_| 0);
    let undated: String =
        with_open.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect();
    for sheet in [school(1_000, false, |_| 0), with_open, undated] {
        let found = of_school(&sheet);
        assert_eq!(found.columns(), ["campaign"]);
        assert!(matches!(found.reason("trial"), Some(Reason::Leak(Leak::FilledInLate { .. }))));
        assert!(matches!(found.reason("heat"), Some(Reason::Leak(_))));
    }
}

#[test]
fn the_auc_is_from_later_leads_without_the_youngest() {
    // The best campaign changes for the newest quarter of the leads, which random folds would not notice.
    let report = of_school(&school(2_000, false, |lead| u64::from(lead < 560))).report;
    let learning = report.parts.learning.as_ref().unwrap();
    assert!(
        report.ranking.auc < Some(0.56) && learning.training_auc > Some(0.62),
        "{:?}",
        report.ranking.auc
    );
    assert!(
        (560..=585).contains(&learning.later_leads.unwrap()) && testing::notes(&report).contains("too young")
    );
}
