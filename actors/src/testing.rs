//! What the actors' tests share: a migrated database with one app, mocks, and the parts that actors are built from.

use std::{sync::Arc, time::Instant};

use actix::{Addr, Arbiter, dev::channel};
use config::{Settings, Sources};
use domain::{
    ai::{AiProfile, ProfileDraft, ProfileTimeout, ProviderKind},
    request::ScoringRequest,
    run::{FailureCode, Outcome, Priority, RunDetail, RunIdentity},
    values::{
        endpoint::Environment,
        ids::{AppId, NodeId, RunId},
    },
    webhook::Protocol,
};
use entities::{
    Purpose, Store,
    app_key::AppKey,
    apps,
    audit::Author,
    deletion::{Erasure, Scope},
    events::{self, EventFilter, EventSummary},
    runs::{self, NewRun},
    schema,
};
use kit::{MockAi, MockReceiver, Request, Session, TestDatabase, eventually};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use uuid::Uuid;

use crate::{
    Metrics, Routing, Turns,
    capacity::{RunPermits, Workload},
    fail_point,
    outbox::OutboxHandle,
    provider::{Provider, ProviderClient},
    recorder::{Finish, Recorder, RecorderClient, Run},
    scoring::Scheduler,
    supervisor::{LongLived, Ping, Supervisor},
};

pub const AUTHOR: Author = Author::Signal;

pub struct Fixture {
    pub store: Store,
    pub app: AppId,
    pub key: AppKey,
    pub node: NodeId,
    pub settings: Settings,
    pub routing: Routing,
    pub run_permits: RunPermits,
    pub metrics: Metrics,
    pub receiver: MockReceiver,
    pub ai: MockAi,
    pub database: TestDatabase,
}

impl Fixture {
    pub async fn new() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(overrides: &[(&str, &str)]) -> Self {
        let database = TestDatabase::create().await;
        let url = database.url().into();
        schema::migrate(&Store::connect(&url, Purpose::Migration).await.unwrap(), drop).await.unwrap();
        let store = Store::connect(&url, Purpose::Command).await.unwrap();
        let key = AppKey::from_random(rand::random());
        let app =
            apps::create(&store, &AUTHOR, &"test".parse().unwrap(), true, key.hash()).await.unwrap().app_id;

        let receiver = MockReceiver::start();
        let sources = Sources::default()
            .with("environment", "development")
            .with("retry_delays", "10ms")
            .with("app_webhooks", json!({ app.to_string(): receiver.mapping() }));
        let sources = overrides.iter().fold(sources, |sources, (key, value)| sources.with(key, value));
        let settings = Settings::load(&sources).unwrap();
        let (routing, run_permits) = (Routing::new(&settings), RunPermits::new(settings.limits));
        let (node, metrics, ai) = (NodeId(Uuid::now_v7()), Metrics::default(), MockAi::start());
        Self { store, app, key, node, settings, routing, run_permits, metrics, receiver, ai, database }
    }

    pub fn supervise<A: LongLived>(&self, actor: A) -> Addr<A> {
        Supervisor::new(self.metrics.clone()).start(actor, &Arbiter::current())
    }

    /// Makes the actor panic at a fail point, which `cause` has to lead to. It then checks that the actor comes back
    /// behind the same address.
    pub async fn crash_at<A: LongLived, T>(
        &self,
        point: &'static str,
        actor: &Addr<A>,
        cause: impl Future<Output = T>,
    ) -> T {
        let restarts = self.metrics.restarts(A::NAME);
        let (before, panicked) = (restarts.get(), fail_point::arm(point));
        let (caused, ()) = tokio::join!(cause, panicked);
        actor.send(Ping).await.unwrap();
        assert_eq!(restarts.get(), before + 1);
        caused
    }

    /// Makes every write wait until the session rolls back, so that a test can act while work is in flight.
    pub async fn block_writes(&self) -> Session {
        let session = self.database.session().await;
        let lock = "BEGIN; LOCK runs, live_runs, outbox IN EXCLUSIVE MODE";
        session.execute(if self.database.is_postgres() { lock } else { "BEGIN IMMEDIATE" }).await;
        session
    }

