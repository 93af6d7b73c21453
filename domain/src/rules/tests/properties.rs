use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::values::text::fold;

/// The pattern has few letters, so that texts often meet.
const WORDING: &str = "[aáB1+][aáB1+ ]{0,3}";

fn field_value() -> impl Strategy<Value = Value> {
    let odd = json!([null, true, false, "", "^a^,^1^", "yes", "500.000", "2026-09-30", {}, {"a": 1}, 0.5]);
    let scalar = prop_oneof![
        select(odd.as_array().unwrap().clone()),
        (-1..3).prop_map(Value::from),
        WORDING.prop_map(Value::from),
    ];
    scalar.prop_recursive(2, 6, 3, |inner| vec(inner, 0..3).prop_map(Value::from))
}

/// A positive operator, its twin, and a value for both.
fn twins() -> impl Strategy<Value = (&'static str, &'static str, Value)> {
    let scalar = prop_oneof![
        WORDING.prop_map(Value::from),
        (-1..3).prop_map(Value::from),
        any::<bool>().prop_map(Value::from)
    ];
    let texts = || vec(WORDING, 1..3).prop_map(Value::from);
    prop_oneof![
        (Just("eq"), Just("neq"), scalar),
        (Just("in"), Just("not_in"), prop_oneof![texts(), vec(-1..3, 1..3).prop_map(Value::from)]),
        (Just("contains"), Just("not_contains"), texts()),
        (Just("mentions"), Just("not_mentions"), texts()),
        Just(("exists", "not_exists", Value::Null)),
    ]
}

