use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::testing::{self, codes, outcome, plan};

/// Each row is `(copies, [x, won])`.
fn run(plan: &Plan, rows: &[(usize, [&str; 2])]) -> Report {
    let rows: String =
        rows.iter().map(|(copies, [x, won])| format!("L,{x},{won}\n").repeat(*copies)).collect();
    testing::backtest(format!("id,x,won\n{rows}"), plan).unwrap()
}

fn rule(field: &str, value: impl Into<Value>, points: i32) -> Value {
    testing::rule(field, "eq", value, points)
}

fn warnings(rule: Value, rows: &[(usize, [&str; 2])]) -> Vec<&'static str> {
    codes(&run(&plan(json!({"rules": [rule], "base_score": 50})), rows))
}

/// `a` converts at 60% and `b` at 20%.
const ORDINARY: &[(usize, [&str; 2])] =
    &[(30, ["a", "y"]), (20, ["a", "n"]), (10, ["b", "y"]), (40, ["b", "n"])];

#[test]
fn the_figures_are_those_worked_out_on_paper() {
    let report = run(&plan(json!({"rules": [rule("x", "a", 100)]})), ORDINARY);
    // Of 40 × 60 pairs, 30 × 40 are won, and 30 × 20 + 10 × 40 are tied.
    let auc = 1700.0 / 2400.0;
    assert_eq!((report.leads, report.converted, report.auc), (100, 40, Some(auc)));
    let top = &report.bands[0];
    assert_eq!((top.min_score, top.max_score, top.leads), (90, 100, 50));
    assert_eq!((top.conversion.conversion_rate, top.conversion.lift), (Some(0.6), Some(0.6 / 0.4)));
    assert_eq!(report.bands[1].conversion.conversion_rate, None);
    let gains = report.gains.iter().map(|it| (it.min_score, it.share_of_leads, it.share_of_conversions));
    assert_eq!(gains.collect::<Vec<_>>(), [(100, 0.5, 0.75), (0, 1.0, 1.0)]);
    assert_eq!((report.rules[0].matched, report.rules[0].auc_change_without), (50, Some(0.5 - auc)));
    assert_eq!(report.warnings, []);
}

#[test]
fn each_fault_of_a_rule_has_its_warning() {
    assert_eq!(warnings(rule("z", "a", 5), ORDINARY), ["missing_column"]);
    assert_eq!(warnings(rule("WON", true, 5), ORDINARY), ["reads_outcome"]);
    assert_eq!(warnings(rule("x", "c", 5), ORDINARY), ["never_fires"]);
    assert_eq!(warnings(rule("x", 1, 5), ORDINARY), ["unreadable"]);
    assert_eq!(warnings(rule("x", "a", 5), &ORDINARY[..2]), ["always_fires"]);
    assert_eq!(warnings(rule("x", "a", -5), ORDINARY), ["worse_than_chance", "wrong_sign"]);
    assert_eq!(warnings(rule("x", "b", 5), ORDINARY), ["worse_than_chance", "wrong_sign"]);
    let chatty = json!({"id": "r", "field": "activity.lead_text", "operator": "exists", "points": 5});
    assert_eq!(warnings(chatty, ORDINARY), ["reads_activity"]);
}

#[test]
fn a_split_that_is_too_good_is_a_likely_leak() {
    let certain = [(20, ["a", "y"]), (100, ["b", "y"]), (900, ["b", "n"])];
    assert_eq!(warnings(rule("x", "a", 5), &certain), ["likely_leak"]);
    assert_eq!(warnings(rule("x", "b", -5), &certain), ["likely_leak"]);
    let mostly = [(73, ["a", "y"]), (27, ["a", "n"]), (100, ["b", "y"]), (4_900, ["b", "n"])];
    assert_eq!(warnings(rule("x", "a", 5), &mostly), ["likely_leak"]);
    let lost_reason = [(100, ["a", "n"]), (200, ["b", "y"]), (700, ["b", "n"])];
    assert_eq!(warnings(rule("x", "a", -5), &lost_reason), ["likely_leak"]);
    let strong = [(60, ["a", "y"]), (40, ["a", "n"]), (80, ["b", "y"]), (820, ["b", "n"])];
    assert!(warnings(rule("x", "a", 5), &strong).is_empty());
    let catches_all = [(50, ["a", "y"]), (50, ["a", "n"]), (900, ["b", "n"])];
    assert_eq!(warnings(rule("x", "a", 5), &catches_all), ["likely_leak"]);
}

