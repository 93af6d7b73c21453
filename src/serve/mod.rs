//! The daemon's life: start, handle signals, drain, stop.

pub mod logging;
pub mod open_files;
mod process;
mod signals;
pub mod study_process;

use std::{
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use actix_web::{dev::ServerHandle, web::Data};
use actors::Node;
use anyhow::Context;
use config::{Settings, Sources};
use entities::DatabaseInfo;
use sd_notify::NotifyState;
use tokio::{
    select,
    time::{sleep, timeout},
};
use tracing::{error, info, warn};

use self::{
    open_files::OpenFiles,
    signals::{SignalAction, Signals},
};
use crate::http::{self, ConnectionLimits};

/// The queue of connections that are not yet accepted. The standard library's 128 overflows in a burst.
const BACKLOG: u32 = 4096;
/// How long a stop may take after its grace, to end the remaining runs and close its connections.
const STOP_MARGIN: Duration = Duration::from_secs(30);
/// The settings that SIGHUP replaces.
const RELOADED: [&str; 2] = ["app_webhooks", "provider_keys"];

pub async fn run(sources: Sources) -> anyhow::Result<()> {
    let settings = Settings::load(&sources)?;
    logging::init(settings.log_format, "info")?;
    Daemon::start(sources, settings).await?.run_until(std::future::pending()).await
}

pub struct Daemon {
    pub node: Data<Node>,
    pub address: SocketAddr,
    sources: Sources,
    settings: Settings,
    signals: Signals,
    servers: Vec<ServerHandle>,
}

impl Daemon {
    pub async fn start(sources: Sources, settings: Settings) -> anyhow::Result<Self> {
        process::harden(settings.environment).context("cannot turn core dumps off")?;
        let open_files = OpenFiles::raise_limit(&settings);
        let signals = Signals::listen().context("cannot listen for signals")?;
        let api = bind(settings.listen, "LISTEN");
        let metrics = settings.metrics_listen.map(|address| bind(address, "METRICS_LISTEN")).transpose();
        let study_program = study_process::program().context("cannot find this program's own file")?;
        // A second daemon usually finds both the port and the SQLite file in use. The file is the more useful error.
        let node = Data::new(Node::start(&settings, study_program).await?);
        let (api, metrics) = match api.and_then(|api| Ok((api, metrics?))) {
            Ok(listeners) => listeners,
            Err(error) => {
                node.leave().await;
                return Err(error);
            }
        };

        node.store().mark_file().await?;

        // These come after the steps that can fail, so that a refused start prints only its reason.
        let database = DatabaseInfo::of(&settings.database_url, settings.environment)?;
        info!(database = database.name, "connected");
        let warnings = settings.warnings.iter().map(ToString::to_string).chain(database.warnings);
        let durability = node.store().durability_warnings().await.unwrap_or_default();
        warnings.chain(durability).chain(open_files.warning()).for_each(|warning| warn!("{warning}"));

        let mut servers = Vec::new();
        if let Some(listener) = metrics {
            info!(address = %listener.local_addr()?, "serving metrics");
            servers.push(http::metrics_server(listener, node.clone())?);
        }
        let address = api.local_addr()?;
        let limits = ConnectionLimits {
            max_connections: open_files.max_connections(),
            keep_alive: settings.keep_alive,
        };
        servers.push(http::api_server(api, node.clone(), limits)?);
        let handles = servers.iter().map(|server| server.handle()).collect();
        servers.into_iter().for_each(|server| drop(actix::spawn(server)));
        info!(%address, node_id = %node.id(), version = env!("CARGO_PKG_VERSION"), "listening");
        Ok(Self { node, address, sources, settings, signals, servers: handles })
    }

    /// Serves until `done` or a signal to stop, and then drains.
    pub async fn run_until(mut self, done: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
        let node = self.node.clone();
        actix::spawn(async move {
            node.recovered().await;
            info!("ready");
            _ = sd_notify::notify(&[NotifyState::Ready]);
        });
        let result = select! {
            result = done => result,
            () = self.handle_signals_until_stop() => Ok(()),
        };

        let (node, delay) = (self.node.clone(), self.settings.shutdown_delay);
        announce_stop(delay + self.settings.shutdown_grace + STOP_MARGIN);
        // A load balancer goes on sending requests until it has seen /readyz fail.
        node.fail_readiness();
        let is_urgent = !delay.is_zero() && self.keep_serving(delay).await;
        let grace = sleep(if is_urgent { Duration::ZERO } else { self.settings.shutdown_grace });
        let grace_over = async {
            select! {
                () = grace => {}
                () = self.handle_signals_until_stop() => warn!("told to stop again, so the grace ends now"),
            }
        };
        node.drain(grace_over).await;
        // The store closes before the servers, because each connection lives on the thread that opened it.
        node.store().close().await;
        for server in &self.servers {
            server.stop(true).await;
        }
        info!("stopped");
        result
    }

    /// Returns true if another signal to stop came first.
    async fn keep_serving(&mut self, delay: Duration) -> bool {
        info!(delay = %humantime::format_duration(delay), "no longer ready, and still serving");
        timeout(delay, self.handle_signals_until_stop()).await.is_ok()
    }

    async fn handle_signals_until_stop(&mut self) {
        loop {
            match self.signals.next().await {
                SignalAction::Stop => return,
                SignalAction::Reload => self.reload(),
                SignalAction::RedeliverDead => self.node.redeliver_dead(),
                SignalAction::Recover => {
                    let node = self.node.clone();
                    actix::spawn(async move { node.recover_now().await });
                }
            }
        }
    }

    fn reload(&self) {
        for variable in RELOADED.iter().filter_map(|key| self.sources.overriding_variable(key)) {
            warn!(%variable, "the environment overrides the file, so this setting cannot be reloaded");
        }
        if self.sources.file().is_none() && !RELOADED.iter().any(|key| self.sources.has_file_variable(key)) {
            return warn!("there is no settings file to reload. Start with --config to use SIGHUP");
        }
        // A reload cannot switch between production and development.
        match Settings::load(&self.sources.clone().with("environment", self.settings.environment)) {
            Ok(settings) => {
                settings.warnings.iter().for_each(|warning| warn!("{warning}"));
                self.node.routing().reload(&settings);
                info!(
                    apps = settings.webhooks.len(),
                    provider_keys = settings.providers.keys.len(),
                    "settings reloaded"
                );
            }
            Err(error) => error!(%error, "cannot reload, so the old settings stay"),
        }
    }
}

/// Asks systemd to allow the stop this long, whatever the unit's `TimeoutStopSec` says.
fn announce_stop(longest: Duration) {
    // The crate's own variant for this holds at most 71 minutes.
    let extend = format!("EXTEND_TIMEOUT_USEC={}", longest.as_micros());
    _ = sd_notify::notify(&[NotifyState::Stopping, NotifyState::Custom(&extend)]);
}

fn bind(address: SocketAddr, setting: &str) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() {
            tokio::net::TcpSocket::new_v4()
        } else {
            tokio::net::TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)?.into_std()
    };
    listen().with_context(|| {
        format!("cannot listen on {address}. Free it, or set AI_PLATFORM_{setting} to another")
    })
}
