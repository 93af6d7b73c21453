//! Why a node does not take a request. The HTTP edge turns these into problem JSON.

use std::time::Duration;

use domain::values::ids::RunId;
use strum::{Display, EnumIter, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AuthError {
    #[error("no active app has this key")]
    Unauthorized,
    #[error("the app may not score leads")]
    Forbidden,
    #[error("the database is unavailable")]
    StorageUnavailable,
    #[error(transparent)]
    Overloaded(#[from] Overload),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdmitError {
    #[error("run {0} has this request id and a different body")]
    IdempotencyConflict(RunId),
    #[error("the app has no webhook mapping")]
    CallbackUnavailable,
    #[error(transparent)]
    Overloaded(#[from] Overload),
    /// The run may or may not have been stored.
    #[error("the database is unavailable")]
    StorageUnavailable,
    #[error("run {0} was stored but could not start")]
    SchedulingFailed(RunId),
}

/// The node has no capacity for a request now. Nothing was stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limit {limit} is reached")]
pub struct Overload {
    pub limit: Limit,
    /// The wait after which a retry is likely to be accepted.
    pub retry_after: Duration,
}

/// What a refused request ran into. docs/fairness.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    RequestMemory,
    Turns,
    MaxLiveRuns,
    MaxLiveBytes,
    AiConcurrency,
    ProviderRateLimit,
    ProviderOutage,
    Draining,
    ActorRestarting,
}

impl From<Limit> for Overload {
    /// Asks for a retry in a second, which suits a limit that usually lifts within moments.
    fn from(limit: Limit) -> Self {
        Self { limit, retry_after: Duration::from_secs(1) }
    }
}
