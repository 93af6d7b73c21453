use domain::values::moment;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::testing;

fn plan(config: Value, positive: &[String]) -> Plan {
    Plan {
        config: ScoringConfig::parse(testing::config(config).to_string().as_bytes()).unwrap(),
        outcome: OutcomeColumn::new("won", positive),
        as_of: moment::parse_rfc3339(testing::CAPTURED_AT).unwrap(),
        as_of_was_chosen: true,
    }
}

/// Each row is `(copies, [x, won])`.
fn run(plan: &Plan, rows: &[(usize, [&str; 2])]) -> Report {
    let columns = Columns::new(["x", "won"]);
    let mut backtest = Backtest::new(plan, &columns).unwrap();
    for (copies, row) in rows {
        (0..*copies).for_each(|_| backtest.add(|column| row[column]).unwrap());
    }
    backtest.report()
}

fn rule(field: &str, value: impl Into<Value>, points: i32) -> Value {
    let field = format!("lead_profile.{field}");
    json!({"id": "r", "field": field, "operator": "eq", "value": value.into(), "points": points})
}

fn warnings(rule: Value, rows: &[(usize, [&str; 2])]) -> Vec<&'static str> {
    run(&plan(json!({"rules": [rule]}), &[]), rows).warnings.iter().map(|warning| warning.code).collect()
}

/// `a` converts at 60% and `b` at 20%.
const ORDINARY: &[(usize, [&str; 2])] =
    &[(30, ["a", "y"]), (20, ["a", "n"]), (10, ["b", "y"]), (40, ["b", "n"])];

#[test]
fn the_figures_are_those_worked_out_on_paper() {
    let report = run(&plan(json!({"rules": [rule("x", "a", 100)]}), &[]), ORDINARY);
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
    assert_eq!(warnings(rule("x", "a", -5), ORDINARY), ["wrong_sign"]);
    assert_eq!(warnings(rule("x", "b", 5), ORDINARY), ["wrong_sign"]);
    let chatty = json!({"id": "r", "field": "activity.lead_text", "operator": "exists", "points": 5});
    assert_eq!(warnings(chatty, ORDINARY), ["reads_activity"]);
}

#[test]
fn a_split_that_is_too_good_is_a_likely_leak() {
    let certain = [(20, ["a", "y"]), (100, ["b", "y"]), (900, ["b", "n"])];
    assert_eq!(warnings(rule("x", "a", 5), &certain), ["likely_leak"]);
    assert_eq!(warnings(rule("x", "b", -5), &certain), ["likely_leak"]);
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
    let mut plan = plan(json!({"rules": [recent]}), &[]);
    let rows = [(1, ["2026-09-29", "y"]), (1, ["2026-01-01", "n"])];
    assert_eq!(run(&plan, &rows).warnings, []);
    plan.as_of_was_chosen = false;
    assert_eq!(run(&plan, &rows).warnings[0].code, "ages_from_now");
}

#[test]
fn positive_values_are_compared_as_text_is() {
    let plan = plan(json!({}), &["Đã đóng".into(), "won".into()]);
    let rows = [(1, ["", " ĐÃ ĐÓNG"]), (2, ["", "Won"]), (4, ["", "yes"]), (8, ["", ""])];
    assert_eq!(run(&plan, &rows).converted, 3);
    let codes = |rows| run(&plan, rows).warnings.iter().map(|warning| warning.code).collect::<Vec<_>>();
    assert_eq!(codes(&rows), ["blank_outcomes"]);
    assert_eq!(codes(&rows[1..3]), ["unseen_positive"]);
}

#[test]
fn a_column_is_found_loosely_unless_that_is_ambiguous() {
    let columns = Columns::new([" Lead  Source ", "email", "Email", "budget"]);
    assert_eq!(columns.position("lead source"), Ok(Some(0)));
    assert_eq!(columns.position("Email"), Ok(Some(2)));
    let ambiguous = columns.position("EMAIL").unwrap_err().to_string();
    assert_eq!(ambiguous, "columns 2 and 3 are both named \"EMAIL\"; rename one");
    assert_eq!(columns.nearest("bugdet").unwrap().to_string(), "Did you mean \"budget\"?");
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn auc_is_the_share_of_pairs_won(leads in prop::collection::vec((0..6_i64, any::<bool>()), 0..40)) {
        let mut histogram = Histogram::default();
        leads.iter().for_each(|&(score, won)| histogram.count(domain::values::score::Score::clamped(score), won));
        let side = |won| leads.iter().filter(move |lead| lead.1 == won).map(|lead| lead.0);
        let pairs: Vec<i64> = side(true).flat_map(|a| side(false).map(move |b| (a - b).signum() + 1)).collect();
        let expected = (!pairs.is_empty()).then(|| pairs.iter().sum::<i64>() as f64 / 2.0 / pairs.len() as f64);
        prop_assert_eq!(histogram.auc(), expected);
    }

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
        let with = |rules: &[Value]| run(&plan(json!({"rules": rules, "groups": groups}), &[]), &rows);
        let (all, rest) = (with(&rules), with(&rules[1..]));
        prop_assert_eq!(all.rules[0].auc_change_without, Some(rest.auc.unwrap() - all.auc.unwrap()));
    }
}
