//! `test-ai-profile --suite`: scores the labelled leads and prints how the model did.

use anyhow::bail;
use domain::{
    ai::{AiErrorCode, FailureCause, Usage},
    values::score::Score,
};
use serde::Serialize;

use super::scorer::{Scorer, TimedResult, fallback_error, seconds};
use crate::{
    cli::output::{self, Output, or_dash, plain, table},
    suite::{self, LongPrompt, Measure, PROBE_SIZES, Probe, ScoredLead, SuiteLead, Threshold},
};

/// If this many leads fail before any is answered, the profile is set up wrongly and the suite stops.
const MAX_OPENING_FAILURES: usize = 5;

#[derive(Serialize)]
struct SuiteReport {
    version: i32,
    passed: bool,
    measures: [Measure; 6],
    long_prompt: LongPrompt,
    median_ms: u64,
    slowest_ms: u64,
    /// The total of the leads, without the long-prompt check.
    ai_usage: Option<Usage>,
    leads: Vec<ScoredLead>,
}

pub async fn run(leads: Vec<SuiteLead>, scorer: &Scorer, output: Output) -> anyhow::Result<()> {
    let mut scored: Vec<ScoredLead> = Vec::new();
    for lead in leads {
        let (lead, cause) = score(lead, scorer).await?;
        if !output.json {
            output::print(&describe_lead(&lead))?;
        }
        let is_hopeless =
            scored.len() + 1 == MAX_OPENING_FAILURES && scored.iter().all(|it| it.ai_score.is_none());
        if let Some(cause) = cause.filter(|_| is_hopeless) {
            return Err(
                fallback_error(cause).context(format!("the first {MAX_OPENING_FAILURES} leads got no score"))
            );
        }
        scored.push(lead);
    }
    let [few, more, most] = PROBE_SIZES;
    let probes = [probe(few, scorer).await?, probe(more, scorer).await?, probe(most, scorer).await?];
    let report = SuiteReport::new(scorer.version(), scored, LongPrompt::of(probes));
    output.show(&report, SuiteReport::describe)?;
    if !report.passed {
        bail!("AI profile {} failed the suite on {}", report.version, report.failures().join(", "));
    }
    Ok(())
}

async fn score(lead: SuiteLead, scorer: &Scorer) -> anyhow::Result<(ScoredLead, Option<FailureCause>)> {
    let SuiteLead { name, band, same_as, orders_a_score, request } = lead;
    let TimedResult { result, cause, calls, duration_ms } = scorer.score(&name, request).await?;
    // A lead without text has no first call, and a fallback keeps no quotes.
    let evidence_call = calls.first().filter(|_| calls.len() == 2 && result.ai_score.is_some());
    let scored = ScoredLead {
        name,
        band,
        same_as,
        orders_a_score,
        ai_score: result.ai_score.map(Score::get),
        ai_error_code: result.ai_error_code,
        reasoning: result.reasoning,
        quotes_given: evidence_call.map(|call| call.quotes_given),
        quotes_kept: result.evidence.len(),
        duration_ms,
        ai_usage: result.ai_usage,
    };
    Ok((scored, cause))
}

async fn probe(copies: usize, scorer: &Scorer) -> anyhow::Result<Probe> {
    let TimedResult { result, calls, .. } =
        scorer.score("long_prompt", suite::probe_request(copies)?).await?;
    Ok(Probe {
        score: result
            .ai_score
            .map(Score::get)
            .ok_or(result.ai_error_code.unwrap_or(AiErrorCode::AiUnavailable)),
        prompt_tokens: calls.first().and_then(|call| call.usage).map(|usage| usage.prompt_tokens),
    })
}

fn describe_lead(lead: &ScoredLead) -> String {
    let remark = match (lead.ai_score, lead.ai_error_code) {
        (_, Some(code)) => code.to_string(),
        (Some(score), _) if score > *lead.band.scores().end() => "too high".into(),
        (Some(score), _) if score < *lead.band.scores().start() => "too low".into(),
        _ => String::new(),
    };
    let (name, score, time) = (plain(&lead.name), or_dash(lead.ai_score), seconds(lead.duration_ms));
    format!("{name:<36} band {:<6}  score {score:>3}  {time:>7}  {remark}", lead.band).trim_end().to_owned()
}

