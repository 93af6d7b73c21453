//! One run's two calls, which share one timeout. `domain::ai` builds the prompts and reads the replies.
//!
//! Each call waits for its turn, and then asks the database whether its run is still live. That is the last step before
//! the call, so a run that any node or command erases during a wait, or during its first call, is not sent again.

use std::{sync::Arc, time::Duration};

use domain::{
    ai::{
        AiFailure, Assessment, CheckedEvidence, FailureCause, ModelAnswer, PROMPT_VERSION, ProfileSpec,
        Prompt, PromptInput, PromptSize, Prompts, ProviderResponse, Route, ScoreAnswer, Usage,
    },
    values::ids::RunId,
};
use entities::StoreError;
use tokio::time::Instant;
use tracing::warn;

use super::{AiPermit, CallReport, ProviderClient, client::Connection};
use crate::{
    recorder::{RecorderClient, Transition},
    run_cpu::RunCpu,
};

/// Masking a larger snapshot, or checking quotes in it, can take a millisecond or more.
const HEAVY_INPUT_BYTES: usize = 8 << 10;

/// All that Provider needs for one run.
pub struct AiJob {
    pub run_id: RunId,
    pub input: PromptInput,
    pub route: Route,
    pub permit: AiPermit,
    pub recorder: RecorderClient,
    pub cpu: RunCpu,
}

/// What a run's calls came to.
#[derive(Debug)]
pub struct AiStep {
    pub answer: Result<Assessment, AiFailure>,
    pub log: CallLog,
}

#[derive(Debug, Default)]
pub struct CallLog {
    pub calls: Vec<CallReport>,
    /// The time of the calls, without the waits before them.
    pub duration: Duration,
    /// The reason why there is no AI score.
    pub cause: Option<FailureCause>,
}

/// Why a run gets no result at all, as opposed to a fallback. A call may have been made, and none is ever repeated.
#[derive(Debug, thiserror::Error)]
pub enum Interrupted {
    #[error("the run has ended or was erased")]
    NoLongerLive,
    #[error(transparent)]
    Storage(#[from] StoreError),
    #[error("a part of the run's work panicked")]
    Panicked,
}

/// Why the calls end before there is a score.
enum Stop {
    Fallback(FailureCause),
    Interrupted(Interrupted),
}

impl From<Interrupted> for Stop {
    fn from(interrupted: Interrupted) -> Self {
        Self::Interrupted(interrupted)
    }
}

impl From<FailureCause> for Stop {
    fn from(cause: FailureCause) -> Self {
        Self::Fallback(cause)
    }
}

impl AiJob {
    pub(super) async fn run(self, client: ProviderClient) -> Result<AiStep, Interrupted> {
        let Self { run_id, input, route, permit, recorder, cpu } = self;
        let mut calls = Calls { run_id, permit, recorder, log: CallLog::default(), first_size: None };
        let answer = calls.both(input, route, &client, &cpu).await;
        let mut log = calls.log;
        let answer = match answer {
            Ok(assessment) => Ok(assessment),
            Err(Stop::Interrupted(interrupted)) => return Err(interrupted),
            Err(Stop::Fallback(cause)) => {
                log.cause = Some(cause);
                let (code, last_call) = (cause.code(), log.calls.last());
                if let Some(CallReport { status, .. }) = last_call {
                    warn!(calls = log.calls.len(), status, %code, ?cause, "the provider gave no answer");
                }
                Err(AiFailure {
                    code,
                    usage: log.usage(),
                    prompt_version: last_call.and(Some(PROMPT_VERSION)),
                })
            }
        };
        Ok(AiStep { answer, log })
    }
}

impl CallLog {
    fn usage(&self) -> Option<Usage> {
        self.calls.iter().map(|call| call.usage).fold(None, Usage::sum)
    }
}

struct Calls {
    run_id: RunId,
    permit: AiPermit,
    recorder: RecorderClient,
    log: CallLog,
    first_size: Option<PromptSize>,
}

impl Calls {
    async fn both(
        &mut self,
        input: PromptInput,
        route: Route,
        client: &ProviderClient,
        cpu: &RunCpu,
    ) -> Result<Assessment, Stop> {
        // The prompts are built only now, so that a waiting run holds no second copy of its snapshot.
        self.permit.wait_for_turn().await?;
        let (has_text, mask_contacts) = (input.has_text(), route.profile().spec.options.mask_contacts);
        let is_heavy = input.size() >= HEAVY_INPUT_BYTES;
        let prompts = Arc::new(cpu.compute(is_heavy, move || Prompts::new(input, mask_contacts)).await?);
        let connection = client.connection(route)?;

        let mut evidence = CheckedEvidence::default();
        if has_text {
            let answer = self.call(&connection, |spec| prompts.evidence(spec)).await?;
            let prompts = prompts.clone();
            evidence = cpu.compute(is_heavy, move || CheckedEvidence::read(&answer, &prompts)).await??;
        }
        let answer = self.call(&connection, |spec| prompts.score(&evidence, spec)).await?;
        let ScoreAnswer { score, confidence, reasoning } =
            ScoreAnswer::read(&answer, connection.route.expose_bearer())?;
        let (evidence, usage) = (evidence.into_stored(), self.log.usage());
        Ok(Assessment { score, confidence, reasoning, evidence, usage, prompt_version: PROMPT_VERSION })
    }

    async fn call(
        &mut self,
        connection: &Connection,
        prompt: impl FnOnce(&ProfileSpec) -> Prompt,
    ) -> Result<ModelAnswer, Stop> {
        loop {
            self.permit.wait_for_turn().await?;
            self.confirm_run_is_live().await?;
            if self.permit.start_call() {
                break;
            }
        }
        let (spec, started, mut report) =
            (&connection.route.profile().spec, Instant::now(), CallReport::default());
        let Prompt { body, text_bytes } = prompt(spec);
        // Only the calls spend the timeout, and not the waits before them.
        let deadline = started + spec.timeout.get().saturating_sub(self.log.duration);
        let response = connection.exchange(body, deadline, &mut report).await;
        let answer = response.and_then(|response| self.read(response, text_bytes, &mut report));
        report.error = answer.as_ref().err().map(|cause| cause.code());
        self.log.duration += started.elapsed();
        self.log.calls.push(report);
        self.permit.end_call(report);
        Ok(answer?)
    }

    /// Before the first call, this also writes the run as `running`.
    async fn confirm_run_is_live(&self) -> Result<(), Interrupted> {
        let is_live = if self.log.calls.is_empty() {
            self.recorder.start(self.run_id).await? == Transition::Made
        } else {
            self.recorder.is_live(self.run_id).await?
        };
        if is_live { Ok(()) } else { Err(Interrupted::NoLongerLive) }
    }

    fn read(
        &mut self,
        ProviderResponse { answer, usage, cached_tokens, retry_after }: ProviderResponse,
        text_bytes: usize,
        report: &mut CallReport,
    ) -> Result<ModelAnswer, FailureCause> {
        (report.usage, report.retry_after) = (usage, report.retry_after.or(retry_after));
        let size = usage.map(|usage| PromptSize {
            bytes: text_bytes as u64,
            tokens: usage.prompt_tokens,
            cached_tokens,
        });
        // A model that lost its instructions often answers in prose, so the cut is the cause of that too.
        if !matches!(answer, Err(FailureCause::Reported(_)))
            && size.is_some_and(|size| size.was_cut(self.first_size))
        {
            return Err(FailureCause::PromptCut);
        }
        self.first_size = size;
        answer.inspect(|answer| report.quotes_given = answer.quotes().map_or(0, <[_]>::len))
    }
}
