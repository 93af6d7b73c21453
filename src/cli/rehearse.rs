//! `test-ai-profile`: the sample leads, through the actors that score real runs. Nothing is stored.

use std::{sync::Arc, time::Instant};

use actors::DryRun;
use anyhow::{Context as _, anyhow, bail};
use clap::Args;
use domain::{
    ai::{self, AiErrorCode, AiProfile, VKey},
    request::ScoringRequest,
    run::{Outcome, result::RunResult},
};
use entities::profiles;
use serde::Serialize;

use super::{context::Context, output, result_view};
use crate::{
    input,
    samples::{SAMPLES, Sample},
    serve::logging,
};

#[derive(Args)]
pub struct Rehearse {
    /// Without it, the active profile
    version: Option<i32>,
}

#[derive(Serialize)]
struct Report {
    version: i32,
    samples: Vec<Trial>,
}

#[derive(Serialize)]
struct Trial {
    name: &'static str,
    title: &'static str,
    duration_ms: u128,
    result: RunResult,
    /// What to do about a fallback.
    hint: Option<&'static str>,
}

impl Rehearse {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        logging::init(context.settings.log_format, "off")?;
        let profile = Arc::new(self.profile(context).await?);
        let vkey = match ai::route(Some(profile.clone()), None, &context.settings.providers) {
            Ok(_) => Default::default(),
            Err(AiErrorCode::AiVkeyMissing) => input::secret("V-Key: ").context("cannot read the V-Key")?,
            Err(code) => bail!("{code}. {}", code.hint()),
        };
        let dry_run = DryRun::standalone(&context.settings)?;
        let mut report = Report { version: profile.version, samples: Vec::new() };
        // One at a time: a local server with one slot would make the others time out.
        for sample in SAMPLES {
            let trial =
                Trial::of(sample, &dry_run, profile.clone(), VKey::from_header(vkey.as_bytes())).await?;
            if trial.result.ai_error_code == Some(AiErrorCode::AiVkeyMissing) {
                bail!(
                    "ai_vkey_missing. aihub needs a V-Key: type it at the prompt, or pipe it to standard input"
                );
            }
            if !context.output.json {
                output::print(&trial.describe())?;
            }
            report.samples.push(trial);
        }
        context.output.show(&report, Report::summary)?;
        match report.failures().next() {
            Some(code) => bail!("{code}. {} RUST_LOG=warn shows each call's status.", code.hint()),
            None => Ok(()),
        }
    }

    async fn profile(&self, Context { store, .. }: &Context) -> anyhow::Result<AiProfile> {
        let stored = match self.version {
            Some(version) => profiles::find(store, version).await?.with_context(|| {
                format!("there is no AI profile {version}. `leadscore list-ai-profiles` shows them")
            }),
            None => profiles::active(store)
                .await?
                .context("no AI profile is active. Name a version from `leadscore list-ai-profiles`"),
        };
        Ok(stored?.profile)
    }
}

impl Trial {
    async fn of(
        &Sample { name, title, json }: &Sample,
        dry_run: &DryRun,
        profile: Arc<AiProfile>,
        vkey: Option<VKey>,
    ) -> anyhow::Result<Self> {
        let request =
            ScoringRequest::parse(json.as_bytes()).map_err(|faults| anyhow!(input::list_faults(&faults)))?;
        let started = Instant::now();
        let result = match dry_run.score(request, profile, vkey).await {
            Outcome::Completed(result) => result,
            Outcome::Failed(code) => bail!("the sample {name} ended as {code}. RUST_LOG=error shows where"),
        };
        let hint = result.ai_error_code.map(AiErrorCode::hint);
        Ok(Self { name, title, duration_ms: started.elapsed().as_millis(), result, hint })
    }

    fn describe(&self) -> String {
        let tokens = match self.result.ai_usage {
            Some(usage) => format!("{} tokens in, {} out", usage.prompt_tokens, usage.completion_tokens),
            None => "no tokens reported".into(),
        };
        // The rules are the same under every profile, so their lines would only bury the model's.
        let ai_only = RunResult { breakdown: Vec::new(), groups: Vec::new(), ..self.result.clone() };
        let hint = self.hint.map(|hint| format!("  {hint}\n")).unwrap_or_default();
        let seconds = self.duration_ms as f64 / 1000.0;
        format!("{}\n{}\n{hint}  {seconds:.1} s, {tokens}\n", self.title, result_view::describe(&ai_only))
    }
}

impl Report {
    fn failures(&self) -> impl Iterator<Item = AiErrorCode> {
        self.samples.iter().filter_map(|trial| trial.result.ai_error_code)
    }

    fn summary(&self) -> String {
        let (all, failed) = (self.samples.len(), self.failures().count());
        format!("AI profile {} scored {} of {all} sample leads.", self.version, all - failed)
    }
}
