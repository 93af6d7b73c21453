//! `leadscore score`: the daemon's validation and rules, run on a file.

use std::{iter, path::PathBuf};

use anyhow::{Context, anyhow, ensure};
use clap::Args;
use domain::{
    ai::{AiErrorCode, AiFailure},
    request::ScoringRequest,
    rules,
    run::{blend, result::RunResult},
};
use serde_json::{Deserializer, value::RawValue};

use super::{
    output::{Output, plain},
    result_view,
};
use crate::input;

#[derive(Args)]
pub struct Score {
    /// One request as JSON, or many as JSON Lines; - is standard input
    file: PathBuf,
}

impl Score {
    /// Stops at the first bad request, so that the nth result is always that of the nth request.
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        let text = input::read(&self.file)?;
        let file = self.file.display();
        ensure!(!text.trim_ascii().is_empty(), "{file} is empty; expected a request as JSON, or JSON Lines");
        for (position, (line, request)) in requests(&text).enumerate() {
            let request = request.with_context(|| format!("{file}, request at line {line}"))?;
            output.show(&score(&request), |result| {
                let gap = if position == 0 { "" } else { "\n" };
                format!(
                    "{gap}Lead {}\n{}",
                    plain(request.subject_ref.as_str()),
                    result_view::describe(result)
                )
            })?;
        }
        Ok(())
    }
}

/// Each request, with the line that it starts on.
fn requests(text: &[u8]) -> impl Iterator<Item = (usize, anyhow::Result<ScoringRequest>)> {
    let mut values = Deserializer::from_slice(text).into_iter::<&RawValue>();
    let (mut line, mut counted) = (1, 0);
    iter::from_fn(move || {
        let start = text.len() - text[values.byte_offset()..].trim_ascii_start().len();
        line += text[counted..start].iter().filter(|&&byte| byte == b'\n').count();
        counted = start;
        let request = values.next()?.context("expected valid JSON in UTF-8").and_then(|value| {
            ScoringRequest::parse(value.get().as_bytes())
                .map_err(|faults| anyhow!(input::list_faults(&faults)))
        });
        Some((line, request))
    })
}

/// As a daemon with no AI profile would.
fn score(request: &ScoringRequest) -> RunResult {
    let config = &request.scoring_config;
    let ai =
        config.weights.wants_ai().then_some(Err(AiFailure::without_a_call(AiErrorCode::AiNotConfigured)));
    blend::conclude(rules::evaluate(&request.snapshot, config), config.weights, ai)
}
