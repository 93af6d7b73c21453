use proptest::{
    collection::{btree_map, vec},
    prelude::*,
};
use sha2::{Digest, Sha256};

use super::*;

fn fingerprint(body: &Value) -> Fingerprint {
    parse(body).unwrap().canonical().fingerprint
}

/// Returns the fingerprint of a request whose profile holds the JSON text `x`.
fn fingerprint_with(x: &str) -> Fingerprint {
    let body = testing::request(json!({"x": "HERE"}), Value::Null).to_string().replace("\"HERE\"", x);
    let canonical = ScoringRequest::parse(body.as_bytes()).unwrap().canonical();
    assert_eq!(ScoringRequest::parse(canonical.json.as_bytes()).unwrap().canonical().json, canonical.json);
    canonical.fingerprint
}

#[test]
fn stated_activity_counts_in_the_fingerprint_unless_it_is_empty() {
    let stating = |activity: Value| with(example(), "/snapshot/activity", activity);
    for empty in [json!({}), json!({"message_count": null})] {
        assert_eq!(fingerprint(&stating(empty)), fingerprint(&example()));
    }
    let activity = json!({"message_count": 70, "last_lead_message_at": "2026-09-30T14:00:00+07:00"});
    let canonical = parse(&stating(activity)).unwrap().canonical();
    assert!(canonical.json.contains(r#""activity":{"message_count":70,"last_lead_message_at":1790751600}"#));
    assert_eq!(fingerprint(&canonical.json.parse().unwrap()), canonical.fingerprint);
}

/// Stored fingerprints depend on these bytes. If this fails, mend the code, never the test.
#[test]
fn the_canonical_form_is_frozen() {
    let body = r#"{
      "ai_profile": "medium", "subject_ref": "L", "account_id": " 42", "request_id": "7b0c2f0e-5d1a-4c63-9a52-0c8f6f3b9e11",
      "scoring_config": {"version": "7", "ai_weight": "0.40", "rule_weight": 6e-1, "timezone": "Asia/Ho_Chi_Minh",
        "thousands_separator": ".", "groups": [{"max_points": 30, "min_points": -5, "id": "g"}],
        "rules": [{"group": "g", "points": 10.0, "id": "007", "description": "",
          "decay": {"half_life_days": 7.50, "field": "lead_profile.at"},
          "any": [{"all": [{"field": "lead_profile.at", "operator": "between", "value": ["2026-01-01", "2026-09-30 08:00:00"]}]},
            {"whole_words": true, "ignore_accents": true, "value": ["Giá"], "operator": "contains", "field": "activity.lead_text"},
            {"field": "lead_profile.z", "operator": "exists", "value": null, "whole_words": false}]}]},
      "snapshot": {"captured_at": "2026-09-30T15:00:00.250+07:00",
        "lead_profile": {"z": [1e3, -0.0, 1.50e-3, 18446744073709551616, null], "é": "\u00e9\/\"\n\u0000", "ems_lead_id": "L"},
        "conversations": [{"channel": "zalo", "id": "1", "messages": [
          {"content": null, "sent_at": "2026-09-29T08:00:00.5Z", "sender": "bot", "id": "m"},
          {"content": "ok", "sent_at": 1790668800, "sender": "lead", "id": 2}]}]}}"#;
    let frozen = concat!(
        r#"{"request_id":"7b0c2f0e-5d1a-4c63-9a52-0c8f6f3b9e11","account_id":" 42","subject_ref":"L","#,
        r#""snapshot":{"captured_at":"2026-09-30T08:00:00.25Z","lead_profile":{"ems_lead_id":"L","#,
        r#""z":[1000,0,0.0015,18446744073709551616,null],"é":"é/\"\n\u0000"},"#,
        r#""conversations":[{"id":1,"channel":"zalo","messages":[{"id":"m","sender":"bot","sent_at":1790668800.5},"#,
        r#"{"id":2,"sender":"lead","sent_at":1790668800,"content":"ok"}]}]},"#,
        r#""scoring_config":{"version":7,"rule_weight":0.6,"ai_weight":0.4,"timezone":"Asia/Ho_Chi_Minh","#,
        r#""thousands_separator":".","groups":[{"id":"g","min_points":-5,"max_points":30}],"#,
        r#""rules":[{"id":"007","points":10,"description":"","any":[{"all":[{"field":"lead_profile.at","#,
        r#""operator":"between","value":["2026-01-01","2026-09-30T08:00:00Z"]}]},{"field":"activity.lead_text","#,
        r#""operator":"contains","value":["Giá"],"ignore_accents":true,"whole_words":true},"#,
        r#"{"field":"lead_profile.z","operator":"exists"}],"#,
        r#""decay":{"field":"lead_profile.at","half_life_days":7.5},"group":"g"}]}}"#,
    );
    // The rule's time is stored as the instant that it means, which is in the time zone.
    let stored = frozen.replace(r#""2026-09-30T08:00:00Z"]"#, r#""2026-09-30T01:00:00Z"]"#);
    for (spelling, stored) in [(body, stored.as_str()), (frozen, frozen)] {
        let canonical = ScoringRequest::parse(spelling.as_bytes()).unwrap().canonical();
        assert_eq!(canonical.json, stored);
        assert_eq!(canonical.fingerprint.0[..], Sha256::digest(frozen)[..]);
    }
    assert_eq!(
        hex::encode(fingerprint(&include_str!("first_release.json").parse().unwrap()).0),
        "fd636d53e5435722eea6a0ff00edf50221768efef578c090af9534710f2f289a"
    );
}

#[test]
fn defaults_and_spellings_do_not_count() {
    let in_rule = |key| format!("{RULE}/{key}");
    for (pointer, value) in [
        ("/ai_profile".into(), Value::Null),
        ("/snapshot/captured_at".into(), json!("2026-09-30t15:00:00.000+07:00")),
        (format!("{MESSAGE}/sent_at"), json!(1_790_388_600)),
        ("/scoring_config/rule_weight".into(), json!("1.000")),
        ("/scoring_config/timezone".into(), json!("UTC")),
        ("/scoring_config/thousands_separator".into(), Value::Null),
        ("/scoring_config/groups".into(), json!([])),
        ("/snapshot/captured_at".into(), json!("2026-09-30T08:00:00+0000")),
        (format!("{MESSAGE}/sent_at"), json!("2026-09-26 09:10:00 +0700")),
        ("/scoring_config/base_score".into(), json!(0)),
        ("/scoring_config/local_times".into(), json!(false)),
        ("/scoring_config/blank_values".into(), json!([])),
        ("/scoring_config/ai_reuse_days".into(), Value::Null),
        ("/scoring_config/rules/4/value".into(), json!("10000000.0")),
        (in_rule("points"), json!("10.0")),
        (in_rule("separator"), Value::Null),
        (in_rule("unless_later"), Value::Null),
        (in_rule("ignore_accents"), json!(false)),
        (in_rule("description"), Value::Null),
        (in_rule("decay"), Value::Null),
        (in_rule("group"), Value::Null),
        (in_rule("all"), Value::Null),
    ] {
        assert_eq!(fingerprint(&with(example(), &pointer, value)), fingerprint(&example()), "{pointer}");
    }
    let with_bom = ScoringRequest::parse(format!("\u{feff}{}", example()).as_bytes()).unwrap();
    assert_eq!(with_bom.canonical().fingerprint, fingerprint(&example()));
    let silent = testing::request(Value::Null, Value::Null);
    assert_eq!(fingerprint(&silent), fingerprint(&with(silent, "/snapshot/conversations", json!([]))));
}

#[test]
fn anything_else_counts() {
    for (pointer, value) in [
        ("/account_id", json!("42 ")),
        ("/snapshot/captured_at", json!("2026-09-30T08:00:00.000000001Z")),
        ("/snapshot/lead_profile/new", Value::Null),
        ("/snapshot/lead_profile/date_entered", json!("2026-09-26T02:15:00Z")),
        ("/snapshot/lead_profile/student/age", json!("16")),
        ("/snapshot/conversations/0/messages/4/content", json!("")),
        ("/scoring_config/base_score", json!(1)),
        ("/scoring_config/locale", json!("en-GB")),
        ("/scoring_config/local_times", json!(true)),
        ("/scoring_config/blank_values", json!(["N/A"])),
        ("/scoring_config/ai_reuse_days", json!(0.5)),
        ("/scoring_config/rules/0/separator", json!(";")),
        ("/scoring_config/rules/0/description", json!("")),
        ("/scoring_config/rules/2/value", json!(["google ads", "facebook"])),
        ("/scoring_config/rules/3/value", json!("IELTS")),
    ] {
        assert_ne!(fingerprint(&with(example(), pointer, value)), fingerprint(&example()), "{pointer}");
    }
    for (a, b) in [("-9999999999999999998", "-9999999999999999999"), ("0.1", "0.10000000000000000001")] {
        assert_ne!(fingerprint_with(a), fingerprint_with(b));
    }
}

/// Fingerprints depend on these bytes too.
#[test]
fn the_canonical_form_of_the_reading_options_is_frozen() {
    let rule = json!({"id": 1, "points": 1, "separator": ";", "field": "lead_profile.x", "operator": "gt", "value": "2026/9/5 7:00"});
    let options = json!({
        "ai_reuse_days": "0.50", "base_score": 20, "blank_values": ["N/A"], "local_times": true, "locale": "vi",
        "timezone": "Asia/Ho_Chi_Minh", "rules": [rule],
    });
    let canonical = parse(&testing::request(Value::Null, options)).unwrap().canonical();
    let frozen = concat!(
        r#""timezone":"Asia/Ho_Chi_Minh","locale":"vi","local_times":true,"blank_values":["N/A"],"base_score":20,"#,
        r#""ai_reuse_days":0.5,"rules":[{"id":1,"points":1,"field":"lead_profile.x","operator":"gt","#,
        r#""value":"2026-09-05T00:00:00Z","separator":";"}]}}"#,
    );
    assert!(canonical.json.ends_with(frozen), "{}", canonical.json);
    let again = ScoringRequest::parse(canonical.json.as_bytes()).unwrap();
    assert_eq!(again.canonical().json, canonical.json);
    assert_eq!(again.scoring_config.ai_reuse_window(), Some(chrono::TimeDelta::hours(12)));
}

/// Each fingerprint is the one that version 0.2.0 stored for the request.
#[test]
fn a_request_replays_whatever_it_says_of_local_times_and_is_stored_with_its_meaning() {
    let rules = json!([
        {"id": 1, "points": 1, "field": "lead_profile.at", "operator": "within_days", "value": 1},
        {"id": 2, "points": 2, "field": "lead_profile.sent", "operator": "gt", "value": "2026-09-30 12:00:00"},
    ]);
    for (local_times, account, released, score) in [
        (Value::Null, "a", "c817a3951a21b6899bb458f6d65d16e9cd22d7ec36e5a70e5110a049a357c498", 3),
        (json!(false), "b", "44714419e90bf13a9755a6ddec93886aebd8e4c478e650af2be3006e42e6eca0", 0),
        (json!(true), "c", "eba48a4701b06c6a476ced0fcc11fca0680fb7cf35217253d936c47360c9e4a7", 3),
    ] {
        let profile = json!({"at": "2026-09-30 14:30:00", "sent": "2026-09-30T07:00:00Z"});
        let config = json!({"rules": rules, "timezone": "Asia/Ho_Chi_Minh", "local_times": local_times});
        let body = with(testing::request(profile, config), "/account_id", account).to_string();
        let outline = Outline::of(body.as_bytes()).unwrap();
        let by_shortcut = outline.parse_with(&outline.compile_rules().unwrap()).unwrap().1;
        for canonical in [ScoringRequest::parse(body.as_bytes()).unwrap().canonical(), by_shortcut] {
            assert_eq!(hex::encode(canonical.fingerprint.0), released, "{local_times}");
            let stored = ScoringRequest::parse(canonical.json.as_bytes()).unwrap();
            let report = crate::rules::evaluate(&stored.snapshot, &stored.scoring_config);
            assert_eq!(report.rule_score.get(), score, "{local_times}");
        }
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[a1\"\\\\/é😀\\n\\x00-]{0,4}";
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-9..9).prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    scalar.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(text(), inner, 0..4).prop_map(Value::from_iter)
        ]
    })
}

/// The same value with its keys reversed, spaces added, all text escaped and every number given an exponent.
fn respell(value: &Value) -> String {
    let escaped = |text: &str| {
        format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect::<String>())
    };
    match value {
        Value::Number(number) => format!("{number}.00E+0"),
        Value::String(text) => escaped(text),
        Value::Array(items) => {
            format!("[ {} ]", items.iter().map(respell).collect::<Vec<_>>().join(" ,\r\n"))
        }
        Value::Object(object) => {
            let members =
                object.iter().rev().map(|(key, value)| format!("{}\t: {}", escaped(key), respell(value)));
            format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn respellings_agree(x in any_json()) {
        let body = with(example(), "/snapshot/lead_profile/x", x);
        prop_assert_eq!(ScoringRequest::parse(respell(&body).as_bytes()).unwrap().canonical().fingerprint, fingerprint(&body));
    }

    #[test]
    fn only_equal_profiles_agree(a in any_json(), b in any_json()) {
        prop_assert_eq!(fingerprint_with(&a.to_string()) == fingerprint_with(&b.to_string()), a == b);
    }
}
