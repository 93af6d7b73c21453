//! Which refusals are worth a log line. A flood is refused thousands of times a second, and one line says that.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use actors::Limit;
use domain::values::ids::{AccountId, AppId};

use super::ErrorCode;

const WINDOW: Duration = Duration::from_secs(10);
/// The limit for each code and app. These refusals may each have their own cause, unlike an account's overloads.
const LINES_PER_CODE: usize = 50;
/// This bounds both the lines and the memory of a window, however many accounts are refused.
const MAX_TOPICS: usize = 500;

/// Refusals that say the same thing.
#[derive(PartialEq, Eq, Hash)]
pub enum Topic {
    Overload(Limit, Option<AppId>, Option<AccountId>),
    Other(ErrorCode, Option<AppId>),
}

#[derive(Default)]
pub struct LogLimiter {
    window_ends: Option<Instant>,
    refusals: HashMap<Topic, usize>,
}

impl LogLimiter {
    /// Returns true if this refusal should be logged.
    pub fn allows(&mut self, topic: Topic, now: Instant) -> bool {
        if self.window_ends.is_none_or(|end| now >= end) {
            *self = Self { window_ends: Some(now + WINDOW), refusals: HashMap::new() };
        }
        if self.refusals.len() >= MAX_TOPICS && !self.refusals.contains_key(&topic) {
            return false;
        }
        let lines = if matches!(topic, Topic::Overload(..)) { 1 } else { LINES_PER_CODE };
        let refusals = self.refusals.entry(topic).or_default();
        *refusals += 1;
        *refusals <= lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_account_gets_one_line_a_window_and_the_accounts_are_bounded() {
        let (mut limiter, start) = (LogLimiter::default(), Instant::now());
        let topic =
            |account: usize| Topic::Overload(Limit::AiConcurrency, None, account.to_string().parse().ok());

        assert_eq!((0..100).filter(|number| limiter.allows(topic(number % 2), start)).count(), 2);
        assert_eq!(
            (0..10_000).filter(|&number| limiter.allows(topic(number), start + WINDOW)).count(),
            MAX_TOPICS
        );
    }
}
