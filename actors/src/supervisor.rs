//! Keeping the long-lived actors alive, and knowing whether they are well.
//!
//! actix's own `Supervisor` restarts an actor that stops, but not one that panics. This one does both, behind the same
//! address and with its queued messages kept. `started` then runs again on the same struct.

use std::{collections::VecDeque, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use actix::{Addr, ArbiterHandle, Context, Handler, Message, Recipient, Supervised, dev::channel};
use futures_util::{FutureExt, future::join_all};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tracing::error;

use crate::Metrics;

const FIRST_BACKOFF: Duration = Duration::from_millis(20);
const MAX_BACKOFF: Duration = Duration::from_secs(2);
/// A ping waits longer than the longest backoff, so that one restart does not fail the health check.
const PING_TIMEOUT: Duration = Duration::from_secs(3);
/// An actor that restarts this often within [`RESTART_WINDOW`] is in a crash loop.
const CRASH_LOOP: usize = 5;
const RESTART_WINDOW: Duration = Duration::from_mins(1);
/// A sender yields after queueing this many messages. It is no limit: permits limit the work that fills a mailbox.
const MAILBOX: usize = 1024;

pub trait LongLived: Supervised<Context = Context<Self>> + Handler<Ping> + Send {
    const NAME: &'static str;
}

#[derive(Clone)]
pub struct Supervisor {
    metrics: Metrics,
    actors: Arc<Mutex<Vec<SupervisedActor>>>,
}

type SupervisedActor = (Recipient<Ping>, RecentRestarts);

#[derive(Clone, Default)]
struct RecentRestarts(Arc<Mutex<VecDeque<Instant>>>);

impl RecentRestarts {
    fn count(&self) -> usize {
        let mut times = self.0.lock();
        times.retain(|time| time.elapsed() < RESTART_WINDOW);
        times.len()
    }

    /// Records a restart, and returns how long to wait before it.
    fn add(&self) -> Duration {
        let backoff = FIRST_BACKOFF.saturating_mul(1 << self.count().min(16)).min(MAX_BACKOFF);
        self.0.lock().push_back(Instant::now());
        backoff.mul_f64(rand::random_range(0.5..=1.0))
    }
}

impl Supervisor {
    pub fn new(metrics: Metrics) -> Self {
        Self { metrics, actors: Arc::default() }
    }

    pub fn start<A: LongLived>(&self, actor: A, arbiter: &ArbiterHandle) -> Addr<A> {
        let (sender, receiver) = channel::channel(MAILBOX);
        let (address, recent) = (Addr::new(sender), RecentRestarts::default());
        self.actors.lock().push((address.clone().recipient(), recent.clone()));
        let restarts = self.metrics.restarts(A::NAME);
        arbiter.spawn_fn(move || {
            actix::spawn(async move {
                let mut running = Context::with_receiver(receiver).into_future(actor);
                loop {
                    _ = AssertUnwindSafe(&mut running).catch_unwind().await;
                    if !running.restart() {
                        return;
                    }
                    let backoff = recent.add();
                    error!(actor = A::NAME, ?backoff, "an actor failed, and will restart");
                    restarts.inc();
                    sleep(backoff).await;
                }
            });
        });
        address
    }

    /// Returns true if every actor answers, and none keeps restarting.
    pub async fn is_healthy(&self) -> bool {
        let actors = self.actors.lock().clone();
        let pings = actors.iter().map(|(actor, _)| actor.send(Ping).timeout(PING_TIMEOUT));
        actors.iter().all(|(_, restarts)| restarts.count() < CRASH_LOOP)
            && join_all(pings).await.iter().all(Result::is_ok)
    }
}

/// Any actor that is alive answers this.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Ping;

macro_rules! long_lived {
    ($actor:ty, $name:literal) => {
        impl $crate::supervisor::LongLived for $actor {
            const NAME: &'static str = $name;
        }

        impl actix::Handler<$crate::supervisor::Ping> for $actor {
            type Result = ();

            fn handle(&mut self, _: $crate::supervisor::Ping, _: &mut Self::Context) {}
        }
    };
}
pub(crate) use long_lived;

#[cfg(test)]
mod tests {
    use actix::{Actor, Arbiter};

    use super::*;

    struct Calculator;

    impl Actor for Calculator {
        type Context = Context<Self>;
    }

    impl Supervised for Calculator {}

    long_lived!(Calculator, "calculator");

    /// Asks for one divided by this number.
    #[derive(Message)]
    #[rtype(result = "u8")]
    struct Invert(u8);

    impl Handler<Invert> for Calculator {
        type Result = u8;

        fn handle(&mut self, Invert(number): Invert, _: &mut Context<Self>) -> u8 {
            1 / number
        }
    }

    #[actix::test]
    async fn an_actor_that_keeps_restarting_is_unhealthy_although_it_answers() {
        let supervisor = Supervisor::new(Metrics::default());
        let actor = supervisor.start(Calculator, &Arbiter::current());

        for _ in 0..CRASH_LOOP {
            assert!(supervisor.is_healthy().await);
            actor.send(Invert(0)).await.unwrap_err();
            assert_eq!(actor.send(Invert(1)).await, Ok(1));
        }

        assert!(!supervisor.is_healthy().await);
    }
}
