//! A result and its reasons, for people.

use domain::{
    request::ScoringRequest,
    rules::{Lead, Rule, RuleOutcome, UnreadableValue},
    run::result::RunResult,
};
use wording::{Language, say};

use super::output::plain;

/// Returns a headline in English, then one indented line for each reason. There is no final newline.
pub fn describe(result: &RunResult) -> String {
    let language = Language::default();
    lay_out(result, rule_lines(result, language), language)
}

/// Works like [`describe`], and adds what only the request can tell: the base score, and why each value was unreadable.
pub fn describe_with_causes(result: &RunResult, request: &ScoringRequest, language: Language) -> String {
    let config = &request.scoring_config;
    let base = config.base_score.get();
    let base = (base > 0).then(|| format!("{base:+4}  {}", say!(language, "scored-base")));
    let causes: Vec<String> = Lead::inspect(&request.snapshot, config, |lead| {
        let cause = |rule| Some(cause_line(rule, &lead.why_unreadable(rule)?, language));
        config.rules().iter().filter_map(cause).collect()
    });
    lay_out(result, base.into_iter().chain(rule_lines(result, language)).chain(causes), language)
}

fn lay_out(result: &RunResult, rule_lines: impl IntoIterator<Item = String>, language: Language) -> String {
    let reasons = rule_lines.into_iter().chain(ai_lines(result, language));
    reasons.fold(headline(result, language), |text, reason| text + "\n  " + &plain(&reason))
}

fn cause_line(rule: &Rule, unreadable: &UnreadableValue, language: Language) -> String {
    let subject = match (unreadable.field.as_str(), unreadable.value.as_str()) {
        (field, "") => field.to_owned(),
        (field, value) => say!(language, "is", field = field, value = format!("\"{value}\"")),
    };
    format!("  {}: {subject}. {}", rule.id.as_str(), language.unreadable(unreadable))
}

fn headline(result: &RunResult, language: Language) -> String {
    let score = result.final_score.get();
    match (result.ai_score, result.ai_error_code) {
        (Some(ai), _) => {
            let (rules, confidence) = (result.rule_score.get(), result.ai_confidence.unwrap_or_default());
            let confidence = language.percent(confidence, 0);
            say!(
                language,
                "scored-hybrid",
                score = score,
                rules = rules,
                ai = ai.get(),
                confidence = confidence
            )
        }
        (None, Some(code)) => say!(language, "scored-degraded", score = score, code = code.to_string()),
        (None, None) => say!(language, "scored-by-rules", score = score),
    }
}

fn rule_lines(result: &RunResult, language: Language) -> Vec<String> {
    let with = |outcome| result.breakdown.iter().filter(move |rule| rule.outcome == outcome);
    let awards =
        with(RuleOutcome::Matched).map(|rule| format!("{:+4}  {}", rule.points, rule.rule_id.as_str()));
    let caps = result.groups.iter().filter(|group| group.points != group.raw_points).map(|group| {
        let held =
            say!(language, "scored-group-held", group = group.group_id.as_str(), points = group.points);
        format!("{:+4}  {held}", group.points - group.raw_points)
    });
    let others = [
        (RuleOutcome::NotMatched, say!(language, "scored-not-matched")),
        (RuleOutcome::Unreadable, say!(language, "scored-unreadable")),
    ];
    let others = others.into_iter().filter_map(|(outcome, label)| {
        let ids: Vec<&str> = with(outcome).map(|rule| rule.rule_id.as_str()).collect();
        (!ids.is_empty()).then(|| format!("{label}: {}", ids.join(", ")))
    });
    awards.chain(caps).chain(others).collect()
}

fn ai_lines(result: &RunResult, language: Language) -> impl Iterator<Item = String> {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let reasoning =
        (result.reasoning.iter()).map(move |text| say!(language, "scored-reasoning", text = one_line(text)));
    let evidence = result.evidence.iter().map(move |item| {
        let place =
            format!("{}, {}/{}", item.signal, item.conversation_id.as_str(), item.message_id.as_str());
        say!(language, "scored-evidence", place = place, quote = one_line(&item.quote))
    });
    reasoning.chain(evidence)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_hybrid_result_shows_every_reason_and_cannot_steer_the_terminal() {
        let result = json!({
            "scoring_mode": "hybrid", "degraded": false, "final_score": 52, "rule_score": 30,
            "ai_score": 85, "ai_confidence": 0.8, "reasoning": "Ready\nto \u{1b}[2Jenrol.",
            "breakdown": [
                {"rule_id": "price", "outcome": "matched", "points": 40},
                {"rule_id": "email", "outcome": "not_matched", "points": 0},
                {"rule_id": "budget", "outcome": "unreadable", "points": 0},
            ],
            "groups": [{"group_id": "intent", "raw_points": 40, "points": 30}],
            "evidence": [{"conversation_id": "c", "message_id": "m", "quote": "đăng ký", "signal": "positive"}],
        });
        insta::assert_snapshot!(describe(&serde_json::from_value(result).unwrap()), @r#"
        Score 52 (hybrid: rules 30, AI 85 with 80% confidence)
           +40  price
           -10  group intent is held at 30
          Not matched: email
          Unreadable: budget
          Reasoning: Ready to \u{1b}[2Jenrol.
          Evidence (positive, c/m): "đăng ký"
        "#);
    }
}
