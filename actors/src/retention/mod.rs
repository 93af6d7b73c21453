//! Retention deletes the runs that have outlived `RETENTION`, adds older runs to the usage totals, and empties the
//! [`RuleCache`].
//!
//! It owns three timers and takes no message. Every node does this work, and they need not agree: each commit locks the
//! app's usage cursor, and deleting a run twice deletes it once. A restart loses nothing, since the next round goes on
//! from what has been committed.

use std::time::Duration;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Supervised, WrapFuture};
use entities::{
    Store, StoreError, apps,
    audit::Author,
    deletion::{self, Expired, ExpiryPolicy, Rebuild},
    usage,
};
use tracing::{info, warn};

use crate::{Metrics, RuleCache, rule_cache, supervisor::long_lived};

const USAGE_INTERVAL: Duration = Duration::from_mins(1);
/// Far longer than a run's insert can take to commit.
const USAGE_LAG: Duration = Duration::from_mins(5);

pub struct Retention {
    store: Store,
    policy: ExpiryPolicy,
    rule_cache: RuleCache,
    metrics: Metrics,
}

long_lived!(Retention, "retention");

impl Retention {
    pub fn new(store: Store, policy: ExpiryPolicy, rule_cache: RuleCache, metrics: Metrics) -> Self {
        Self { store, policy, rule_cache, metrics }
    }

    fn expire_regularly(&mut self, ctx: &mut Context<Self>) {
        let expired = expire(self.store.clone(), self.policy, self.metrics.clone());
        ctx.spawn(expired.into_actor(self).map(|expired, this, ctx| {
            if let Err(error) = expired {
                warn!(%error, "cannot delete expired runs now");
            }
            let interval =
                (this.policy.retention / 10).clamp(Duration::from_secs(1), Duration::from_mins(10));
            ctx.run_later(interval, Self::expire_regularly);
        }));
    }

    fn count_usage_regularly(&mut self, ctx: &mut Context<Self>) {
        ctx.spawn(count_usage(self.store.clone()).into_actor(self).map(|counted, _, ctx| {
            if let Err(error) = counted {
                warn!(%error, "cannot add runs to the usage totals now");
            }
            ctx.run_later(USAGE_INTERVAL, Self::count_usage_regularly);
        }));
    }
}

async fn expire(store: Store, policy: ExpiryPolicy, metrics: Metrics) -> Result<(), StoreError> {
    // A series that starts at zero lets an alert see its first increase.
    apps::list(&store).await?.iter().for_each(|app| metrics.undelivered_events_expired(app.app_id, 0));
    let mut deleted = 0;
    let report = |Expired { app_id, runs, undelivered_events }| {
        deleted += runs;
        if undelivered_events > 0 {
            warn!(%app_id, events = undelivered_events, "events expired that were never delivered");
            metrics.undelivered_events_expired(app_id, undelivered_events);
        }
    };
    deletion::expire(&store, &Author::Retention, policy, report).await?;
    // The log is truncated also where nothing was deleted, since the last round may have failed to.
    deletion::scrub(&store, if deleted > 0 { Rebuild::IfQuick } else { Rebuild::Never }).await?;
    if deleted > 0 {
        info!(runs = deleted, "expired runs deleted");
    }
    Ok(())
}

async fn count_usage(store: Store) -> Result<(), StoreError> {
    for app in apps::list(&store).await? {
        usage::roll_up(&store, app.app_id, USAGE_LAG).await?;
    }
    Ok(())
}

impl Actor for Retention {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.expire_regularly(ctx);
        self.count_usage_regularly(ctx);
        ctx.run_interval(rule_cache::MAX_AGE, |this, _| this.rule_cache.clear());
    }
}

impl Supervised for Retention {}

#[cfg(test)]
mod tests;
