//! Waiting on a condition.

use std::time::{Duration, Instant};

/// The longest that a test waits for anything. It is generous, because only a failing test waits this long.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(90);

/// What a condition returns: `true` or `Some` ends the wait.
pub trait Progress {
    type Value;

    fn value(self) -> Option<Self::Value>;
}

impl Progress for bool {
    type Value = ();

    fn value(self) -> Option<()> {
        self.then_some(())
    }
}

impl<T> Progress for Option<T> {
    type Value = T;

    fn value(self) -> Self {
        self
    }
}

/// Polls `condition` until it holds: `eventually("the run ends", async || ...).await`.
pub async fn eventually<P: Progress>(what: &str, mut condition: impl AsyncFnMut() -> P) -> P::Value {
    let started = Instant::now();
    loop {
        if let Some(value) = condition().await.value() {
            return value;
        }
        assert!(started.elapsed() < WAIT_TIMEOUT, "waited {WAIT_TIMEOUT:?} in vain until {what}");
        let pause = (started.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(200));
        tokio::time::sleep(pause).await;
    }
}
