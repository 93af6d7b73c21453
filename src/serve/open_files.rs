//! Sharing the limit on open files. Every client, AI call and delivery is a socket, and a delivery that cannot get one
//! uses up an attempt.

use config::Settings;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Each may hold a read buffer, so this is part of the bound on memory. Further clients wait in the listen queue.
const MAX_CONNECTIONS: usize = 4096;
/// With room for fewer clients than this, a burst of ordinary size would have to wait.
const FEW_CONNECTIONS: usize = 1024;
/// The files set aside for the listeners, the threads' event queues, the database's files and name lookups.
const OVERHEAD: usize = 128;

pub struct OpenFiles {
    limit: usize,
    /// What the node needs for everything but its clients.
    reserved: usize,
}

impl OpenFiles {
    /// Raises the soft limit, which is usually 1,024, as far as the hard limit allows.
    pub fn raise_limit(settings: &Settings) -> Self {
        let files = getrlimit(Resource::Nofile);
        _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
        let limit = getrlimit(Resource::Nofile).current.and_then(|limit| limit.try_into().ok());
        let deliveries = settings.limits.delivery_concurrency * settings.webhooks.len().max(1);
        Self {
            limit: limit.unwrap_or(usize::MAX),
            reserved: OVERHEAD
                + settings.database_pool as usize
                + settings.limits.ai_concurrency
                + deliveries,
        }
    }

    /// Returns how many clients may be connected, so that they cannot take the files that deliveries need.
    pub fn max_connections(&self) -> usize {
        self.limit.saturating_sub(self.reserved).max(self.limit / 4).clamp(1, MAX_CONNECTIONS)
    }

    pub fn warning(&self) -> Option<String> {
        (self.limit < self.reserved + FEW_CONNECTIONS).then(|| {
            format!(
                "the limit on open files is {}, so clients may wait, and webhooks and AI calls may fail. Raise it \
                 to {} or more (`ulimit -n`, or LimitNOFILE in the unit)",
                self.limit,
                self.reserved + MAX_CONNECTIONS
            )
        })
    }
}
