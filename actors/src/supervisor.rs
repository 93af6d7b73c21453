//! Keeping the long-lived actors alive.
//!
//! actix's own `Supervisor` restarts an actor that stops, but not one that panics. This one does both, behind the same
//! address and with its queued messages kept. `started` then runs again on the same struct.

use std::{panic::AssertUnwindSafe, time::Duration};

use actix::{Addr, ArbiterHandle, Context, Message, Supervised, dev::channel};
use futures_util::FutureExt;
use tokio::time::{Instant, sleep};
use tracing::error;

use crate::Metrics;

const FIRST_BACKOFF: Duration = Duration::from_millis(20);
const MAX_BACKOFF: Duration = Duration::from_secs(2);
/// An actor that lived this long is not in a crash loop.
const STABLE: Duration = Duration::from_secs(30);
/// Only how many messages a sender queues before it yields. What bounds a mailbox is the permit in each message.
const MAILBOX: usize = 1024;

pub trait LongLived: Supervised<Context = Context<Self>> + Send {
    const NAME: &'static str;
}

pub fn supervise<A: LongLived>(actor: A, arbiter: &ArbiterHandle, metrics: &Metrics) -> Addr<A> {
    let (sender, receiver) = channel::channel(MAILBOX);
    let restarts = metrics.restarts(A::NAME);
    arbiter.spawn_fn(move || {
        actix::spawn(async move {
            let mut life = Context::with_receiver(receiver).into_future(actor);
            let mut backoff = FIRST_BACKOFF;
            loop {
                let born = Instant::now();
                _ = AssertUnwindSafe(&mut life).catch_unwind().await;
                if !life.restart() {
                    return;
                }
                backoff =
                    if born.elapsed() > STABLE { FIRST_BACKOFF } else { (backoff * 2).min(MAX_BACKOFF) };
                error!(actor = A::NAME, ?backoff, "an actor failed, and will restart");
                restarts.inc();
                sleep(backoff).await;
            }
        });
    });
    Addr::new(sender)
}

/// Answered by any actor that is alive.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Ping;

#[cfg(test)]
#[derive(Message)]
#[rtype(result = "()")]
pub struct Panic;

macro_rules! long_lived {
    ($actor:ty, $name:literal) => {
        impl $crate::supervisor::LongLived for $actor {
            const NAME: &'static str = $name;
        }

        impl actix::Handler<$crate::supervisor::Ping> for $actor {
            type Result = ();

            fn handle(&mut self, _: $crate::supervisor::Ping, _: &mut Self::Context) {}
        }

        #[cfg(test)]
        impl actix::Handler<$crate::supervisor::Panic> for $actor {
            type Result = ();

            fn handle(&mut self, _: $crate::supervisor::Panic, _: &mut Self::Context) {
                panic!("a test asked for it");
            }
        }
    };
}
pub(crate) use long_lived;