impl SuiteReport {
    fn new(version: i32, leads: Vec<ScoredLead>, long_prompt: LongPrompt) -> Self {
        let measures = suite::measure(&leads);
        let mut durations: Vec<_> = leads.iter().map(|lead| lead.duration_ms).collect();
        durations.sort_unstable();
        Self {
            version,
            passed: long_prompt.passed() && measures.iter().all(|measure| measure.passed),
            measures,
            long_prompt,
            median_ms: durations.get(durations.len() / 2).copied().unwrap_or_default(),
            slowest_ms: durations.last().copied().unwrap_or_default(),
            ai_usage: leads.iter().map(|lead| lead.ai_usage).fold(None, Usage::sum),
            leads,
        }
    }

    fn failures(&self) -> Vec<&'static str> {
        let measures = self.measures.iter().filter(|measure| !measure.passed).map(|measure| measure.name);
        measures.chain((!self.long_prompt.passed()).then_some("long_prompt")).collect()
    }

    fn describe(&self) -> String {
        let measures =
            table(["MEASURE", "VALUE", "NEEDS", "RESULT", "DETAIL"], self.measures.iter().map(measure_row));
        let long_prompt =
            format!("{}. {}", pass_or_fail(self.long_prompt.passed()), explain(&self.long_prompt));
        let time = format!("median {} a lead, slowest {}", seconds(self.median_ms), seconds(self.slowest_ms));
        let tokens = self.ai_usage.map_or("none reported".into(), |usage| {
            format!(
                "{} in and {} out for {} leads",
                usage.prompt_tokens,
                usage.completion_tokens,
                self.leads.len()
            )
        });
        let outcome = if self.passed { "passed" } else { "failed" };
        format!(
            "\n{measures}\n\nLong prompt: {long_prompt}\nTime: {time}\nTokens: {tokens}\n\nAI profile {} {outcome} the suite.",
            self.version
        )
    }
}

fn pass_or_fail(passed: bool) -> &'static str {
    if passed { "pass" } else { "FAIL" }
}

fn measure_row(measure: &Measure) -> [String; 5] {
    let (unit, needs) = match measure.threshold {
        Threshold::MinPercent(percent) => ("%", format!("at least {percent}%")),
        Threshold::MaxPoints(points) => (" points", format!("at most {points}")),
    };
    let value = or_dash(measure.value.map(|value| format!("{value}{unit}")));
    let result = measure.value.map_or("not measured", |_| pass_or_fail(measure.passed));
    [measure.name.into(), value, needs, result.into(), measure.detail.clone()]
}

fn explain(long_prompt: &LongPrompt) -> String {
    const ENLARGE: &str = "Enlarge the server's context (OLLAMA_CONTEXT_LENGTH in Ollama).";
    match long_prompt {
        LongPrompt::Whole { prompt_tokens: Some(tokens) } => format!("No sign of a cut in {tokens} tokens."),
        LongPrompt::Whole { prompt_tokens: None } => {
            "The score held. The server reports no tokens to check.".into()
        }
        LongPrompt::Refused => {
            "The server refuses it openly, so the longest chats fall back as ai_context_too_long.".into()
        }
        LongPrompt::Cut { prompt_tokens, expected_tokens } => {
            format!("The server cut about {expected_tokens} tokens to {prompt_tokens}. {ENLARGE}")
        }
        LongPrompt::StartLost { score, expected_score } => format!(
            "The score fell from {expected_score} to {score}: the server cut the chat's start, or the model \
             overlooked it. {ENLARGE}"
        ),
        LongPrompt::Unanswered { ai_error_code } => format!("{ai_error_code}. {}", ai_error_code.hint()),
    }
}
