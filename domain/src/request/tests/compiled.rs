use serde_json::{Value, json};

use crate::request::{CompiledRules, MAX_BODY_BYTES, Outline, ScoringRequest};

const EXAMPLE: &str = include_str!("../../../../examples/request.json");

fn example_rules() -> CompiledRules {
    Outline::of(EXAMPLE.as_bytes()).unwrap().compile_rules().unwrap()
}

fn by_shortcut(body: &str, rules: &CompiledRules) -> Option<String> {
    Some(Outline::of(body.as_bytes())?.parse_with(rules)?.1.json)
}

fn in_full(body: &str) -> Option<String> {
    Some(ScoringRequest::parse(body.as_bytes()).ok()?.canonical().json)
}

#[test]
fn it_agrees_with_the_full_parser_whichever_byte_is_changed_or_dropped() {
    let (rules, mut taken) = (example_rules(), 0);
    for (at, old) in EXAMPLE.char_indices().step_by(3) {
        for new in ["", "7", "\"", " "] {
            let body = [&EXAMPLE[..at], new, &EXAMPLE[at + old.len_utf8()..]].concat();
            if let Some(canonical) = by_shortcut(&body, &rules) {
                assert_eq!(Some(canonical), in_full(&body), "{new:?} at {at}");
                taken += 1;
            }
        }
    }
    assert!(taken > 1000, "the shortcut was taken only {taken} times");
}

#[test]
fn other_rules_and_a_second_scoring_config_are_not_taken_for_the_known_ones() {
    let other_points = EXAMPLE.replacen(r#""points": 10"#, r#""points": 11"#, 1);
    let twice = EXAMPLE.replacen('{', r#"{"scoring_config": null,"#, 1);

    assert!(in_full(&other_points).is_some());
    assert_eq!([other_points, twice].map(|body| by_shortcut(&body, &example_rules())), [None, None]);
}

#[test]
fn the_limit_on_numbers_written_in_full_counts_rules_and_snapshot_together() {
    let mut request: Value = serde_json::from_str(EXAMPLE).unwrap();
    let numbers = |bytes: usize| vec![1e300; bytes / 302];
    let rule = json!({
        "id": "big", "field": "lead_profile.a", "operator": "in", "value": numbers(MAX_BODY_BYTES - 20_000), "points": 1,
    });
    request["scoring_config"]["rules"] = json!([rule]);
    let fits = request.to_string();
    request["snapshot"]["lead_profile"]["a"] = numbers(40_000).into();
    let too_long = request.to_string();
    let rules = Outline::of(fits.as_bytes()).unwrap().compile_rules().unwrap();

    assert!(by_shortcut(&fits, &rules).is_some());
    assert_eq!((by_shortcut(&too_long, &rules), in_full(&too_long)), (None, None));
}