#[test]
fn a_few_leads_prove_neither_a_leak_nor_a_wrong_sign() {
    assert!(warnings(rule("x", "a", 5), &[(5, ["a", "y"]), (50, ["b", "n"])]).is_empty());
    assert!(warnings(rule("x", "a", 5), &[(2, ["a", "n"]), (10, ["b", "y"]), (40, ["b", "n"])]).is_empty());
}

#[test]
fn doubtful_outcomes_are_told() {
    let rule = || rule("x", "a", 5);
    assert_eq!(warnings(rule(), &[(1, ["a", "n"]), (1, ["b", "0"])]), ["one_outcome"]);
    assert_eq!(warnings(rule(), &[(1, ["a", "Có"]), (1, ["b", " "])]), ["blank_outcomes"]);
}

#[test]
fn ages_need_a_chosen_day() {
    let recent =
        json!({"id": "r", "field": "lead_profile.x", "operator": "within_days", "value": 7, "points": 5});
    let mut plan = plan(json!({"rules": [recent]}));
    let rows = [(1, ["2026-09-29", "y"]), (1, ["2026-01-01", "n"])];
    assert_eq!(run(&plan, &rows).warnings, []);
    plan.as_of.was_chosen = false;
    assert_eq!(run(&plan, &rows).warnings[0].code, "ages_from_now");
}

#[test]
fn positive_values_are_compared_as_text_is() {
    let plan = Plan { outcome: outcome(&["Đã đóng", "won"], &[]), ..plan(json!({})) };
    let rows = [(1, ["", " ĐÃ ĐÓNG"]), (2, ["", "Won"]), (4, ["", "yes"]), (8, ["", ""])];
    assert_eq!(run(&plan, &rows).converted, 3);
    assert_eq!(codes(&run(&plan, &rows)), ["blank_outcomes"]);
    assert_eq!(codes(&run(&plan, &rows[1..3])), ["unseen_positive"]);
}

#[test]
fn with_negative_values_open_deals_are_left_out_and_every_outcome_is_tallied() {
    let rows = [
        (20, ["a", "Đã chốt"]),
        (20, ["b", "Đã chốt"]),
        (30, ["a", "Mất"]),
        (30, ["b", "mất"]),
        (90, ["b", "Đang tư vấn"]),
        (3, ["a", "da chot"]),
        (2, ["a", ""]),
    ];
    let mut plan =
        Plan { outcome: outcome(&["Đã chốt"], &[]), ..plan(json!({"rules": [rule("x", "a", 5)]})) };
    let counted_as_lost = run(&plan, &rows);
    assert!(counted_as_lost.auc > Some(0.6));
    assert_eq!(codes(&counted_as_lost), ["blank_outcomes", "near_miss", "open_outcomes"]);

    plan.outcome = outcome(&["Đã chốt"], &["mất"]);
    let report = run(&plan, &rows);
    assert_eq!((report.leads, report.auc, codes(&report)), (100, Some(0.5), vec!["near_miss"]));
    assert!(report.warnings[0].message.contains("\"da chot\" (3 leads) is left out"));
    let tallied: Vec<_> =
        report.outcomes.iter().map(|it| (it.value.as_str(), it.leads, it.counted_as)).collect();
    use CountedAs::*;
    assert_eq!(
        tallied,
        [
            ("Đã chốt", 40, Converted),
            ("Mất", 60, Lost),
            ("Đang tư vấn", 90, LeftOut),
            ("da chot", 3, LeftOut),
            ("", 2, LeftOut)
        ]
    );
}