/// The plain way to follow a path, one at a time.
fn follow<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| follow(item, path)).collect(),
        Value::Object(object) if object.contains_key(path) => vec![&object[path]],
        Value::Object(object) => (path.rmatch_indices('.'))
            .find_map(|(dot, _)| Some(follow(object.get(&path[..dot])?, &path[dot + 1..])))
            .unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn tree() -> impl Strategy<Value = Value> {
    let key = || select(&["a", "b", "a.b", "a.a", "a-", "", "b.a.b"][..]);
    let object = move |inner| vec((key(), inner), 1..5).prop_map(Value::from_iter);
    let leaf = (0..3).prop_map(Value::from);
    object(
        leaf.prop_recursive(
            3,
            30,
            4,
            move |inner| prop_oneof![3 => object(inner.clone()), 1 => vec(inner, 0..3).prop_map(Value::from)],
        )
        .boxed(),
    )
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn twins_are_opposites(x in field_value(), (positive, negative, value) in twins()) {
        let outcomes = (test(x.clone(), positive, value.clone()), test(x, negative, value));
        prop_assert!(matches!(outcomes, (Matched, NotMatched) | (NotMatched, Matched) | (Unreadable, Unreadable)));
    }

    #[test]
    fn no_text_panics_and_twins_stay_opposites_under_every_option(x in testing::untidy_text(), value in testing::untidy_text()) {
        let value = format!("a {value}");
        let conditions = [("mentions", json!(value)), ("not_mentions", json!(value)), ("contains", json!(value)), ("not_contains", json!(value)),
            ("eq", json!(1)), ("neq", json!(1)), ("eq", json!(true)), ("neq", json!(true)), ("within_next_days", json!(1))];
        let rules = conditions.into_iter().enumerate().map(|(id, (operator, value))| {
            merged(on_x(operator, value), json!({"id": id, "points": 1, "separator": ";"}))
        });
        let config = json!({"rules": Value::from_iter(rules), "locale": "vi", "blank_values": ["ko"]});
        let request = testing::parse(&testing::request(json!({"x": [x, value]}), config)).unwrap();
        let (snapshot, config) = (&request.snapshot, &request.scoring_config);
        Lead::inspect(snapshot, config, |lead| config.rules().iter().for_each(|rule| drop(lead.why_unreadable(rule))));
        for twins in evaluate(snapshot, config).breakdown.chunks_exact(2) {
            let outcomes = (twins[0].outcome, twins[1].outcome);
            prop_assert!(matches!(outcomes, (Matched, NotMatched) | (NotMatched, Matched) | (Unreadable, Unreadable)));
        }
    }

    #[test]
    fn the_matched_message_is_the_latest_that_has_the_phrase_unless_it_negates_it(ages in vec((0..1_000_i64, select(&["hp", "ko cần hp", "ok", ""][..])), 0..20)) {
        let messages = ages.iter().enumerate().map(|(id, (age, text))| {
            json!({"id": id, "sender": "lead", "sent_at": 1_790_755_200 - age, "content": text})
        });
        let rule = json!({"id": 1, "points": 1, "field": "activity.lead_text", "operator": "mentions", "value": "học phí"});
        let request = testing::request(Value::Null, json!({"rules": [rule]}));
        let conversations = json!([{"id": 1, "messages": Value::from_iter(messages)}]);
        let request = testing::parse(&testing::with(request, "/snapshot/conversations", conversations)).unwrap();
        let config = &request.scoring_config;
        let found = Lead::inspect(&request.snapshot, config, |lead| lead.latest_match_time(&config.rules()[0].condition));
        let latest = ages.iter().filter(|(_, text)| text.contains("hp")).max_by_key(|(age, _)| -age);
        let latest = latest.filter(|(_, text)| *text == "hp").map(|(age, _)| 1_790_755_200 - age);
        prop_assert_eq!(found.map(|time| time.timestamp()), latest);
    }

    #[test]
    fn the_score_is_the_clamped_sum_of_the_matched_rules(x in field_value(), rules in vec((twins(), -100..=100), 0..12)) {
        let written = rules.iter().enumerate().map(|(id, ((operator, _, value), points))| {
            merged(on_x(operator, value.clone()), json!({"id": id, "points": points}))
        });
        let report = report(&testing::request(json!({"x": x}), json!({"rules": Value::from_iter(written)})));
        let matched = report.breakdown.iter().zip(&rules).filter(|(result, _)| result.outcome == Matched);
        prop_assert_eq!(i32::from(report.rule_score.get()), matched.map(|(_, rule)| rule.1).sum::<i32>().clamp(0, 100));
    }

    #[test]
    fn marked_text_matches_as_a_plain_search_does(x in "[aá+][aá+ ]{0,8}", value in "[aá+][aá+ ]{0,2}", whole_words: bool) {
        let (text, wanted) = (fold(&x), fold(&value));
        let places = text.char_indices().filter(|&(at, _)| text[at..].starts_with(&wanted));
        let sides: Vec<(&str, &str)> = places
            .map(|(at, _)| (&text[..at], &text[at + wanted.len()..]))
            .filter(|(before, after)| !whole_words || !(before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric)))
            .collect();
        for (operator, expected) in [
            ("contains", !sides.is_empty()),
            ("starts_with", sides.iter().any(|side| side.0.is_empty())),
            ("ends_with", sides.iter().any(|side| side.1.is_empty())),
            ("eq", text == wanted),
        ] {
            let condition = merged(on_x(operator, value.as_str()), json!({"whole_words": whole_words}));
            prop_assert_eq!(outcome(json!({"x": x}), condition, Value::Null) == Matched, expected, "{}", operator);
        }
    }

    #[test]
    fn one_walk_finds_what_following_each_path_does(profile in tree(), paths in vec("(a|b|a-)(\\.[ab]?){0,3}", 1..20)) {
        let rules = paths.iter().enumerate().map(|(id, path)| {
            json!({"id": id, "points": 1, "field": format!("lead_profile.{path}"), "operator": "eq", "value": 1})
        });
        let report = report(&testing::request(profile.clone(), json!({"rules": Value::from_iter(rules)})));
        for (path, result) in paths.iter().zip(report.breakdown) {
            prop_assert_eq!(result.outcome, test(json!(follow(&profile, path)), "eq", 1), "{}", path);
        }
    }
}
