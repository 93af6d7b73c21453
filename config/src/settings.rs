//! Every setting, with its default.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use domain::{ai::ProviderAccess, values::endpoint::Environment, webhook::RetrySchedule};
use secrecy::SecretString;
use strum::EnumString;

use crate::{ConfigError, ConfigWarning, OutboundProxy, Sources, Webhooks, reader::Reader, tables, values};

/// A run waits for at most its profile's timeout, and then calls for as long again. No timeout is over 10 minutes, so
/// every run ends within this. A drain ends with its last run, and so hardly ever takes this long.
const DEFAULT_SHUTDOWN_GRACE: Duration = Duration::from_mins(21);

/// This type has no `Debug`, since the proxy's URL may hold a password.
pub struct Settings {
    pub database_url: SecretString,
    pub database_pool: u32,
    pub listen: SocketAddr,
    pub metrics_listen: Option<SocketAddr>,
    pub environment: Environment,
    pub webhooks: Webhooks,
    pub providers: ProviderAccess,
    pub retry_schedule: RetrySchedule,
    pub limits: Limits,
    pub studies: StudyLimits,
    pub outbound_proxy: Option<OutboundProxy>,
    /// How long a client's idle connection stays open. The default is longer than a reverse proxy's usual 60 s, so that
    /// the proxy is the one to close it.
    pub keep_alive: Duration,
    /// How long a node goes on admitting runs after it has begun to fail `/readyz`.
    pub shutdown_delay: Duration,
    pub log_format: LogFormat,
    pub shutdown_grace: Duration,
    pub retention: Duration,
    pub warnings: Vec<ConfigWarning>,
}

/// How much one node takes on at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub max_live_runs: usize,
    pub max_live_bytes: usize,
    pub ai_concurrency: usize,
    pub delivery_concurrency: usize,
}

/// What studies may take of a node, and of the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StudyLimits {
    /// How many studies a node runs at once. Each keeps a core busy.
    pub concurrency: usize,
    /// The most bytes that one study's process may allocate.
    pub memory: usize,
    pub timeout: Duration,
    /// How many studies an account may have that have not ended.
    pub per_account: usize,
    /// How many bytes of uploaded leads an account's studies may hold together.
    pub bytes_per_account: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum LogFormat {
    Text,
    Json,
}

impl Settings {
    pub fn load(sources: &Sources) -> Result<Self, ConfigError> {
        let mut read = Reader::open(sources)?;
        let mut warnings = Vec::new();
        let environment = read
            .get("environment", |text| values::choice(text, "production or development"))?
            .unwrap_or(Environment::Production);
        let database_url = read.get_secret("database_url", values::database_url)?;
        let has_database_url = database_url.is_some();
        let bypass = read.get("outbound_no_proxy", values::bypass_list)?.unwrap_or_default();
        let mut settings = Self {
            environment,
            database_url: database_url.unwrap_or_else(|| "sqlite://leadscore.db".into()),
            database_pool: read.get("database_pool", values::count)?.map_or(10, |count| count as u32),
            listen: read.get("listen", values::address)?.unwrap_or((Ipv4Addr::LOCALHOST, 8080).into()),
            metrics_listen: read.get("metrics_listen", values::address_or_off)?.flatten(),
            webhooks: read
                .get_secret("app_webhooks", |text| tables::webhooks(text, environment, &mut warnings))?
                .unwrap_or_default(),
            providers: ProviderAccess {
                environment,
                aihub_url: read.get("aihub_url", |text| values::base_url(text, environment))?,
                keys: read
                    .get_secret("provider_keys", |text| tables::provider_keys(text, environment))?
                    .unwrap_or_default(),
            },
            retry_schedule: read.get("retry_delays", values::retry_schedule)?.unwrap_or_default(),
            limits: Limits {
                max_live_runs: read.get("max_live_runs", values::count)?.unwrap_or(10_000),
                max_live_bytes: read.get("max_live_bytes", values::size)?.unwrap_or(256 << 20),
                ai_concurrency: read.get("ai_concurrency", values::count)?.unwrap_or(256),
                delivery_concurrency: read.get("delivery_concurrency", values::count)?.unwrap_or(32),
            },
            studies: StudyLimits {
                concurrency: read.get("study_concurrency", values::count)?.unwrap_or(1),
                memory: read.get("study_memory", values::size)?.unwrap_or(1 << 30),
                timeout: read.get("study_timeout", values::duration)?.unwrap_or(Duration::from_mins(15)),
                per_account: read.get("account_studies", values::count)?.unwrap_or(5),
                bytes_per_account: read.get("account_study_bytes", values::size)?.unwrap_or(512 << 20),
            },
            outbound_proxy: read
                .get_secret("outbound_proxy", values::proxy)?
                .map(|url| OutboundProxy { url, bypass }),
            keep_alive: read.get("keep_alive", values::duration)?.unwrap_or(Duration::from_secs(75)),
            shutdown_delay: read.get("shutdown_delay", values::duration)?.unwrap_or_default(),
            log_format: read
                .get("log_format", |text| values::choice(text, "text or json"))?
                .unwrap_or(LogFormat::Text),
            shutdown_grace: read.get("shutdown_grace", values::duration)?.unwrap_or(DEFAULT_SHUTDOWN_GRACE),
            retention: read.get("retention", values::retention)?.unwrap_or(Duration::from_hours(90 * 24)),
            warnings,
        };
        settings.warnings.extend(read.finish()?);
        if !has_database_url {
            settings.warnings.extend(sources.stray_database_variable().map(ConfigWarning::StrayDatabaseUrl));
        }
        match settings.warnings.iter().find(|warning| warning.is_fatal_in_production()) {
            Some(mistake) if environment == Environment::Production => {
                Err(ConfigError::Mistake(mistake.clone()))
            }
            _ => Ok(settings),
        }
    }
}