#[test]
fn a_rule_that_corrects_another_has_no_wrong_sign_and_a_harmful_one_is_marked() {
    // 2 converts better than the rest together, but worse than the 1s with which it shares the first rule.
    let rows = [
        (80, ["1", "y"]),
        (20, ["1", "n"]),
        (50, ["2", "y"]),
        (50, ["2", "n"]),
        (100, ["0", "y"]),
        (700, ["0", "n"]),
    ];
    let mut rules = [testing::rule("x", "gte", 1, 30), rule("x", 2, -10)];
    rules[1]["id"] = json!("correction");
    let report = run(&plan(json!({"rules": rules})), &rows);
    assert!(report.rules[1].conversion.lift > Some(2.0) && !report.rules[1].harmful);
    assert_eq!((codes(&report), report.rules[0].description.as_str()), (vec![], "x ≥ 1"));
    rules[1]["points"] = json!(10);
    assert!(run(&plan(json!({"rules": rules})), &rows).rules[1].harmful);
}

#[test]
fn many_leads_held_at_a_limit_are_told() {
    let at = |base_score: u8, rule| {
        codes(&run(&plan(json!({"rules": [rule], "base_score": base_score})), ORDINARY))
    };
    assert_eq!(at(0, rule("x", "b", -5)), ["held_at_limit"]);
    assert_eq!(at(99, rule("x", "a", 5)), ["held_at_limit"]);
    assert!(at(95, rule("x", "a", 5)).is_empty());
}

#[test]
fn an_as_of_date_far_from_the_data_is_told() {
    let plan = plan(json!({"rules": [testing::rule("x", "within_days", 3_000, 5)]}));
    let is_told = |date| {
        codes(&run(&plan, &[(1, [date, "y"]), (1, ["2001-01-01", "n"])])).contains(&"as_of_far_from_data")
    };
    assert_eq!(["2025-09-30", "2026-09-20", "2027-03-01"].map(is_told), [true, false, true]);
}

#[test]
fn two_rule_sets_differ_beyond_chance_only_on_enough_leads() {
    let plan =
        Plan { against: Some(testing::rules(json!({}))), ..plan(json!({"rules": [rule("x", "a", 5)]})) };
    let report = run(&plan, ORDINARY);
    let other = report.against.unwrap();
    assert!((other.auc - 0.5).abs() < 1e-12 && other.difference.beyond_chance);
    assert!(report.verdict.contains("better than the other set, beyond chance"), "{}", report.verdict);
    let few: Vec<_> = ORDINARY.iter().map(|&(copies, row)| (copies / 5, row)).collect();
    assert!(!run(&plan, &few).against.unwrap().difference.beyond_chance);
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn the_auc_without_a_rule_is_that_of_a_backtest_without_it(
        rules in prop::collection::vec((0..5, -100..=100, any::<bool>()), 1..6),
    ) {
        let rules: Vec<Value> = rules.iter().enumerate().map(|(id, (least, points, grouped))| json!({
            "id": id, "field": "lead_profile.x", "operator": "gte", "value": least, "points": points,
            "group": grouped.then_some("g"),
        })).collect();
        let rows = [(3, ["0", "n"]), (1, ["1", "y"]), (2, ["2", "n"]), (2, ["3", "y"]), (1, ["4", "n"])];
        let groups = json!([{"id": "g", "min_points": -10, "max_points": 30}]);
        let with = |rules: &[Value]| run(&plan(json!({"rules": rules, "groups": groups})), &rows);
        let (all, rest) = (with(&rules), with(&rules[1..]));
        prop_assert_eq!(all.rules[0].auc_change_without, Some(rest.auc.unwrap() - all.auc.unwrap()));
    }
}
