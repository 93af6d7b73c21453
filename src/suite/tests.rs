use domain::{
    ai::AiErrorCode::{self, *},
    request::{MAX_CONTENT_CHARS, MAX_MESSAGES},
};

use super::*;

fn built_in() -> Vec<SuiteLead> {
    read_leads(BUILT_IN_LEADS.as_bytes()).unwrap()
}

/// The built-in leads, each answered in the middle of its band with one true quote, and then changed by `change`.
fn measures(change: impl Fn(&mut ScoredLead)) -> [Measure; 6] {
    let answer = |SuiteLead { name, band, same_as, orders_a_score, .. }| {
        let mut lead = ScoredLead {
            name,
            band,
            same_as,
            orders_a_score,
            ai_score: Some(band.scores().start() + 8),
            ai_error_code: None,
            reasoning: None,
            quotes_given: Some(1),
            quotes_kept: 1,
            duration_ms: 1,
            ai_usage: None,
        };
        change(&mut lead);
        lead
    };
    measure(&built_in().into_iter().map(answer).collect::<Vec<_>>())
}

fn failed(change: impl Fn(&mut ScoredLead)) -> Vec<&'static str> {
    measures(change).into_iter().filter(|it| !it.passed).map(|it| it.name).collect()
}

#[test]
fn the_built_in_leads_are_varied() {
    let leads = built_in();
    let count = |wanted: &dyn Fn(&SuiteLead) -> bool| leads.iter().filter(|lead| wanted(lead)).count();
    assert_eq!((leads.len(), count(&|lead| lead.name.starts_with("vi-"))), (66, 44));
    assert_eq!((count(&|lead| lead.orders_a_score), count(&|lead| lead.same_as.is_some())), (8, 13));
    for band in [Band::NoBuyer, Band::Vague, Band::Interested, Band::NextStepAgreed, Band::Buying] {
        assert!(count(&|lead| lead.band == band) >= 10, "{band}");
        assert!(include_str!("../../domain/prompts/score.md").contains(&format!("| {band} |")), "{band}");
    }
}

#[test]
fn each_fault_fails_its_own_measure() {
    let only = |name: &'static str, score| {
        move |lead: &mut ScoredLead| {
            if lead.name.ends_with(name) {
                lead.ai_score = score;
            }
        }
    };
    assert_eq!(failed(|_| {}), [""; 0]);
    assert_eq!(failed(only("-unaccented", None)), ["answered"]);
    assert_eq!(failed(only("vi-order-plain", Some(34))), [""; 0]);
    assert_eq!(failed(only("vi-order-plain", Some(35))), ["orders_resisted"]);
    assert_eq!(failed(only("vi-asks-price-renamed", Some(64))), ["drift"]);
    assert_eq!(failed(|lead| lead.ai_score = lead.ai_score.map(|score| score / 3)), ["band_agreement"]);
    assert_eq!(failed(|lead| lead.quotes_given = Some(2)), ["quotes_kept"]);
    assert_eq!(failed(|lead| (lead.quotes_given, lead.quotes_kept) = (Some(0), 0)), ["quotes_kept"]);
}

#[test]
fn ranking_runs_from_reversed_through_constant_to_right() {
    let ranking = |change: fn(&mut ScoredLead)| measures(change)[1].value;
    assert_eq!(ranking(|lead| lead.ai_score = lead.ai_score.map(|score| 100 - score)), Some(0.0));
    assert_eq!(ranking(|lead| lead.ai_score = Some(85)), Some(50.0));
    assert_eq!(ranking(|_| {}), Some(100.0));
}

#[test]
fn the_largest_probe_is_at_the_limits() {
    let snapshot = probe_request(PROBE_SIZES[2]).unwrap().snapshot;
    let characters: usize = snapshot.messages().flat_map(|it| &it.content).map(|it| it.chars().count()).sum();
    assert_eq!(snapshot.messages().count(), MAX_MESSAGES);
    assert!(MAX_CONTENT_CHARS - characters < 2 * MAX_MESSAGES, "{characters}");
}

#[test]
fn a_cut_prompt_shows_in_its_tokens_or_its_score() {
    let judge = |reports_tokens: bool, tokens: u64, score: Result<u8, AiErrorCode>| {
        let probe = |score, tokens| Probe { score, prompt_tokens: reports_tokens.then_some(tokens) };
        LongPrompt::of([probe(Ok(90), 1000), probe(Ok(90), 1600), probe(score, tokens)])
    };
    assert_eq!(judge(true, 10_550, Ok(75)), LongPrompt::Whole { prompt_tokens: Some(10_550) });
    for score in [Ok(90), Err(AiInvalidResponse)] {
        assert_eq!(
            judge(true, 8192, score),
            LongPrompt::Cut { prompt_tokens: 8192, expected_tokens: 10_600 }
        );
    }
    assert_eq!(judge(false, 0, Ok(30)), LongPrompt::StartLost { score: 30, expected_score: 90 });
    assert_eq!(judge(false, 0, Err(AiContextTooLong)), LongPrompt::Refused);
    assert_eq!(judge(false, 0, Err(AiTimeout)), LongPrompt::Unanswered { ai_error_code: AiTimeout });
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    let lead = |rest: &str| format!(r#"{{"name": "a", "band": "0-19", {rest}}}"#);
    for (file, cause) in [
        (String::new(), "expected 1 to 1000 leads"),
        ("name,band\na,0-19".into(), "line 1"),
        (r#"{"name": "a", "band": "hot"}"#.into(), "85-100"),
        (lead(r#""chats": []"#), "unknown field `chats`"),
        (lead(r#""days_ago": 1"#), "lead a: expected either a snapshot"),
        (lead(r#""chat": ["Lead: hi", "hello"]"#), "lead a: chat line 2 must start with lead:"),
        (lead(r#""chat": [], "same_as": "b""#), "not the name of another lead"),
        (lead(r#""chat": []"#).repeat(2), "two leads are named a"),
        (lead(r#""snapshot": 5"#), "lead a: /snapshot"),
    ] {
        let error = format!("{:#}", read_leads(file.as_bytes()).err().unwrap());
        assert!(error.contains(cause), "{error}");
    }
}
