use super::*;

#[test]
fn the_example_scores_75_and_lists_every_rule_in_order() {
    let report = report(&testing::example());
    assert_eq!(report.rule_score.get(), 75);
    let points: Vec<i32> = report.breakdown.iter().map(|rule| rule.points).collect();
    assert_eq!(points, [10, 0, 5, 10, 15, 10, 15, 10, 5, -5, 0, 0]);
}

/// Rules that all match, each given as its points and group.
fn matching(rules: &[(i32, Option<&str>)], groups: Value) -> RuleReport {
    let rule =
        |(id, (points, group))| merged(on_x("eq", 1), json!({"id": id, "points": points, "group": group}));
    let rules: Vec<Value> = rules.iter().copied().enumerate().map(rule).collect();
    report(&testing::request(json!({"x": 1}), json!({"rules": rules, "groups": groups})))
}

#[test]
fn the_sum_is_clamped_once_at_the_end() {
    let score = |points: &[i32]| {
        matching(&points.iter().map(|&it| (it, None)).collect::<Vec<_>>(), Value::Null).rule_score.get()
    };
    assert_eq!(
        [score(&[100, 50, -70]), score(&[-50, 60]), score(&[80, 80]), score(&[-1]), score(&[])],
        [80, 10, 100, 0, 0]
    );
}

#[test]
fn a_group_is_held_within_its_bounds_before_it_joins_the_total() {
    let groups = json!([
        {"id": "top", "max_points": 30}, {"id": "floor", "min_points": -5}, {"id": "free"}, {"id": "unused"},
    ]);
    let rules = [(50, Some("top")), (-10, Some("top")), (-40, Some("floor")), (7, Some("free")), (20, None)];
    let report = matching(&rules, groups);
    let groups: Vec<_> =
        report.groups.iter().map(|it| (it.group_id.as_str(), it.raw_points, it.points)).collect();
    assert_eq!(groups, [("top", 40, 30), ("floor", -40, -5), ("free", 7, 7), ("unused", 0, 0)]);
    assert_eq!((report.rule_score.get(), report.breakdown[0].points), (52, 50));
}

fn decayed(x: i32, points: i32, half_life_days: f64, time: impl Into<Value>) -> (RuleOutcome, i32) {
    let decay = json!({"field": "lead_profile.at", "half_life_days": half_life_days});
    let rule = merged(on_x("eq", 1), json!({"id": "r", "points": points, "decay": decay}));
    let report = report(&testing::request(json!({"x": x, "at": time.into()}), json!({"rules": [rule]})));
    (report.breakdown[0].outcome, report.breakdown[0].points)
}

#[test]
fn points_halve_with_each_half_life_and_ties_go_to_even() {
    let a_week_old = |points, half_life| decayed(1, points, half_life, "2026-09-23T08:00:00Z").1;
    assert_eq!([40, 5, 7, -5, -7].map(|points| a_week_old(points, 7.0)), [20, 2, 4, -2, -4]);
    assert_eq!([14.0, 3.5, 1e-300, 1e300].map(|half_life| a_week_old(100, half_life)), [71, 25, 0, 100]);
    // 0.3 / 0.1 is not 3 in floating point.
    assert_eq!(decayed(1, 100, 0.1, "2026-09-30T00:48:00Z"), (Matched, 12));
    assert_eq!(decayed(1, 100, 1.0, "2026-09-29"), (Matched, 50));
}

#[test]
fn decay_takes_the_latest_readable_time_and_the_future_as_now() {
    assert_eq!(decayed(1, 40, 1.0, json!(["2020-01-01", "soon", "2026-09-29 08:00:00"])), (Matched, 20));
    assert_eq!(decayed(1, 40, 1.0, "2027-01-01"), (Matched, 40));
    assert_eq!(decayed(1, 40, 1e-300, testing::CAPTURED_AT), (Matched, 40));
}

#[test]
fn without_a_time_a_matching_rule_is_unreadable() {
    assert_eq!([decayed(1, 40, 1.0, ""), decayed(1, 40, 1.0, "soon")], [(Unreadable, 0); 2]);
    assert_eq!(decayed(2, 40, 1.0, "soon"), (NotMatched, 0));
}

#[test]
fn keywords_are_found_alike_once_the_text_is_indexed() {
    let text: String = (0..10_000).map(|word| format!("từ{word} ")).collect();
    let absent: Vec<String> = (0..100).map(|word| format!("vắng{word}")).collect();
    let whole = |value| merged(on_x("contains", value), json!({"whole_words": true}));
    let conditions =
        [on_x("contains", absent), whole("từ9999"), whole("ừ9999"), on_x("starts_with", "từ0 t")];
    let rule = |(id, condition)| merged(condition, json!({"id": id, "points": 1}));
    let rules: Vec<Value> = conditions.into_iter().enumerate().map(rule).collect();
    let report = report(&testing::request(json!({"x": text}), json!({"rules": rules})));
    let outcomes: Vec<_> = report.breakdown.iter().map(|rule| rule.outcome).collect();
    assert_eq!(outcomes, [NotMatched, Matched, NotMatched, Matched]);
}
