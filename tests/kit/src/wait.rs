//! Waiting on a condition.

use std::time::{Duration, Instant};

/// How long a test waits for anything. Generous, since only a failing test uses it up.
pub const PATIENCE: Duration = Duration::from_secs(90);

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

/// Asks `condition` until it holds: `eventually("the run ends", async || ...).await`.
pub async fn eventually<P: Progress>(what: &str, mut condition: impl AsyncFnMut() -> P) -> P::Value {
    let started = Instant::now();
    loop {
        if let Some(value) = condition().await.value() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "waited {PATIENCE:?} in vain until {what}");
        let pause = (started.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(200));
        tokio::time::sleep(pause).await;
    }
}

/// Checks a time that the product promises, with 5 s to spare for a busy machine. `--nocapture` shows the time.
pub async fn within<T>(promised_seconds: u64, what: &str, work: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let value = work.await;
    let took = started.elapsed();
    eprintln!("{what}: {took:.2?} (promised: {promised_seconds} s)");
    assert!(took < Duration::from_secs(promised_seconds + 5), "{what} took {took:?}");
    value
}
