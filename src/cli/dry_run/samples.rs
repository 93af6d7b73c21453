//! `test-ai-profile` without `--suite`: shows the model's answers for the sample leads.

use anyhow::anyhow;
use domain::{ai::FailureCause, request::ScoringRequest, run::result::RunResult};
use serde::Serialize;

use super::scorer::{Scorer, TimedResult, fallback_error, seconds};
use crate::{
    cli::{
        output::{self, Output},
        result_view,
    },
    input,
    samples::{SAMPLES, Sample},
};

#[derive(Serialize)]
struct SamplesReport {
    version: i32,
    samples: Vec<ScoredSample>,
}

#[derive(Serialize)]
struct ScoredSample {
    name: &'static str,
    title: &'static str,
    duration_ms: u64,
    result: RunResult,
    /// What to do about a fallback.
    hint: Option<&'static str>,
    #[serde(skip)]
    cause: Option<FailureCause>,
}

pub async fn run(scorer: &Scorer, output: Output) -> anyhow::Result<()> {
    let mut report = SamplesReport { version: scorer.version(), samples: Vec::new() };
    for &Sample { name, title, json } in SAMPLES {
        let request =
            ScoringRequest::parse(json.as_bytes()).map_err(|faults| anyhow!(input::list_faults(&faults)))?;
        let TimedResult { result, cause, duration_ms, .. } = scorer.score(name, request).await?;
        let hint = cause.map(FailureCause::hint);
        let sample = ScoredSample { name, title, duration_ms, result, hint, cause };
        if !output.json {
            output::print(&sample.describe())?;
        }
        report.samples.push(sample);
    }
    output.show(&report, SamplesReport::summary)?;
    report.failures().next().map_or(Ok(()), |cause| Err(fallback_error(cause)))
}

impl ScoredSample {
    fn describe(&self) -> String {
        let tokens = match self.result.ai_usage {
            Some(usage) => format!("{} tokens in, {} out", usage.prompt_tokens, usage.completion_tokens),
            None => "no tokens reported".into(),
        };
        // The rules score the same under every profile, so their lines are left out.
        let ai_only = RunResult { breakdown: Vec::new(), groups: Vec::new(), ..self.result.clone() };
        let hint = self.hint.map(|hint| format!("  {hint}\n")).unwrap_or_default();
        let time = seconds(self.duration_ms);
        format!("{}\n{}\n{hint}  {time}, {tokens}\n", self.title, result_view::describe(&ai_only))
    }
}

impl SamplesReport {
    fn failures(&self) -> impl Iterator<Item = FailureCause> {
        self.samples.iter().filter_map(|sample| sample.cause)
    }

    fn summary(&self) -> String {
        let (all, failed) = (self.samples.len(), self.failures().count());
        format!("AI profile {} scored {} of {all} sample leads.", self.version, all - failed)
    }
}
