use super::*;

/// `build(limit)` is valid, and so is its canonical form. One more is refused at `pointer`.
#[track_caller]
fn assert_edge(limit: usize, pointer: &str, build: impl Fn(usize) -> Value) {
    let canonical = parse(&build(limit)).unwrap().canonical();
    ScoringRequest::parse(canonical.json.as_bytes()).unwrap();
    assert_eq!(faults(&build(limit + 1)), [pointer]);
}

fn many(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn message(id: usize, content: &str) -> Value {
    json!({"id": id, "sender": "lead", "sent_at": 1_790_668_800, "content": content})
}

fn with_conversations(messages: impl IntoIterator<Item = Value>) -> Value {
    let conversations =
        messages.into_iter().enumerate().map(|(id, messages)| json!({"id": id, "messages": messages}));
    with(example(), "/snapshot/conversations", Value::from_iter(conversations))
}

#[test]
fn conversations_messages_and_content_are_counted_in_all() {
    let pointer = "/snapshot/conversations";
    assert_edge(10, pointer, |count| with_conversations(vec![json!([]); count]));
    assert_edge(50, pointer, |count| {
        with_conversations([25, count - 25].map(|it| many(it, |id| message(id, ""))))
    });
    assert_edge(20_000, pointer, |count| {
        with_conversations([1, count - 1].map(|it| json!([message(0, &"😀".repeat(it))])))
    });
}

#[test]
fn a_message_is_from_90_days_before_to_5_minutes_after() {
    let (pointer, captured_at) = (format!("{MESSAGE}/sent_at"), 1_790_755_200);
    assert_edge(90 * 86_400, &pointer, |seconds| with(example(), &pointer, captured_at - seconds));
    assert_edge(300, &pointer, |seconds| with(example(), &pointer, captured_at + seconds));
}

#[test]
fn the_snapshot_is_measured_as_compact_json() {
    assert_edge(102_400, "/snapshot", |bytes| {
        let odd = json!(["é\"\\\n\u{1}\u{7f}", -0.25, 1000, true, false, null, [], {}]);
        let body =
            with(with_conversations([many(50, |id| message(id, "a"))]), "/snapshot/lead_profile/odd", odd);
        let body = with(body, "/snapshot/lead_profile/padding", "");
        let padding = "x".repeat(bytes - body["snapshot"].to_string().len());
        with(body, "/snapshot/lead_profile/padding", padding)
    });
}

#[test]
fn the_profile_nests_16_deep() {
    assert_edge(16, "/snapshot/lead_profile", |depth| {
        let wrap = |inner, level| if level % 2 == 0 { json!([inner]) } else { json!({"a": inner}) };
        with(example(), "/snapshot/lead_profile/deep", (1..depth).fold(json!(1), wrap))
    });
}

#[test]
fn rules_conditions_and_listed_values_are_counted_in_all() {
    let pointer = "/scoring_config/rules";
    let exists = || json!({"field": "lead_profile.x", "operator": "exists"});
    let rules = |conditions: Vec<Value>| {
        with(
            example(),
            pointer,
            many(conditions.len(), |id| merged(json!({"id": id, "points": 1}), conditions[id].clone())),
        )
    };
    let listing =
        |count| json!({"field": "lead_profile.x", "operator": "in", "value": many(count, Value::from)});
    assert_edge(200, pointer, |count| rules(vec![exists(); count]));
    assert_edge(1_000, pointer, |count| rules(vec![exists(), json!({"any": vec![exists(); count - 1]})]));
    assert_edge(5_000, pointer, |count| rules(vec![listing(1), listing(count - 1)]));
    assert_edge(4, &format!("{RULE}{}/all", "/all/0".repeat(4)), |depth| {
        with_condition((0..depth).fold(exists(), |inner, _| json!({"all": [inner]})))
    });
}

#[test]
fn ids_and_descriptions_are_counted_in_characters() {
    let (rule_id, message_id) = (format!("{RULE}/id"), format!("{MESSAGE}/id"));
    for pointer in
        ["/account_id", "/scoring_config/version", "/snapshot/conversations/0/id", &rule_id, &message_id]
    {
        assert_edge(255, pointer, |count| with(example(), pointer, "ệ".repeat(count)));
    }
    let description = format!("{RULE}/description");
    assert_edge(99, &description, |count| with(example(), &description, "ệ".repeat(count)));
    let subject = |count| {
        with(
            with(example(), "/subject_ref", "ệ".repeat(count)),
            "/snapshot/lead_profile/ems_lead_id",
            "ệ".repeat(count),
        )
    };
    assert!(faults(&subject(255)).is_empty());
    assert_eq!(faults(&subject(256)), ["/subject_ref", "/snapshot/lead_profile/ems_lead_id"]);
}

#[test]
fn the_reading_options_have_limits() {
    let blanks = "/scoring_config/blank_values";
    assert_edge(100, blanks, |count| with(example(), blanks, vec!["N/A"; count]));
    assert_edge(255, &format!("{blanks}/0"), |count| with(example(), blanks, vec!["ệ".repeat(count)]));
    for (limit, pointer) in [(100, "/scoring_config/base_score"), (90, "/scoring_config/ai_reuse_days")] {
        assert_edge(limit, pointer, |number| with(example(), pointer, number));
    }
    let mention = |text: String, separator: String| json!({"field": "lead_profile.x", "operator": "mentions", "value": text, "separator": separator});
    assert_edge(200, &format!("{RULE}/value"), |count| {
        with_condition(mention("ệ".repeat(count), ";".into()))
    });
    assert_edge(10, &format!("{RULE}/separator"), |count| {
        with_condition(mention("a".into(), "ệ".repeat(count)))
    });
    assert_edge(8, "/scoring_config/rules", |count| {
        with_condition(json!({"any": many(2 * count, |it| mention("a".into(), (it / 2).to_string()))}))
    });
}

#[test]
fn there_are_no_more_groups_than_rules_could_fill() {
    let pointer = "/scoring_config/groups";
    assert_edge(200, pointer, |count| with(example(), pointer, many(count, |id| json!({"id": id}))));
}

#[test]
fn exponents_cannot_make_the_stored_request_larger_than_a_body() {
    let body =
        with_condition(json!({"field": "lead_profile.x", "operator": "in", "value": vec![1e300; 5_000]}));
    assert_eq!(faults(&body), [""]);
}

#[test]
fn points_go_from_minus_100_to_100() {
    let pointer = format!("{RULE}/points");
    assert_edge(100, &pointer, |points| with(example(), &pointer, points));
    assert_edge(100, &pointer, |points| with(example(), &pointer, -(points as i64)));
}

#[test]
fn the_body_holds_1_mib() {
    let padded = |bytes: usize| testing::EXAMPLE.to_owned() + &" ".repeat(bytes - testing::EXAMPLE.len());
    assert!(ScoringRequest::parse(padded(1_048_576).as_bytes()).is_ok());
    assert!(ScoringRequest::parse(padded(1_048_577).as_bytes()).is_err());
}

#[test]
fn the_answer_to_a_bad_request_is_small() {
    let unknown = Value::from_iter((0..500).map(|key| (format!("{key:x>1000}"), 1)));
    for body in [merged(example(), unknown), with(example(), "/scoring_config/groups", vec![0; 200])] {
        let errors = parse(&body).unwrap_err();
        assert_eq!(errors.len(), MAX_ERRORS);
        assert!(serde_json::to_string(&errors).unwrap().len() < 4_000);
    }
}
