//! Scores one lead at a time with one profile. A local server with one slot would time out on parallel calls.

use std::sync::Arc;

use actors::{CallReport, DryRun, DryRunReport};
use anyhow::{Context as _, bail, ensure};
use config::Settings;
use domain::{
    ai::{self, AiErrorCode, AiProfile, FailureCause, VKey},
    request::ScoringRequest,
    run::{Outcome, result::RunResult},
};
use zeroize::Zeroizing;

use crate::input;

pub struct Scorer {
    dry_run: DryRun,
    profile: Arc<AiProfile>,
    /// This is empty unless the provider is AIHub.
    vkey: Zeroizing<String>,
}

pub struct TimedResult {
    pub result: RunResult,
    pub cause: Option<FailureCause>,
    pub calls: Vec<CallReport>,
    pub duration_ms: u64,
}

impl Scorer {
    /// Asks for a V-Key if the profile needs one.
    pub fn new(profile: AiProfile, settings: &Settings) -> anyhow::Result<Self> {
        let profile = Arc::new(profile);
        let vkey = match ai::route(Some(profile.clone()), None, &settings.providers) {
            Ok(_) => Zeroizing::default(),
            Err(AiErrorCode::AiVkeyMissing) => {
                let vkey = input::secret("V-Key: ").context("cannot read the V-Key")?;
                ensure!(
                    !vkey.trim_ascii().is_empty(),
                    "ai_vkey_missing. aihub needs a V-Key: type it at the prompt, or pipe it to standard input"
                );
                vkey
            }
            Err(code) => bail!("{code}. {}", code.hint()),
        };
        Ok(Self { dry_run: DryRun::standalone(settings)?, profile, vkey })
    }

    pub fn version(&self) -> i32 {
        self.profile.version
    }

    pub async fn score(&self, name: &str, request: ScoringRequest) -> anyhow::Result<TimedResult> {
        let vkey = VKey::from_header(self.vkey.as_bytes());
        let DryRunReport { outcome, cause, calls, ai_duration, .. } =
            self.dry_run.score_with_details(request, self.profile.clone(), vkey).await;
        let duration_ms = ai_duration.unwrap_or_default().as_millis().try_into()?;
        match outcome {
            Outcome::Completed(result) => Ok(TimedResult { result, cause, calls, duration_ms }),
            Outcome::Failed(code) => bail!("the lead {name} ended as {code}. RUST_LOG=error shows where"),
        }
    }
}

pub fn seconds(duration_ms: u64) -> String {
    format!("{:.1} s", duration_ms as f64 / 1000.0)
}

/// Returns the error with which the command ends after a fallback.
pub fn fallback_error(cause: FailureCause) -> anyhow::Error {
    anyhow::anyhow!("{}. {} RUST_LOG=warn shows each call's status.", cause.code(), cause.hint())
}
