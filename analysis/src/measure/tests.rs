use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::{
    history::Outcome,
    testing::{self, Plan, as_json, codes, plan},
};

/// Each row is `(copies, [x, won])`.
fn run(plan: &Plan, rows: &[(usize, [&str; 2])]) -> Report {
    let rows: String = rows.iter().map(|(copies, [x, won])| format!("{x},{won}\n").repeat(*copies)).collect();
    testing::backtest(format!("x,won\n{rows}"), plan).unwrap()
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
    assert_eq!((report.ranking.leads, report.ranking.converted, report.ranking.auc), (100, 40, Some(auc)));
    let top = &report.ranking.bands[0];
    assert_eq!((top.min_score, top.max_score, top.leads), (90, 100, 50));
    assert_eq!((top.conversion.conversion_rate, top.conversion.lift), (Some(0.6), Some(0.6 / 0.4)));
    assert_eq!(report.ranking.bands[1].conversion.conversion_rate, None);
    let gains =
        report.ranking.gains.iter().map(|it| (it.min_score, it.share_of_leads, it.share_of_conversions));
    assert_eq!(gains.collect::<Vec<_>>(), [(100, 0.5, 0.75), (0, 1.0, 1.0)]);
    assert_eq!(
        (report.parts.rules[0].matched, report.parts.rules[0].auc_change_without),
        (50, Some(0.5 - auc))
    );
    assert!(codes(&report).is_empty());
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
fn an_outcome_that_no_lead_has_is_told() {
    assert_eq!(warnings(rule("x", "a", 5), &[(1, ["a", "n"]), (1, ["b", "0"])]), ["one_outcome"]);
    let mut plan = plan(json!({}));
    plan.options.outcome = testing::outcome(&["y", "signed"], &["n"]);
    let report = run(&plan, ORDINARY);
    assert_eq!(codes(&report), ["unseen_positive"]);
    assert_eq!(
        report.origin.outcomes.iter().map(|it| it.counted_as).collect::<Vec<_>>(),
        [Outcome::Converted, Outcome::Lost]
    );
}

#[test]
fn a_rule_on_a_date_of_the_export_is_doubted_but_one_on_a_birth_date_is_not() {
    let told = |column: &str| {
        let plan = plan(json!({"rules": [testing::rule(column, "within_days", 7, 5)]}));
        codes(&testing::backtest(format!("{column},won\n2026-09-29,y\n2026-01-01,n\n"), &plan).unwrap())
    };
    assert_eq!([told("last call"), told("birth date")], [vec!["reads_date"], vec![]]);
}

/// `x` is honest, and nine in ten buyers have a `code`.
fn with_a_leak(plan: &Plan) -> Report {
    let row = |&(copies, [x, won]): &(usize, [&str; 2])| {
        let rows = (0..3 * copies)
            .map(|it| format!("{x},{},{won}\n", if won == "y" && it % 10 > 0 { "S" } else { "" }));
        rows.collect::<String>()
    };
    testing::backtest(format!("x,code,won\n{}", ORDINARY.iter().map(row).collect::<String>()), plan).unwrap()
}

fn leaking_rules() -> Value {
    json!({"rules": [rule("x", "a", 30), {"id": "code", "field": "lead_profile.code", "operator": "exists", "points": 20}]})
}

#[test]
fn beside_a_leak_an_honest_rule_is_not_harmful_and_the_leak_is_marked() {
    let report = with_a_leak(&plan(leaking_rules()));
    let marks: Vec<_> = report.parts.rules.iter().map(|rule| (rule.harmful, rule.leak)).collect();
    assert_eq!(marks, [(false, false), (false, true)]);
    assert_eq!(
        (report.trust, report.call.is_none(), codes(&report)),
        (Trust::Leak, true, vec!["likely_leak"])
    );
    assert_eq!(report.parts.auc_without_leaks, Some(1700.0 / 2400.0));
}

#[test]
fn a_leak_wins_no_comparison_in_either_set() {
    let honest = || json!({"rules": [rule("x", "a", 30)]});
    for (own, other, code) in
        [(leaking_rules(), honest(), "likely_leak"), (honest(), leaking_rules(), "against_rules")]
    {
        let report = with_a_leak(&Plan { against: Some(testing::rules(other)), ..plan(own) });
        let comparison = report.parts.against.as_ref().unwrap();
        assert_eq!((comparison.difference.auc_difference, comparison.without_leaks), (0.0, true));
        assert_eq!(codes(&report), [code]);
    }
}

#[test]
fn no_cut_off_is_advised_where_a_wider_one_converts_better() {
    let rules = json!({"rules": [rule("x", "top", 90), {"id": 2, "field": "lead_profile.x", "operator": "eq", "value": "a", "points": 50}]});
    let rows = [
        (100, ["top", "y"]),
        (100, ["top", "n"]),
        (80, ["a", "y"]),
        (20, ["a", "n"]),
        (30, ["b", "y"]),
        (670, ["b", "n"]),
    ];
    assert_eq!(run(&plan(rules), &rows).call.unwrap().gain.min_score, 50);
}

#[test]
fn no_cut_off_is_advised_that_reaches_fewer_buyers_than_calling_at_random() {
    let rules = json!({"rules": [rule("x", "top", 90), {"id": 2, "field": "lead_profile.x", "operator": "eq", "value": "a", "points": 50}]});
    let rows = [
        (27, ["top", "y"]),
        (93, ["top", "n"]),
        (200, ["a", "y"]),
        (200, ["a", "n"]),
        (73, ["b", "y"]),
        (407, ["b", "n"]),
    ];
    let report = run(&plan(rules), &rows);
    assert!(report.ranking.cutoffs[0].conversion.lift < Some(1.0));
    assert_eq!(report.call.unwrap().gain.min_score, 50);
}

#[test]
fn a_high_auc_on_a_handful_of_leads_is_too_few_and_not_chance() {
    let plan = plan(json!({"rules": [rule("x", "a", 5)]}));
    let few = run(&plan, &[(3, ["a", "y"]), (1, ["b", "y"]), (1, ["a", "n"]), (4, ["b", "n"])]);
    assert!(few.ranking.auc > Some(0.77));
    let even = run(&plan, &[(200, ["a", "y"]), (200, ["b", "y"]), (200, ["a", "n"]), (200, ["b", "n"])]);
    assert_eq!([few.trust, even.trust], [Trust::TooFewLeads, Trust::Chance]);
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
    assert!(report.parts.rules[1].conversion.lift > Some(2.0) && !report.parts.rules[1].harmful);
    assert_eq!(
        (codes(&report), &as_json(&report)["rules"][0]["description"]),
        (vec![], &json!("x is at least 1"))
    );
    rules[1]["points"] = json!(10);
    assert!(run(&plan(json!({"rules": rules})), &rows).parts.rules[1].harmful);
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
    let other = report.parts.against.as_ref().unwrap();
    assert!((other.auc - 0.5).abs() < 1e-12 && other.difference.beyond_chance);
    assert!(as_json(&report)["verdict"].to_string().contains("better than the other set, beyond chance"));
    let few: Vec<_> = ORDINARY.iter().map(|&(copies, row)| (copies / 5, row)).collect();
    assert!(!run(&plan, &few).parts.against.unwrap().difference.beyond_chance);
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
        prop_assert_eq!(all.parts.rules[0].auc_change_without, Some(rest.ranking.auc.unwrap() - all.ranking.auc.unwrap()));
    }
}
