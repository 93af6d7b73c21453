//! Starting the actors and introducing them to each other.

use actix::Arbiter;
use config::Settings;
use entities::{ConnectError, Purpose, Store, nodes::Presence};
use tokio::sync::watch;

use super::Node;
use crate::{
    Metrics, Routing,
    admission::{self, Admission},
    capacity::{MemoryPermits, RunPermits},
    gatekeeper::Gatekeeper,
    outbound::client_builder,
    outbox::{Courier, Lanes, Outbox, OutboxHandle},
    provider::{Provider, ProviderClient},
    recorder::{Recorder, RecorderClient},
    recovery::{Recovery, Sweeper},
    retention::Retention,
    scoring::Scheduler,
    supervisor::supervise,
};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Database(#[from] ConnectError),
    #[error(
        "cannot set up outbound HTTPS. Check the system's CA certificates, SSL_CERT_FILE and OUTBOUND_PROXY"
    )]
    Http(#[from] reqwest::Error),
}

impl Node {
    /// The actors that mostly wait for the database share the calling thread, and the two that speak TLS get one each.
    pub async fn start(settings: &Settings) -> Result<Self, StartError> {
        let store =
            Store::connect(&settings.database_url, Purpose::Daemon { pool_size: settings.database_pool })
                .await?;
        let presence = Presence::join(&store).await?;
        let (id, limits, proxy) = (presence.node(), settings.limits, settings.outbound_proxy.as_ref());
        let (routing, metrics, run_permits) =
            (Routing::new(settings), Metrics::default(), RunPermits::new(limits));
        let here = Arbiter::current();
        let new_thread = || Arbiter::new().handle();

        let courier = Courier {
            client: client_builder(proxy)?.build()?,
            store: store.clone(),
            routing: routing.clone(),
            schedule: settings.retry_schedule.clone(),
            metrics: metrics.clone(),
        };
        let lanes = Lanes::new(limits.delivery_concurrency);
        let outbox = supervise(Outbox::new(courier, id, lanes.clone()), &new_thread(), &metrics);

        let outbox_handle = OutboxHandle { outbox: outbox.clone(), lanes: lanes.clone(), node: id };
        let recorder = Recorder::new(store.clone(), outbox_handle, metrics.clone());
        let recorder = supervise(recorder, &here, &metrics);

        let provider = Provider::new(ProviderClient::new(proxy)?, limits.ai_concurrency, metrics.clone());
        let provider = supervise(provider, &new_thread(), &metrics);

        let scheduler =
            Scheduler { provider: provider.clone(), recorder: RecorderClient::new(recorder.clone()) };
        let writer = admission::AdmissionWriter {
            store: store.clone(),
            node: id,
            run_permits: run_permits.clone(),
            metrics: metrics.clone(),
            routing: routing.clone(),
            scheduler,
        };
        let admission = supervise(Admission::new(writer), &here, &metrics);
        let gatekeeper = supervise(Gatekeeper::new(store.clone()), &here, &metrics);

        let (announce_recovered, recovered) = watch::channel(false);
        let sweeper = Sweeper {
            store: store.clone(),
            tickets: run_permits.clone(),
            recorder: recorder.clone().recipient(),
        };
        let recovery = supervise(Recovery::new(presence, sweeper, announce_recovered), &here, &metrics);
        let retention = supervise(Retention::new(store.clone(), settings.retention), &here, &metrics);

        let actors = vec![
            gatekeeper.clone().recipient(),
            admission.clone().recipient(),
            provider.clone().recipient(),
            recorder.recipient(),
            outbox.clone().recipient(),
            recovery.clone().recipient(),
            retention.recipient(),
        ];
        Ok(Self {
            id,
            store,
            routing,
            metrics,
            run_permits,
            lanes,
            memory_permits: MemoryPermits::default(),
            recovered,
            stopping: false.into(),
            gatekeeper,
            admission,
            provider,
            outbox,
            recovery,
            actors,
        })
    }
}
