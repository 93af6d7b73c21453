//! The leads are made up.

use serde_json::{Value, json};

use super::*;
use crate::{
    history::{Exclusion, Intake},
    statistics::Random,
    suggest::Plan,
    testing,
};

const SMALL_TALK: [&str; 8] = [
    "Chào em",
    "trung tâm ở đâu vậy",
    "giáo viên nước ngoài hả em",
    "cho chị xem giáo trình",
    "cảm ơn em nhé",
    "phòng rộng không",
    "gửi xe chỗ nào",
    "sĩ số thế nào em",
];

fn day(days: i64) -> DateTime<Utc> {
    testing::as_of().time + TimeDelta::days(days)
}

/// Each message has the day on which it was sent. The present is day 0.
fn snapshot(number: usize, messages: &[(i64, &str)]) -> Value {
    let message = |(id, &(sent, text)): (usize, &(i64, &str))| json!({"id": id, "sender": "lead", "sent_at": day(sent), "content": text});
    json!({
        "captured_at": day(messages.iter().map(|it| it.0).max().unwrap()),
        "lead_profile": {"ems_lead_id": format!("L{number}")},
        "conversations": [{"id": 1, "messages": messages.iter().enumerate().map(message).collect::<Vec<_>>()}],
    })
}

fn lead(number: usize, outcome: &str, decided: i64, messages: &[(i64, &str)]) -> Value {
    let snapshot = (!messages.is_empty()).then(|| snapshot(number, messages));
    json!({"subject_ref": format!("L{number}"), "outcome": outcome, "outcome_at": day(decided), "snapshot": snapshot})
}

/// Buyers more often ask for instalments, and the others find it dear. Only buyers say on day six that they have paid.
fn centre(leads: usize, seed: u64, has_signal: bool) -> Vec<Value> {
    let mut random = Random(seed);
    let lead = |number: usize| {
        let (began, converted) = (-30 - number as i64 % 200, random.fraction() < 0.35);
        let is_keen = if has_signal { converted } else { random.fraction() < 0.35 };
        let mut messages = vec![(began, "Alo")];
        let planted = match is_keen {
            true => [(0.6, "có trả góp không em"), (0.05, "đắt quá"), (0.02, "chị không trả góp đâu")],
            false => [(0.1, "có trả góp không em"), (0.4, "đắt quá"), (0.2, "chị không trả góp đâu")],
        };
        let all = SMALL_TALK.map(|text| (0.3, text)).into_iter().chain(planted);
        messages.extend(all.filter(|it| random.fraction() < it.0).map(|it| (began, it.1)));
        messages.extend(converted.then_some((began + 6, "chị chuyển khoản rồi nhé")));
        lead(number, if converted { "converted" } else { "lost" }, began + 7, &messages)
    };
    (0..leads).map(lead).collect()
}

fn parse(lead: &Value) -> StudyLead {
    StudyLead::parse(lead.to_string().as_bytes()).unwrap()
}

fn study(current: Option<ScoringConfig>, leads: &[Value]) -> Findings {
    let mut study = Study::new(current, TimeDelta::days(1), day(0));
    leads.iter().for_each(|lead| study.add(parse(lead), std::iter::empty()));
    study.finish()
}

fn result(current: Option<ScoringConfig>, leads: &[Value]) -> StudyResult {
    study(current, leads).result(Language::default())
}

fn suggested(result: &StudyResult) -> ScoringConfig {
    testing::rules(json!(result.suggested.as_ref().unwrap().scoring_config))
}

fn score(config: &ScoringConfig, text: &str) -> u8 {
    let snapshot = parse(&lead(0, "lost", 0, &[(0, text)])).snapshot.unwrap();
    domain::rules::evaluate(&snapshot, config).rule_score.get()
}

#[test]
fn planted_phrases_are_found_without_hindsight_and_a_second_study_keeps_them() {
    let leads = centre(500, 1, true);
    let first = result(None, &leads);
    let (config, json) = (suggested(&first), suggested(&first).to_json());
    assert_eq!((first.recommendation, first.leads), (Recommendation::Adopt, 500));
    assert!(score(&config, "tra gop dc ko") > score(&config, "Alo") + 10, "{json}");
    assert!(score(&config, "đắt quá em") + 10 < score(&config, "Alo"), "{json}");
    assert!(!json.contains("chuyển khoản") && !json.contains("giáo"), "{json}");
    assert!(config.rules().iter().all(|rule| rule.description.is_none()));
    assert!(first.chances.is_sorted_by(|a, b| a.conversion_rate >= b.conversion_rate));
    assert!(first.chances.iter().all(|it| (it.interval[0]..it.interval[1]).contains(&it.conversion_rate)));

    let second = result(Some(config), &leads);
    assert_eq!(second.recommendation, Recommendation::Keep);
    assert!(second.current.auc > Some(0.75) && second.current.auc > second.current.message_count_auc);
}

