//! What Provider needs to know about a run in order to schedule it. None of it is secret.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
    time::Duration,
};

use domain::ai::Route;

use crate::capacity::Workload;

/// This stands for one key at one provider. It is a SipHash under a random key that never leaves this process, so it can
/// outlive a run without revealing a V-Key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProviderKeyId(pub u64);

impl ProviderKeyId {
    fn of(route: &Route) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(HASHER.hash_one((route.url().as_str(), route.expose_bearer())))
    }
}

#[derive(Clone, Debug)]
pub struct AiRequest {
    pub workload: Workload,
    pub key: ProviderKeyId,
    pub profile_version: i32,
    /// The time between calls that `--calls-per-minute` asks for, or zero.
    pub stated_interval: Duration,
    /// The profile's timeout. The run may wait this long in all, on top of the time for its calls.
    pub timeout: Duration,
    /// A dry run may try any profile, so it says nothing about the provider's health. It is never refused for a wait.
    pub is_dry_run: bool,
}

impl AiRequest {
    pub fn new(workload: Workload, route: &Route) -> Self {
        let profile = route.profile();
        Self {
            workload,
            key: ProviderKeyId::of(route),
            profile_version: profile.version,
            stated_interval: profile.spec.options.call_interval(),
            timeout: profile.spec.timeout.get(),
            is_dry_run: false,
        }
    }

    pub fn has_stated_limit(&self) -> bool {
        !self.stated_interval.is_zero()
    }
}
