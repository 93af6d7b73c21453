use chrono::{DateTime, TimeDelta, Utc};
use proptest::{collection::vec, option, prelude::*, sample::select};

use super::*;
use crate::rules::refresh::REFRESH_POINTS;

fn refresh_at(x: impl Into<Value>, config: Value) -> Option<String> {
    report(&testing::request(json!({"x": x.into()}), config)).refresh_at.map(|time| time.to_rfc3339())
}

fn rule(points: i32, condition: Value) -> Value {
    merged(json!({"id": points, "points": points}), condition)
}

fn decaying(points: i32, half_life_days: i32) -> Value {
    let decay = json!({"field": "lead_profile.x", "half_life_days": half_life_days});
    rule(points, json!({"field": "lead_profile.x", "operator": "exists", "decay": decay}))
}

#[test]
fn a_score_that_time_cannot_move_by_five_points_is_never_refreshed() {
    let now = testing::CAPTURED_AT;
    for config in [
        json!({"rules": [rule(40, on_x("gte", "2026-01-01"))]}),
        json!({"rules": [rule(4, on_x("within_days", 7))]}),
        json!({"rules": [rule(20, on_x("within_days", 7))], "base_score": 100}),
        json!({"rules": [rule(20, on_x("within_days", 1e9))]}),
    ] {
        assert_eq!(refresh_at(now, config.clone()), None, "{config}");
    }
    assert_eq!(refresh_at(Value::Null, json!({"rules": [rule(20, on_x("older_than_days", 7))]})), None);
}

#[test]
fn an_instant_leaves_its_window_to_the_second_and_a_date_at_local_midnight() {
    let config = json!({"rules": [rule(5, on_x("within_days", 7))], "timezone": "Asia/Ho_Chi_Minh"});
    assert_eq!(refresh_at("2026-09-29T10:00:00Z", config.clone()).unwrap(), "2026-10-06T10:00:01+00:00");
    assert_eq!(refresh_at("2026-09-29", config).unwrap(), "2026-10-06T17:00:00+00:00");
}

#[test]
fn a_rise_counts_as_a_fall_does() {
    let config = json!({"rules": [rule(10, on_x("within_next_days", 3))]});
    assert_eq!(refresh_at("2028-01-10", config).unwrap(), "2028-01-07T00:00:00+00:00");
}

#[test]
fn decay_under_the_clamp_moves_nothing_until_the_sum_falls_below_it() {
    let config = json!({"rules": [decaying(100, 10)], "base_score": 70});
    // The rule must fall to 25 points, which rounding does just short of two half-lives.
    assert!(refresh_at(testing::CAPTURED_AT, config).unwrap().starts_with("2026-10-20"));
}

#[test]
fn a_rule_set_that_keeps_changing_without_effect_gets_an_early_time() {
    let start: DateTime<Utc> = testing::CAPTURED_AT.parse().unwrap();
    let days: Vec<_> = (0..5_000).map(|it| (start + TimeDelta::days(it)).date_naive().to_string()).collect();
    let config = json!({"rules": [rule(20, on_x("within_days", 1))]});
    let time = refresh_at(days.clone(), config).unwrap();
    assert!(time.as_str() > "2028" && time < days[4_999], "{time}");
}

fn timed_rule() -> impl Strategy<Value = Value> {
    let field = || select(&["lead_profile.a", "lead_profile.b"][..]);
    let operator = select(&["within_days", "older_than_days", "within_next_days"][..]);
    let comparison = (field(), operator, 1..40)
        .prop_map(|(field, operator, days)| json!({"field": field, "operator": operator, "value": days}));
    let decay = (field(), 2..15).prop_map(|(field, days)| json!({"field": field, "half_life_days": days}));
    (select(&["all", "any"][..]), vec(comparison, 1..3), -30..30, option::of(decay), any::<bool>()).prop_map(
        |(kind, parts, points, decay, grouped)| {
            json!({kind: parts, "points": points, "decay": decay, "group": grouped.then_some("g")})
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..testing::seeded() })]

    #[test]
    fn the_refresh_is_when_scoring_each_day_anew_first_shows_the_change(
        a in vec(-20..20_i64, 0..3), b in -20..20_i64, rules in vec(timed_rule(), 1..5), base_score in 0..=100,
    ) {
        let start: DateTime<Utc> = testing::CAPTURED_AT.parse().unwrap();
        let instants: Vec<_> = a.iter().map(|&days| start + TimeDelta::days(days) + TimeDelta::hours(3)).collect();
        let profile = json!({"a": instants, "b": (start + TimeDelta::days(b)).date_naive()});
        let rules = rules.into_iter().enumerate().map(|(id, rule)| merged(rule, json!({"id": id})));
        let config = json!({
            "rules": Value::from_iter(rules), "base_score": base_score, "timezone": "Asia/Ho_Chi_Minh",
            "groups": [{"id": "g", "max_points": 15}],
        });
        let mut request = testing::parse(&testing::request(profile, config)).unwrap();
        let today = evaluate(&request.snapshot, &request.scoring_config);
        let mut has_moved = |time| {
            request.snapshot.captured_at = time;
            let awards = Lead::inspect(&request.snapshot, &request.scoring_config, |lead| lead.awards());
            let then = crate::rules::Total::new(&request.scoring_config, awards.iter().map(|it| it.points)).score();
            then.get().abs_diff(today.rule_score.get()) >= REFRESH_POINTS
        };

        prop_assert!(today.refresh_at.is_none_or(&mut has_moved));
        let days = (1..160).map(|day| start + TimeDelta::days(day));
        if let Some(first) = days.into_iter().find(|&day| has_moved(day) && has_moved(day + TimeDelta::hours(6))) {
            prop_assert!(today.refresh_at.is_some_and(|time| time <= first + TimeDelta::hours(6)));
        }
    }
}
