//! Retention: deletes the runs that have outlived `RETENTION`, at the start and from then on.
//!
//! Every node does this. They need not agree, since deleting a run twice deletes it once.

use std::time::Duration;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Supervised, WrapFuture};
use entities::{Store, erasure};
use tracing::{info, warn};

use crate::supervisor::long_lived;

pub struct Retention {
    store: Store,
    keep_for: Duration,
}

long_lived!(Retention, "retention");

impl Retention {
    pub fn new(store: Store, keep_for: Duration) -> Self {
        Self { store, keep_for }
    }

    fn purge(&mut self, ctx: &mut Context<Self>) {
        let (store, keep_for) = (self.store.clone(), self.keep_for);
        let purged = async move { erasure::purge(&store, keep_for).await };
        ctx.spawn(purged.into_actor(self).map(move |purged, _, ctx| {
            match purged {
                Ok(0) => {}
                Ok(runs) => info!(runs, "expired runs deleted"),
                Err(error) => warn!(%error, "cannot delete expired runs now"),
            }
            ctx.run_later(
                (keep_for / 10).clamp(Duration::from_secs(1), Duration::from_mins(10)),
                Self::purge,
            );
        }));
    }
}

impl Actor for Retention {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.purge(ctx);
    }
}

impl Supervised for Retention {}

#[cfg(test)]
mod tests;
