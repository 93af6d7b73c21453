//! Trying a write again, less and less often, while the database is in trouble.

use std::time::Duration;

use entities::StoreError;
use tokio::time::sleep;

const FIRST_DELAY: Duration = Duration::from_millis(50);
const MAX_DELAY: Duration = Duration::from_secs(1);

/// Delays that double up to a limit. Each is shortened at random, so that those who failed together do not retry
/// together.
struct Backoff(Duration);

impl Default for Backoff {
    fn default() -> Self {
        Self(FIRST_DELAY)
    }
}

impl Backoff {
    async fn wait(&mut self) {
        sleep(self.next_delay()).await;
    }

    fn next_delay(&mut self) -> Duration {
        let delay = self.0.mul_f64(rand::random_range(0.5..=1.0));
        self.0 = (self.0 * 2).min(MAX_DELAY);
        delay
    }
}

/// Repeats `write` until it succeeds, or fails in a way that will not pass.
pub async fn until_stored<R, Write>(write: impl Fn() -> Write) -> Result<R, StoreError>
where
    Write: Future<Output = Result<R, StoreError>>,
{
    let mut backoff = Backoff::default();
    loop {
        match write().await {
            Err(error) if error.is_transient() => backoff.wait().await,
            result => return result,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn delays_grow_to_their_limit_and_vary() {
        let mut backoff = Backoff::default();
        let delays: Vec<_> = (0..20).map(|_| backoff.next_delay()).collect();

        assert!(delays[0] <= FIRST_DELAY);
        assert!(delays[5..].iter().all(|delay| (MAX_DELAY / 2..=MAX_DELAY).contains(delay)));
        assert!(delays[5..].iter().collect::<HashSet<_>>().len() > 1);
    }
}