#[test]
fn a_long_rule_set_is_cut_to_25_with_its_veto_and_must_be_beaten_whole() {
    let mentions = |id: &str, phrase: &str, points: i32| json!({"id": id, "field": "activity.lead_text", "operator": "mentions", "value": phrase, "points": points});
    let idle = (0..30).map(|number| {
        mentions(&format!("idle-{number}"), SMALL_TALK[number % 8], 1 - 2 * (number as i32 / 16))
    });
    let with_idle = |rules: &[Value]| {
        let rules: Vec<Value> = idle.clone().chain(rules.iter().cloned()).collect();
        result(Some(testing::rules(json!({"base_score": 50, "rules": rules}))), &centre(500, 1, true))
    };

    let weak = with_idle(&[mentions("veto", "đừng gọi", -40)]);
    let right = with_idle(&[mentions("keen", "trả góp", 24), mentions("dear", "đắt", -24)]);

    assert_eq!((weak.recommendation, right.recommendation), (Recommendation::Adopt, Recommendation::Keep));
    assert!([&weak, &right].iter().all(|it| suggested(it).rules().len() <= 25));
    assert!(["veto", "trả góp"].iter().all(|it| suggested(&weak).to_json().contains(it)));
}

#[test]
fn outcomes_that_have_nothing_to_do_with_the_first_day_are_never_adopted() {
    for seed in 0..8 {
        assert_eq!(result(None, &centre(200, seed, false)).recommendation, Recommendation::Keep, "{seed}");
    }
}

#[test]
fn the_order_of_the_leads_changes_nothing_and_findings_survive_storage() {
    let mut leads = centre(150, 2, true);
    let stored = serde_json::to_string(&study(None, &leads)).unwrap();
    leads.reverse();
    let read: Findings = serde_json::from_str(&stored).unwrap();
    assert_eq!(json!(read), json!(study(None, &leads)));
    assert!(read.html("vi".parse().unwrap()).contains("lang=\"vi\""));
}

#[test]
fn each_lead_is_counted_or_left_out_with_its_reason() {
    let mut partial = lead(6, "lost", -1, &[(-5, "alo")]);
    partial["snapshot"]["activity"] = json!({"first_lead_message_at": day(-20)});
    let leads = [
        lead(0, "converted", -20, &[(-30, "alo")]),
        lead(1, "converted", -29, &[(-30, "alo")]),
        lead(2, "open", 0, &[(-11, "alo")]),
        lead(3, "open", 0, &[(-9, "alo")]),
        lead(4, "open", 0, &[(0, "alo")]),
        lead(5, "lost", 0, &[]),
        partial,
    ];
    let result = result(None, &leads);
    assert_eq!((result.leads, result.converted, result.open_counted_as_lost), (2, 1, 1));
    use Exclusion::*;
    assert_eq!(
        result.left_out.iter().map(|it| (it.code, it.leads)).collect::<Vec<_>>(),
        [NoSnapshot, BeginningMissing, DecidedEarly, TooYoung, StillOpen].map(|code| (code, 1))
    );
    assert!(result.recommendation == Recommendation::TooFewLeads && result.suggested.is_none());
}

#[test]
fn a_study_of_no_leads_has_too_few() {
    let rules = testing::rules(json!({"rules": [testing::rule("source", "eq", "web", 10)]}));
    for current in [None, Some(rules)] {
        assert_eq!(result(current, &[]).recommendation, Recommendation::TooFewLeads);
    }
}

#[test]
fn stored_runs_are_judged_by_the_last_one_of_the_first_day() {
    let mut study = Study::new(None, TimeDelta::days(1), day(0));
    for number in 0..120 {
        let converted = number % 3 == 0;
        let run = |messages: &[(i64, &str)], ai_score: Option<bool>| StoredRun {
            snapshot: parse(&lead(number, "lost", 0, messages)).snapshot.unwrap(),
            created_at: day(0),
            ai_score: ai_score
                .map(|is_high| domain::values::score::Score::clamped(if is_high { 80 } else { 30 })),
            tokens: 10,
        };
        let last = if converted { "chuyển khoản rồi" } else { "để sau" };
        let runs = [
            run(&[(-30, "alo")], Some(converted ^ (number % 10 == 1))),
            run(&[(-30, "alo"), (-29, "alo")], None),
            run(&[(-30, "alo"), (-24, last)], Some(converted)),
        ];
        study.add(
            parse(&lead(number, if converted { "converted" } else { "lost" }, -20, &[])),
            runs.into_iter(),
        );
    }
    let result = study.finish().result(Language::default());
    let ai = result.ai.unwrap();
    assert_eq!((result.recommendation, ai.leads, ai.tokens), (Recommendation::Keep, 120, 3_600));
    assert!(ai.beyond_chance && ai.ai_weight > Some(0.0) && (0.85..0.95).contains(&ai.ai_auc.unwrap()));
}

