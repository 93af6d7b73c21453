use super::*;

/// The cases and their outcomes are model-labelled.
#[test]
fn every_labelled_case_has_its_outcome() {
    for (lines, count) in [
        (include_str!("conditions.jsonl"), 45),
        (include_str!("reading.jsonl"), 63),
        (include_str!("defaults.jsonl"), 35),
        (include_str!("mentions.jsonl"), 41),
    ] {
        assert_eq!(lines.lines().count(), count);
        for case in lines.lines().map(|line| line.parse::<Value>().unwrap()) {
            let part = |key: &str| case[key].clone();
            let found = outcome(part("lead_profile"), part("condition"), part("scoring_config"));
            assert_eq!(found.to_string(), case["outcome"], "{}", case["case"]);
        }
    }
}

fn with_option(option: &str, x: &str, operator: &str, value: &str) -> RuleOutcome {
    outcome(json!({"x": x}), merged(on_x(operator, value), json!({option: true})), Value::Null)
}

#[test]
fn text_is_trimmed_and_lower_cased_on_both_sides() {
    assert_eq!(test("\u{a0}HỒ Chí Minh\n", "eq", " hồ chí MINH "), Matched);
    assert_eq!(test("a  b", "eq", "a b"), Matched);
}

#[test]
fn either_vowel_may_carry_the_tone() {
    for (old, new) in
        [("hòa", "hoà"), ("KHỎE", "khoẻ"), ("thủy", "thuỷ"), ("lũy", "luy\u{303}"), ("họa", "hoạ")]
    {
        assert_eq!((test(old, "eq", new), test(new, "eq", old)), (Matched, Matched), "{old}");
    }
    assert_eq!(test("hòa", "eq", "hoá"), NotMatched);
}

#[test]
fn ignoring_accents_leaves_the_vowels_of_other_scripts() {
    assert_eq!(with_option("ignore_accents", "ĐĂNG KÝ café", "eq", "dang ky cafe"), Matched);
    assert_eq!(with_option("ignore_accents", "कुल", "eq", "कल"), NotMatched);
    assert_eq!(with_option("ignore_accents", "anything", "contains", "\u{301}"), NotMatched);
}

#[test]
fn text_operators_look_at_one_element_at_a_time() {
    let x = || json!(["hello there", "world"]);
    assert_eq!(test(x(), "starts_with", json!(["x", "wor"])), Matched);
    assert_eq!(test(x(), "starts_with", "there"), NotMatched);
    assert_eq!(test(x(), "ends_with", "ere"), Matched);
    assert_eq!(test(x(), "ends_with", "hello"), NotMatched);
    assert_eq!(test(x(), "contains", json!(["thereworld", "there world"])), NotMatched);
    assert_eq!(test(x(), "eq", "hello"), NotMatched);
}

#[test]
fn no_letter_or_digit_may_touch_a_whole_word() {
    for (x, operator, value, expected) in [
        ("okay, ok", "contains", "ok", Matched),
        ("ok2", "contains", "ok", NotMatched),
        ("giáo", "contains", "giá", NotMatched),
        ("học c++.", "contains", "c++", Matched),
        ("c++11", "contains", "c++", NotMatched),
        ("okay", "starts_with", "ok", NotMatched),
        ("ok em", "starts_with", "ok", Matched),
        ("facebook", "ends_with", "ok", NotMatched),
    ] {
        assert_eq!(with_option("whole_words", x, operator, value), expected, "{x}");
    }
}

#[test]
fn numbers_and_booleans_read_as_text() {
    assert_eq!(test(6.50, "eq", "6.5"), Matched);
    assert_eq!(test(7.0, "eq", "7"), Matched);
    assert_eq!(test(1e21, "eq", "1000000000000000000000"), Matched);
    assert_eq!(test(-1e-7, "eq", "-0.0000001"), Matched);
    assert_eq!(test(true, "eq", "TRUE"), Matched);
}

#[test]
fn numbers_compare_exactly() {
    assert_eq!(test(u64::MAX, "gt", u64::MAX - 1), Matched);
    assert_eq!(test(i64::MIN.to_string(), "lt", i64::MIN + 1), Matched);
    assert_eq!(test("0.30", "in", json!([0.1, 0.3])), Matched);
    let against_5 = |x| ["gt", "gte", "lt", "lte"].map(|operator| test(x, operator, 5) == Matched);
    assert_eq!(against_5("5.0"), [false, true, false, true]);
    assert_eq!(against_5("5.01"), [true, true, false, false]);
    assert_eq!(against_5("-6"), [false, false, true, true]);
    assert_eq!(test(json!([1, 9]), "between", json!([2, 8])), NotMatched);
}

#[test]
fn text_with_no_reading_or_two_is_no_number() {
    for x in ["inf", "0x10", "1,000", "1.250", "-999.990", "٣"] {
        assert_eq!(test(x, "neq", 1), Unreadable, "{x}");
    }
    for x in ["0.500", "1000.000", "1.25", "1.2500", "+7", "007"] {
        assert_eq!(test(x, "gt", 0), Matched, "{x}");
    }
    assert_eq!(test(true, "eq", 1), Unreadable);
}

#[test]
fn a_thousands_separator_reads_groups_of_three() {
    let equals = |separator: &str, x: &str, number: f64| {
        outcome(json!({"x": x}), on_x("eq", number), json!({"thousands_separator": separator}))
    };
    assert_eq!(equals(".", "500.000", 500_000.0), Matched);
    assert_eq!(equals(".", "-1.250,5", -1250.5), Matched);
    assert_eq!(equals(".", "6,5", 6.5), Matched);
    assert_eq!(equals(".", "6.5", 6.5), Matched);
    assert_eq!(equals(".", "0.125", 0.125), Matched);
    assert_eq!(equals(",", "1,250.5", 1250.5), Matched);
    assert_eq!(equals(",", "500.000", 500.0), Matched);
    for x in ["12,34,567", "1234,567,890", ",250"] {
        assert_eq!(equals(",", x, 0.0), Unreadable, "{x}");
    }
}

