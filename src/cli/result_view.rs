//! A result and its reasons, for people.

use domain::{
    request::ScoringRequest,
    rules::{Lead, Rule, RuleOutcome, UnreadableValue},
    run::result::RunResult,
};
use wording::Language;

use super::output::plain;

/// Returns a headline, then one indented line for each reason. There is no final newline.
pub fn describe(result: &RunResult) -> String {
    lay_out(result, rule_lines(result))
}

/// Like [`describe`], with what only the request can tell: the base score, and why each value was unreadable.
pub fn describe_with_causes(result: &RunResult, request: &ScoringRequest) -> String {
    let config = &request.scoring_config;
    let base = (config.base_score.get() > 0).then(|| format!("{:+4}  base score", config.base_score.get()));
    let causes: Vec<String> = Lead::inspect(&request.snapshot, config, |lead| {
        config.rules().iter().filter_map(|rule| Some(cause_line(rule, &lead.why_unreadable(rule)?))).collect()
    });
    lay_out(result, base.into_iter().chain(rule_lines(result)).chain(causes))
}

fn lay_out(result: &RunResult, rule_lines: impl IntoIterator<Item = String>) -> String {
    let reasons = rule_lines.into_iter().chain(ai_lines(result));
    reasons.fold(headline(result), |text, reason| text + "\n  " + &plain(&reason))
}

fn cause_line(rule: &Rule, unreadable: &UnreadableValue) -> String {
    let (field, value) = (unreadable.field.as_str(), &unreadable.value);
    let reason = Language::default().unreadable(unreadable);
    let value = if value.is_empty() { String::new() } else { format!(" is \"{value}\"") };
    format!("  {}: {field}{value}. {reason}", rule.id.as_str())
}

fn headline(result: &RunResult) -> String {
    let how = match (result.ai_score, result.ai_error_code) {
        (Some(ai_score), _) => {
            let confidence = 100.0 * result.ai_confidence.unwrap_or_default();
            format!("hybrid: rules {}, AI {ai_score} with {confidence:.0}% confidence", result.rule_score)
        }
        (None, Some(code)) => format!("degraded to rules only: {code}"),
        (None, None) => "rules only".into(),
    };
    format!("Score {} ({how})", result.final_score)
}

fn rule_lines(result: &RunResult) -> Vec<String> {
    let with = |outcome| result.breakdown.iter().filter(move |rule| rule.outcome == outcome);
    let awards =
        with(RuleOutcome::Matched).map(|rule| format!("{:+4}  {}", rule.points, rule.rule_id.as_str()));
    let caps = result.groups.iter().filter(|group| group.points != group.raw_points).map(|group| {
        let (id, cut) = (group.group_id.as_str(), group.points - group.raw_points);
        format!("{cut:+4}  group {id} is held at {}", group.points)
    });
    let others = [(RuleOutcome::NotMatched, "Not matched"), (RuleOutcome::Unreadable, "Unreadable")];
    let others = others.into_iter().filter_map(|(outcome, label)| {
        let ids: Vec<&str> = with(outcome).map(|rule| rule.rule_id.as_str()).collect();
        (!ids.is_empty()).then(|| format!("{label}: {}", ids.join(", ")))
    });
    awards.chain(caps).chain(others).collect()
}

fn ai_lines(result: &RunResult) -> impl Iterator<Item = String> {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let reasoning = result.reasoning.iter().map(move |text| format!("Reasoning: {}", one_line(text)));
    let evidence = result.evidence.iter().map(move |item| {
        let (conversation, message) = (item.conversation_id.as_str(), item.message_id.as_str());
        format!("Evidence ({}, {conversation}/{message}): \"{}\"", item.signal, one_line(&item.quote))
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
