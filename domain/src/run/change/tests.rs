use proptest::{collection::btree_map, option, prelude::*, sample::select};
use serde_json::{Value, json};

use super::{ChangeCause::*, *};
use crate::{
    ai::Assessment,
    rules,
    run::blend,
    testing::{self, example, with},
};

/// A request, and the score that the AI gave if it answered.
type Run = (Value, Option<i64>);

/// Returns the change, and the difference in `final_score`.
fn change(old: &Run, new: &Run) -> (Change, i32) {
    let [old, new] = [old, new].map(|(body, ai_score)| {
        let request = testing::parse(body).unwrap();
        let weights = request.scoring_config.weights;
        let answer = ai_score.filter(|_| weights.wants_ai()).map(|score| {
            let (score, reasoning) = (Score::clamped(score), String::new());
            Ok(Assessment {
                score,
                confidence: 1.0,
                reasoning,
                evidence: vec![],
                usage: None,
                prompt_version: "",
            })
        });
        let result =
            blend::conclude(rules::evaluate(&request.snapshot, &request.scoring_config), weights, answer);
        (request, result)
    });
    let [old, new] = [&old, &new].map(|(request, result)| ScoredRun {
        snapshot: &request.snapshot,
        config: &request.scoring_config,
        result,
    });
    (Change::between(old, new), new.final_score() - old.final_score())
}

fn assert_rule_changes(new: Value, expected: &[(&str, i32, ChangeCause)]) {
    let (change, _) = change(&(example(), None), &(new, None));
    let found: Vec<_> = change.rules.iter().map(|it| (it.rule_id.as_str(), it.points, it.cause)).collect();
    assert_eq!(found, expected);
}

fn weighted(body: Value, ai_tenths: u8) -> Value {
    let body = with(body, "/scoring_config/ai_weight", f64::from(ai_tenths) / 10.0);
    with(body, "/scoring_config/rule_weight", f64::from(10 - ai_tenths) / 10.0)
}

#[test]
fn each_rule_names_what_moved_it() {
    let later = with(example(), "/snapshot/captured_at", "2026-10-20T08:00:00Z");
    let with_email = with(later, "/snapshot/lead_profile/email", "lan@example.com");
    let edited = with(with_email, "/scoring_config/rules/0/points", 12);
    assert_rule_changes(
        edited,
        &[
            ("gone-quiet", -20, Time),
            ("new-this-week", -10, Time),
            ("has-email", 5, Lead),
            ("has-phone", 2, Rules),
        ],
    );
}

#[test]
fn a_renamed_rule_is_one_deleted_and_one_added() {
    let renamed = with(example(), "/scoring_config/rules/0/id", "phone");
    assert_rule_changes(renamed, &[("has-phone", -10, Rules), ("phone", 10, Rules)]);
}

#[test]
fn messages_that_grew_too_old_to_send_are_lost_to_time() {
    let later = with(example(), "/snapshot/captured_at", "2027-01-20T08:00:00Z");
    assert_rule_changes(
        with(later, "/snapshot/conversations", json!([])),
        &[
            ("gone-quiet", -20, Time),
            ("asked-price", -15, Time),
            ("new-this-week", -10, Time),
            ("engaged", -10, Time),
        ],
    );
}

#[test]
fn the_ai_and_the_weights_are_told_apart() {
    let other = |old: Run, new: Run| change(&old, &new).0.other;
    let (none, hybrid) = (OtherChanges::default(), || weighted(example(), 4));
    assert_eq!(other((hybrid(), Some(85)), (hybrid(), Some(35))), OtherChanges { ai: -20, ..none });
    assert_eq!(other((hybrid(), Some(85)), (hybrid(), None)), OtherChanges { ai: -4, ..none });
    assert_eq!(other((example(), None), (hybrid(), Some(85))), OtherChanges { weights: 4, ..none });
    let without_phone = with(hybrid(), "/snapshot/lead_profile/phone", "");
    assert_eq!(other((hybrid(), Some(85)), (without_phone, Some(85))), OtherChanges { weights: 4, ..none });
}

#[test]
fn the_base_score_the_groups_and_the_clamp_have_their_own_parts() {
    let grouped = with(example(), "/scoring_config/groups", json!([{"id": "g", "max_points": 4}]));
    let new = with(with(grouped, "/scoring_config/rules/0/group", "g"), "/scoring_config/base_score", 50);
    let (change, difference) = change(&(example(), None), &(new, None));
    assert_eq!(change.other, OtherChanges { base_score: 50, groups: -6, clamp: -19, ai: 0, weights: 0 });
    assert_eq!((change.rules.len(), difference), (0, 25));
}

fn any_run() -> impl Strategy<Value = Run> {
    let condition = select(vec![
        json!({"field": "lead_profile.n", "operator": "gte", "value": 1}),
        json!({"field": "lead_profile.at", "operator": "within_days", "value": 9}),
        json!({"field": "lead_profile.at", "operator": "exists", "decay": {"field": "lead_profile.at", "half_life_days": 5}}),
    ]);
    let rules = btree_map(0..6, (condition, -100..=100, any::<bool>()), 0..6);
    let lead = (0..2, 1..10, 10..30);
    (rules, lead, 0..=100, 0..40_i32, 0..=10_u8, option::of(0..=100_i64)).prop_map(
        |(rules, (n, contacted, today), base_score, cap, ai_tenths, ai_score)| {
            let rules = rules.into_iter().map(|(id, (condition, points, grouped))| {
                testing::merged(
                    condition,
                    json!({"id": id, "points": points, "group": grouped.then_some("g")}),
                )
            });
            let groups = json!([{"id": "g", "min_points": -cap, "max_points": cap}]);
            let config =
                json!({"rules": Value::from_iter(rules), "groups": groups, "base_score": base_score});
            let body = testing::request(json!({"n": n, "at": format!("2026-09-0{contacted}")}), config);
            let body = with(body, "/snapshot/captured_at", format!("2026-09-{today}T08:00:00Z"));
            (weighted(body, ai_tenths), ai_score)
        },
    )
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn the_parts_add_up_to_the_change_in_the_final_score(old in any_run(), new in any_run()) {
        let (Change { rules, other }, difference) = change(&old, &new);
        let OtherChanges { ai, weights, groups, clamp, base_score } = other;
        let by_rules: i32 = rules.iter().map(|rule| rule.points).sum();
        prop_assert_eq!(by_rules + ai + weights + groups + clamp + base_score, difference);
    }

    #[test]
    fn the_same_rules_are_never_the_cause(old in any_run(), (new, _) in any_run()) {
        let new = with(new, "/scoring_config", old.0["scoring_config"].clone());
        prop_assert!(change(&old, &(new, None)).0.rules.iter().all(|rule| rule.cause != Rules));
    }
}
