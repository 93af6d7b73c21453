//! Starting the actors and introducing them to each other.

use std::error::Error;

use actix::Arbiter;
use config::Settings;
use entities::{ConnectError, Purpose, Store, deletion::ExpiryPolicy, nodes::Membership};
use tokio::sync::watch;

use super::Node;
use crate::{
    Metrics, Routing, RuleCache, Turns,
    admission::{self, Admission},
    capacity::{MemoryPermits, RunPermits},
    gatekeeper::Gatekeeper,
    outbound::client_builder,
    outbox::{Outbox, OutboxHandle, WebhookSender},
    provider::{Provider, ProviderClient},
    reader::Reader,
    recorder::{Recorder, RecorderClient},
    recovery::{Recovery, Sweeper},
    retention::Retention,
    scoring::Scheduler,
    studies::{self, Studies, StudyProgram},
    supervisor::Supervisor,
};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Database(#[from] ConnectError),
    #[error(
        "cannot set up outbound HTTPS. Check the system's CA certificates, SSL_CERT_FILE and OUTBOUND_PROXY"
    )]
    Http(#[from] Box<dyn Error + Send + Sync>),
}

impl From<reqwest::Error> for StartError {
    fn from(error: reqwest::Error) -> Self {
        Self::Http(error.into())
    }
}

impl Node {
    /// The actors that mostly wait for the database share the calling thread. The two that speak TLS get one each, and so
    /// do Reader and Studies, which decode results.
    pub async fn start(settings: &Settings, study_program: StudyProgram) -> Result<Self, StartError> {
        let purpose = Purpose::Daemon { pool_size: settings.database_pool };
        let store = Store::connect_in(settings.environment, &settings.database_url, purpose).await?;
        let membership = Membership::join(&store).await?;
        let (id, limits, proxy) = (membership.node(), settings.limits, settings.outbound_proxy.as_ref());
        let (routing, metrics, run_permits) =
            (Routing::new(settings), Metrics::default(), RunPermits::new(limits));
        let (supervisor, here) = (Supervisor::new(metrics.clone()), Arbiter::current());
        let new_thread = || Arbiter::new().handle();
        let turns = Turns::new(settings.database_pool);

        let sender = WebhookSender {
            client: client_builder(proxy)?.build()?,
            store: store.clone(),
            routing: routing.clone(),
            schedule: settings.retry_schedule.clone(),
            metrics: metrics.clone(),
        };
        let outbox = supervisor.start(Outbox::new(sender, id, limits.delivery_concurrency), &new_thread());

        let outbox_handle = OutboxHandle { outbox: outbox.clone(), node: id };
        let recorder = Recorder::new(store.clone(), outbox_handle, metrics.clone());
        let recorder = supervisor.start(recorder, &here);

        let provider = Provider::new(ProviderClient::new(proxy)?, limits.ai_concurrency, metrics.clone());
        let provider = provider.start_with(|actor| supervisor.start(actor, &new_thread()));

        let scheduler = Scheduler {
            provider: provider.clone(),
            recorder: RecorderClient::new(recorder.clone()),
            turns: turns.clone(),
        };
        let writer = admission::AdmissionWriter {
            store: store.clone(),
            node: id,
            run_permits: run_permits.clone(),
            metrics: metrics.clone(),
            routing: routing.clone(),
            scheduler,
        };
        let admission = supervisor.start(Admission::new(writer), &here);
        let gatekeeper = supervisor.start(Gatekeeper::new(store.clone()), &here);
        let reader = supervisor.start(Reader::new(store.clone()), &new_thread());

        let (announce_recovered, recovered) = watch::channel(false);
        let sweeper = Sweeper {
            store: store.clone(),
            run_permits: run_permits.clone(),
            recorder: recorder.clone().recipient(),
        };
        let recovery =
            supervisor.start(Recovery::new(membership, sweeper, announce_recovered, &metrics), &here);
        let expiry = ExpiryPolicy::new(settings.retention, &settings.retry_schedule);
        let rule_cache = RuleCache::default();
        let retention = supervisor
            .start(Retention::new(store.clone(), expiry, rule_cache.clone(), metrics.clone()), &here);

        let worker = studies::Worker {
            store: store.clone(),
            program: study_program,
            limits: settings.studies,
            turns: turns.clone(),
            retention: retention.clone().recipient(),
            metrics: metrics.clone(),
        };
        let studies = supervisor.start(Studies::new(worker, id), &new_thread());

        Ok(Self {
            id,
            store,
            routing,
            metrics,
            rule_cache,
            run_permits,
            memory_permits: MemoryPermits::default(),
            turns,
            study_limits: settings.studies,
            erasures: Default::default(),
            recovered,
            stopping: false.into(),
            gatekeeper,
            admission,
            reader,
            provider,
            outbox,
            recovery,
            retention,
            studies,
            supervisor,
        })
    }
}
