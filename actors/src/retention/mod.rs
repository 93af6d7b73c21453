//! Retention deletes the runs that have outlived `RETENTION`, clears a SQLite file of what was deleted, adds older runs
//! to the usage totals, and empties the [`RuleCache`].
//!
//! It works by timers, and takes one message, [`Scrub`]. Every node does this work, and they need not agree: each commit
//! locks the app's usage cursor, and deleting a run twice deletes it once. A restart loses nothing, since the next round
//! goes on from what has been committed.

mod scrub;

use std::{sync::Arc, time::Duration};

use actix::{Actor, AsyncContext, Context, Handler, Message, Supervised, WrapFuture};
use entities::{
    Store, StoreError, apps,
    audit::Author,
    deletion::{self, Expired, ExpiryPolicy, Rebuild},
    usage,
};
use tracing::{info, warn};

use self::scrub::Scrubber;
use crate::{Metrics, RuleCache, fail_point::fail_point, metrics::Task, rule_cache, supervisor::long_lived};

/// A read of the usage has to sum the runs that are not in the totals yet, so these two are short.
const USAGE_INTERVAL: Duration = Duration::from_secs(15);
/// A run's insert starts within 5 s of the run's creation or not at all. The rest allows for a clock that steps.
const USAGE_LAG: Duration = Duration::from_secs(45);

/// Something has been erased, so a SQLite file is to be cleared of it soon.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Scrub(pub Rebuild);

pub struct Retention {
    store: Store,
    policy: ExpiryPolicy,
    rule_cache: RuleCache,
    metrics: Metrics,
    scrubber: Arc<Scrubber>,
    expiry: Task,
    usage: Task,
}

long_lived!(Retention, "retention");

impl Retention {
    pub fn new(store: Store, policy: ExpiryPolicy, rule_cache: RuleCache, metrics: Metrics) -> Self {
        let interval = (policy.retention / 10).clamp(Duration::from_secs(1), Duration::from_mins(10));
        let (expiry, usage) = (metrics.task("retention", interval), metrics.task("usage", USAGE_INTERVAL));
        Self { store, policy, rule_cache, metrics, scrubber: Arc::default(), expiry, usage }
    }
}

async fn expire(
    store: &Store,
    policy: ExpiryPolicy,
    metrics: &Metrics,
    scrubber: &Scrubber,
) -> Result<(), StoreError> {
    // A series that starts at zero lets an alert see its first increase.
    apps::list(store).await?.iter().for_each(|app| metrics.undelivered_events_expired(app.app_id, 0));
    let mut deleted = 0;
    let report = |Expired { app_id, runs, undelivered_events }| {
        fail_point("retention.expire");
        deleted += runs;
        if undelivered_events > 0 {
            warn!(%app_id, events = undelivered_events, "events expired that were never delivered");
            metrics.undelivered_events_expired(app_id, undelivered_events);
        }
    };
    let expired = deletion::expire(store, &Author::Retention, policy, report).await;
    // The log is truncated also where nothing was deleted, since a crash may have come before the last scrub.
    scrubber.request(if deleted > 0 { Rebuild::IfQuick } else { Rebuild::Never });
    if deleted > 0 {
        info!(runs = deleted, "expired runs deleted");
    }
    expired
}

async fn count_usage(store: &Store) -> Result<(), StoreError> {
    for app in apps::list(store).await? {
        usage::roll_up(store, app.app_id, USAGE_LAG).await?;
    }
    Ok(())
}

impl Actor for Retention {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let (store, policy, metrics) = (self.store.clone(), self.policy, self.metrics.clone());
        let (scrubber, expiry, usage) = (self.scrubber.clone(), self.expiry.clone(), self.usage.clone());
        let work = async move {
            tokio::join!(
                expiry.repeat(async || expire(&store, policy, &metrics, &scrubber).await),
                usage.repeat(async || count_usage(&store).await),
                scrubber.work(&store),
            );
        };
        ctx.spawn(work.into_actor(self));
        ctx.run_interval(rule_cache::MAX_AGE, |this, _| this.rule_cache.clear());
    }
}

impl Supervised for Retention {
    fn restarting(&mut self, _: &mut Context<Self>) {
        // The panic may have come between a deletion and its scrub.
        self.scrubber.request(Rebuild::IfQuick);
    }
}

impl Handler<Scrub> for Retention {
    type Result = ();

    fn handle(&mut self, Scrub(rebuild): Scrub, _: &mut Context<Self>) {
        self.scrubber.request(rebuild);
    }
}

#[cfg(test)]
mod tests;