#[test]
fn booleans_come_in_many_words() {
    let words = json!([
        [true, false],
        [1, 0],
        ["1", "0"],
        ["True", "FALSE"],
        ["yes", "no"],
        ["Y", "n"],
        ["on", "off"],
        ["CÓ", "không"]
    ]);
    for pair in words.as_array().unwrap() {
        let says = |side: usize| [true, false].map(|value| test(pair[side].clone(), "eq", value));
        assert_eq!((says(0), says(1)), ([Matched, NotMatched], [NotMatched, Matched]), "{pair}");
    }
    assert_eq!(test(2, "eq", true), Unreadable);
}

#[test]
fn a_time_has_several_spellings() {
    let exactly = || json!(["2026-09-29T08:00:00Z", "2026-09-29 08:00:00"]);
    for x in [
        json!("2026-09-29T15:00:00+07:00"),
        json!("2026-09-29T08:00:00"),
        json!(1_790_668_800),
        json!("1790668800000"),
    ] {
        assert_eq!(test(x, "between", exactly()), Matched);
    }
    for x in [json!(0), json!(12_000_000), json!("0901234567"), json!("2026-02-30")] {
        assert_eq!(test(x, "between", exactly()), Unreadable);
    }
}

#[test]
fn a_bare_date_on_either_side_means_calendar_days() {
    let in_zone = |zone: &str, x: Value, operator, value: Value| {
        outcome(json!({"x": x}), on_x(operator, value), json!({"timezone": zone}))
    };
    let vietnam = "Asia/Ho_Chi_Minh";
    assert_eq!(in_zone(vietnam, json!("2026-09-30"), "gt", json!("2026-09-29T18:00:00Z")), NotMatched);
    assert_eq!(in_zone("UTC", json!("2026-09-30"), "gt", json!("2026-09-29T18:00:00Z")), Matched);
    // It is still the 29th in Honolulu.
    assert_eq!(in_zone("Pacific/Honolulu", json!("2026-09-29"), "within_days", json!(0)), Matched);
    assert_eq!(test("2026-09-23", "within_days", 7), Matched);
    assert_eq!(test("2026-09-22", "older_than_days", 7), Matched);
    assert_eq!(
        test(
            json!(["2020-01-01", "2026-09-01T01:00:00Z", "2030-01-01"]),
            "between",
            json!(["2026-09-01", "2026-09-01"])
        ),
        Matched
    );
}

#[test]
fn the_future_is_neither_recent_nor_old() {
    let ages = |x| [test(x, "within_days", 0), test(x, "older_than_days", 0)];
    assert_eq!(ages("2026-09-30T07:59:59.999Z"), [NotMatched, Matched]);
    assert_eq!(ages("2026-09-30T08:05:00Z"), [Matched, NotMatched]);
    assert_eq!(ages("2026-09-30T08:05:01Z"), [NotMatched, NotMatched]);
    assert_eq!(test("0001-01-02", "within_days", 1e300), Matched);
}

#[test]
fn blank_matches_only_eq_false_and_the_negative_operators() {
    for blank in json!([null, "", " \t", [], {}, "^^", [null, "", []], "^^,^ ^"]).as_array().unwrap() {
        let matches = |operator, value: Value| test(blank.clone(), operator, value);
        for (operator, value) in [
            ("eq", json!(true)),
            ("eq", json!(0)),
            ("lte", json!(0)),
            ("exists", Value::Null),
            ("neq", json!(false)),
        ] {
            assert_eq!(matches(operator, value), NotMatched, "{blank} {operator}");
        }
        for (operator, value) in
            [("eq", json!(false)), ("neq", json!(true)), ("not_in", json!([1])), ("not_exists", Value::Null)]
        {
            assert_eq!(matches(operator, value), Matched, "{blank} {operator}");
        }
    }
}

#[test]
fn a_list_is_unreadable_only_where_nothing_matches() {
    assert_eq!(test(json!(["many", 5]), "eq", 5), Matched);
    assert_eq!(test(json!(["many", 5]), "neq", 5), NotMatched);
    assert_eq!(test("^many^,^4^", "neq", 5), Unreadable);
    assert_eq!(test(json!([null, true]), "eq", false), NotMatched);
    assert_eq!(test(json!({"a": 1}), "exists", Value::Null), Matched);
}

#[test]
fn text_between_smileys_is_no_multi_select() {
    assert_eq!(test("^^ ok ^^", "eq", "^^ ok ^^"), Matched);
}

#[test]
fn all_and_any_are_unreadable_only_where_no_part_decides() {
    let [yes, no, unknown] = [on_x("eq", "a"), on_x("eq", "b"), on_x("eq", 1)];
    let of = |key: &str, parts: [&Value; 2]| outcome(json!({"x": "a"}), json!({key: parts}), Value::Null);
    for (parts, all, any) in [
        ([&yes, &yes], Matched, Matched),
        ([&no, &no], NotMatched, NotMatched),
        ([&yes, &no], NotMatched, Matched),
        ([&unknown, &yes], Unreadable, Matched),
        ([&unknown, &no], NotMatched, Unreadable),
    ] {
        assert_eq!((of("all", parts), of("any", parts)), (all, any));
    }
}
