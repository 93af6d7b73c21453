//! Scoring a request through the real Scoring and Provider actors, with no run stored and no webhook sent.

use std::sync::Arc;

use actix::{Actor, Addr, Arbiter, Context, Handler};
use config::Settings;
use domain::{
    ai::{AiProfile, VKey},
    request::ScoringRequest,
    run::{FailureCode, Outcome, RunIdentity},
    values::ids::{AppId, RunId},
    webhook::Protocol,
};
use tokio::sync::oneshot;
use uuid::Uuid;

use crate::{
    Metrics, Routing, StartError,
    provider::{Provider, ProviderClient},
    recorder::{Finish, Recorded, RecorderClient, Run, Start, Transition},
    scoring::{AiPlan, Job, Scheduler},
};

#[derive(Clone)]
pub struct DryRun {
    pub(crate) provider: Addr<Provider>,
    pub(crate) routing: Routing,
}

impl DryRun {
    /// For a command. In the daemon, [`Node::dry_run`](crate::Node::dry_run) shares the node's AI slots.
    pub fn standalone(settings: &Settings) -> Result<Self, StartError> {
        let client = ProviderClient::new(settings.outbound_proxy.as_ref())?;
        let provider = Provider::new(client, settings.limits.ai_concurrency, Metrics::default()).start();
        Ok(Self { provider, routing: Routing::new(settings) })
    }

    pub async fn score(
        &self,
        request: ScoringRequest,
        profile: Arc<AiProfile>,
        vkey: Option<VKey>,
    ) -> Outcome {
        let (sender, outcome) = oneshot::channel();
        let recorder = RecorderClient::new(InMemoryRecorder(Some(sender)).start());
        let scheduler = Scheduler { provider: self.provider.clone(), recorder };
        let identity =
            RunIdentity::of(&request, RunId(Uuid::nil()), AppId(Uuid::nil()), chrono::Utc::now().into());
        let run = Run {
            identity,
            format: Protocol::Notification.into(),
            priority: Default::default(),
            _ticket: None,
        };
        let ai = AiPlan::new(&request, Some(profile), vkey, &self.routing);
        let job = Job { footprint: request.canonical().footprint(), request, ai };
        // A failure to schedule arrives as the outcome too.
        _ = scheduler.schedule(&Arbiter::current(), Arc::new(run), job);
        drop(scheduler);
        outcome.await.unwrap_or(Outcome::Failed(FailureCode::InternalError))
    }
}

/// Stands in for Recorder.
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

impl Handler<Finish> for InMemoryRecorder {
    type Result = Recorded;

    fn handle(&mut self, finish: Finish, _: &mut Context<Self>) -> Recorded {
        if let Some(sender) = self.0.take() {
            _ = sender.send(Arc::unwrap_or_clone(finish.outcome));
        }
        Ok(Transition::Made)
    }
}