    /// Returns a Recorder with no Outbox behind it.
    pub fn recorder(&self) -> Addr<Recorder> {
        self.recorder_for(OutboxHandle { outbox: Addr::new(channel::channel(0).0), node: self.node })
    }

    pub fn recorder_for(&self, outbox: OutboxHandle) -> Addr<Recorder> {
        self.supervise(Recorder::new(self.store.clone(), outbox, self.metrics.clone()))
    }

    pub fn scheduler(&self, recorder: Addr<Recorder>) -> Scheduler {
        let (client, slots) = (ProviderClient::new(None).unwrap(), self.settings.limits.ai_concurrency);
        let provider =
            Provider::new(client, slots, self.metrics.clone()).start_with(|actor| self.supervise(actor));
        Scheduler { provider, recorder: RecorderClient::new(recorder), turns: Turns::new(10) }
    }

    /// Returns a profile that points at the mock.
    pub fn profile(&self) -> Arc<AiProfile> {
        let draft = ProfileDraft {
            provider: ProviderKind::OpenAiCompatible,
            model: "mock".into(),
            url: Some(self.ai.url()),
            timeout: ProfileTimeout::DEFAULT.get(),
            options: Default::default(),
        };
        Arc::new(AiProfile { version: 1, spec: draft.validate(Environment::Development).unwrap() })
    }

    /// A committed run of this node, with its permit.
    pub async fn pending_run(&self) -> Arc<Run> {
        self.pending_run_of(self.node).await
    }

    pub async fn pending_run_of(&self, node: NodeId) -> Arc<Run> {
        let request = parsed(&Request::rules_only());
        let identity = RunIdentity::of(&request, RunId(Uuid::now_v7()), self.app, self.store.now());
        let _permit =
            self.run_permits.take(identity.run_id, Workload::of(&identity, Priority::Normal), 1).ok();
        let (request, protocol) = (&request.canonical(), Protocol::Notification);
        let row = NewRun {
            identity: &identity,
            request,
            protocol,
            priority: Default::default(),
            ai_profile_version: None,
            deadline: Instant::now() + kit::WAIT_TIMEOUT,
        };
        assert_eq!(runs::insert(&self.store, node, &[row]).await.unwrap().len(), 1);
        Arc::new(Run { _permit, ..Run::without_permit(identity, protocol.into(), Priority::Normal) })
    }

    /// A failed run, whose event is due.
    pub async fn ended_run(&self) -> RunId {
        let run = self.pending_run().await;
        self.recorder().send(failure(&run, FailureCode::InternalError)).await.unwrap().unwrap();
        run.identity.run_id
    }

    /// Erases the account that the fixture's runs belong to.
    pub async fn erase_account(&self) {
        let scope = Scope::Account(Request::ACCOUNT.parse().unwrap());
        Erasure { app: self.app, scope, before: None }.run(&self.store, &AUTHOR, || true).await.unwrap();
    }

    pub async fn run(&self, run: RunId) -> Option<RunDetail> {
        runs::find(&self.store, self.app, run).await.unwrap()
    }

    pub async fn finished(&self, run: RunId) -> RunDetail {
        eventually("the run ends", async || self.run(run).await.filter(|run| run.finished_at.is_some())).await
    }

    pub async fn events(&self) -> Vec<EventSummary> {
        events::list(&self.store, &EventFilter::default(), 1000).await.unwrap().events
    }
}

pub fn seeded() -> Config {
    Config { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn workload(app: u128, account: usize, priority: Priority) -> Workload {
    Workload { app: AppId(Uuid::from_u128(app)), account: account.to_string().parse().unwrap(), priority }
}

pub fn parsed(request: &Request) -> ScoringRequest {
    ScoringRequest::parse(request.body().as_bytes()).unwrap()
}

pub fn failure(run: &Arc<Run>, code: FailureCode) -> Finish {
    Finish::new(run.clone(), Outcome::Failed(code))
}
