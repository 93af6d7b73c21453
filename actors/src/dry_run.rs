//! Scoring a request through the real Scoring and Provider actors, with no run stored and no webhook sent.

use std::{sync::Arc, time::Duration};

use actix::{Actor, Arbiter, Context, Handler};
use config::Settings;
use domain::{
    ai::{AiProfile, FailureCause, VKey},
    request::ScoringRequest,
    run::{FailureCode, Outcome, Priority, RunIdentity},
    values::ids::{AppId, RunId},
    webhook::Protocol,
};
use entities::StoreError;
use tokio::sync::oneshot;
use tracing::Span;
use uuid::Uuid;

use crate::{
    Metrics, Routing, StartError, Turns,
    capacity::Workload,
    provider::{CallLog, CallReport, Provider, ProviderClient, ProviderHandle},
    recorder::{CheckLive, Finish, Recorded, RecorderClient, Run, Start, Transition},
    scoring::{AiNeed, Job, Scheduler},
};

#[derive(Clone)]
pub struct DryRun {
    pub(crate) provider: ProviderHandle,
    pub(crate) turns: Turns,
    pub(crate) routing: Routing,
}

/// What a dry run came to, and how its calls went.
pub struct DryRunReport {
    pub outcome: Outcome,
    /// The time of the calls, without any wait for a slot or a key. `None` if no call was made.
    pub ai_duration: Option<Duration>,
    /// The HTTP status of the last call, if it got a reply.
    pub provider_status: Option<u16>,
    /// Why the run fell back. `None` if it did not, or if it lacked a V-Key or a usable URL.
    pub cause: Option<FailureCause>,
    pub calls: Vec<CallReport>,
}

impl DryRun {
    /// Starts a Provider of its own, for a command. In the daemon, [`Node::dry_run`](crate::Node::dry_run) shares the node's AI slots.
    pub fn standalone(settings: &Settings) -> Result<Self, StartError> {
        let client = ProviderClient::new(settings.outbound_proxy.as_ref())?;
        let provider = Provider::new(client, settings.limits.ai_concurrency, Metrics::default())
            .start_with(Actor::start);
        Ok(Self { provider, turns: Turns::new(settings.database_pool), routing: Routing::new(settings) })
    }

    pub async fn score(
        &self,
        request: ScoringRequest,
        profile: Arc<AiProfile>,
        vkey: Option<VKey>,
    ) -> Outcome {
        self.score_with_details(request, profile, vkey).await.outcome
    }

    pub async fn score_with_details(
        &self,
        request: ScoringRequest,
        profile: Arc<AiProfile>,
        vkey: Option<VKey>,
    ) -> DryRunReport {
        let ((outcome_sender, outcome), (calls_sender, calls)) = (oneshot::channel(), oneshot::channel());
        let recorder = RecorderClient::new(InMemoryRecorder(Some(outcome_sender)).start());
        let scheduler = Scheduler { provider: self.provider.clone(), recorder, turns: self.turns.clone() };
        let identity =
            RunIdentity::of(&request, RunId(Uuid::nil()), AppId(Uuid::nil()), chrono::Utc::now().into());
        let (priority, need) = (Priority::Normal, AiNeed::of(&request, Some(profile), vkey, &self.routing));
        let ai = need.reserve(&self.provider.permits, Workload::of(&identity, priority), true);
        let run = Run::without_permit(identity, Protocol::Notification.into(), priority);
        let is_heavy = request.is_heavy(&request.canonical());
        let job =
            ai.map(|ai| Job { is_heavy, request, ai, span: Span::current(), calls: Some(calls_sender) });
        // A failure to schedule arrives as the outcome too.
        _ = job.map(|job| scheduler.schedule(&Arbiter::current(), Arc::new(run), job));
        drop(scheduler);
        let outcome = outcome.await.unwrap_or(Outcome::Failed(FailureCode::InternalError));
        let CallLog { calls, duration, cause } = calls.await.unwrap_or_default();
        let last = calls.last();
        DryRunReport {
            outcome,
            ai_duration: last.and(Some(duration)),
            provider_status: last.and_then(|call| call.status),
            cause,
            calls,
        }
    }
}

/// This stands in for Recorder, and hands the run's outcome back instead of storing it.
struct InMemoryRecorder(Option<oneshot::Sender<Outcome>>);

impl Actor for InMemoryRecorder {
    type Context = Context<Self>;
}

impl Handler<Start> for InMemoryRecorder {
    type Result = Recorded;

    fn handle(&mut self, _: Start, _: &mut Context<Self>) -> Recorded {
        Ok(Transition::Made)
    }
}

impl Handler<CheckLive> for InMemoryRecorder {
    type Result = Result<bool, StoreError>;

    fn handle(&mut self, _: CheckLive, _: &mut Context<Self>) -> Self::Result {
        Ok(true)
    }
}

impl Handler<Finish> for InMemoryRecorder {
    type Result = Recorded;

    fn handle(&mut self, finish: Finish, _: &mut Context<Self>) -> Recorded {
        if let Some(sender) = self.0.take() {
            _ = sender.send(Arc::unwrap_or_clone(finish.outcome));
        }
        Ok(Transition::Made)
    }
}