#[test]
fn a_profile_is_screened_and_the_findings_quote_no_lead() {
    let mut leads = centre(200, 3, true);
    for (number, lead) in leads.iter_mut().enumerate() {
        let receipt = (lead["outcome"] == "converted").then_some("yes");
        let profile = &mut lead["snapshot"]["lead_profile"];
        (profile["<b>receipt"], profile["budget"]) = (json!(receipt), json!(format!("ask Zelda {number}x")));
    }
    let findings =
        study(Some(testing::rules(json!({"rules": [testing::rule("budget", "gt", 5, 10)]}))), &leads);
    let (result, stored) = (findings.result(Language::default()), serde_json::to_string(&findings).unwrap());
    assert!(result.left_out_fields.iter().any(|it| it.field == "<b>receipt" && it.code == "leak"));
    assert!(!suggested(&result).to_json().contains("receipt"));
    assert!(result.current.rules[0].warnings.concat().contains("cannot read"));
    assert!(!stored.to_lowercase().contains("zelda") && !stored.contains("L17"));
    let page = findings.html(Language::default());
    assert!(page.contains("receipt") && !page.contains("<b>receipt"));
}

fn plan(keep: &[&str]) -> Plan {
    let keep = keep.iter().map(|&name| name.to_owned()).collect();
    Plan {
        start: suggest::no_rules(),
        choices: crate::history::Choices { keep, ignore: Vec::new() },
        max_rules: 25,
    }
}

#[test]
fn suggest_learns_the_same_from_json_lines() {
    let (leads, plan) = (centre(300, 4, true), plan(&[]));
    let lines: String = leads.iter().map(|lead| format!("{lead}\r\n")).collect();
    let mut intake = Intake::new(TimeDelta::days(1), day(0), plan.start.timezone);
    intake.add_lines(&testing::file(&lines), |_, _| {}).unwrap();
    let fault = intake.add_lines(&testing::file("\n{}"), |_, _| {}).unwrap_err();
    assert!(fault.to_string().starts_with("line 2: "), "{fault}");
    let cohort = intake.finish(&plan.start);
    let found = suggest::from_history(&cohort.history, cohort.origin, &plan, &|_| {}).unwrap();
    assert_eq!(found.config.to_json(), suggested(&result(None, &leads)).to_json());
}

#[test]
fn suggest_learns_phrases_from_a_column_of_free_text_only_if_it_is_kept() {
    let row = |lead: &Value| {
        let messages = lead["snapshot"]["conversations"][0]["messages"].as_array().unwrap();
        let texts = messages.iter().map(|it| it["content"].as_str().unwrap());
        let note = texts.filter(|text| !text.contains("chuyển khoản")).collect::<Vec<_>>().join(". ");
        format!("{note},{}\n", lead["outcome"] == "converted")
    };
    let sheet = format!("Ghi chú,won\n{}", centre(300, 5, true).iter().map(row).collect::<String>());
    let rules = |keep| {
        let export = testing::export(&sheet, &testing::options(testing::outcome(&[], &[]))).unwrap();
        suggest::from_export(export, &plan(keep), &|_| {}).unwrap().config.to_json()
    };
    let kept = rules(&["Ghi chú"]);
    assert!(["lead_profile.Ghi chú", "mentions", "trả góp"].iter().all(|it| kept.contains(it)), "{kept}");
    assert!(!rules(&[]).contains("trả góp"));
}

#[test]
fn phrases_that_each_raise_the_chance_add_up() {
    let (mut random, planted) = (Random(7), ["học bổng", "trả góp", "học thử"]);
    let lead = |number: usize| {
        let said = planted.map(|phrase| if random.fraction() < 0.4 { phrase } else { "alo" });
        let log_odds = 1.5 * said.iter().filter(|&&it| it != "alo").count() as f64 - 2.5;
        let outcome = if random.fraction() < 1.0 / (1.0 + (-log_odds).exp()) { "converted" } else { "lost" };
        lead(number, outcome, -20, &[(-30, &said.join(", "))])
    };
    let config = suggested(&result(None, &(0..600).map(lead).collect::<Vec<_>>()));
    let scores = [0, 1, 2, 3].map(|count| score(&config, &format!("alo, {}", planted[..count].join(", "))));
    assert!(scores.is_sorted_by(|a, b| a + 10 < *b), "{scores:?}");
}

#[test]
fn a_strong_phrase_among_hundreds_of_idle_ones_stands_alone() {
    let mut random = Random(6);
    let lead = |number: usize| {
        let converted = number.is_multiple_of(3);
        let is_planted = random.fraction() < if converted { 0.5 } else { 0.1 };
        let mut letter = || char::from(b'b' + (random.bits() % 16) as u8);
        let mut words: Vec<String> = (0..20).map(|_| format!("z{}y{}x", letter(), letter())).collect();
        words.extend(is_planted.then(|| "học bổng".to_owned()));
        lead(number, if converted { "converted" } else { "lost" }, -20, &[(-30, &words.join(", "))])
    };
    let rules = suggested(&result(None, &(0..400).map(lead).collect::<Vec<_>>())).to_json();
    assert!(rules.contains("[\"học bổng\"]") && rules.matches("mentions").count() == 1, "{rules}");
}
