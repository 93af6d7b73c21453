//! Which kind of event a run will end with.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use crate::run::result::RunResult;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Protocol {
    /// Says only that a run has ended.
    Notification,
    /// Carries the score.
    TerminalEvent,
}

/// The conditions under which a completed run is sent as `review_required`. By default, no run is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReviewPolicy {
    pub degraded: bool,
    pub confidence_below: Option<f64>,
}

impl ReviewPolicy {
    pub(super) fn asks_for(self, result: &RunResult) -> bool {
        let unsure = result.ai_confidence.zip(self.confidence_below).is_some_and(|(is, bar)| is < bar);
        unsure || (self.degraded && result.degraded)
    }
}

/// The part of an app's mapping that a run keeps from its admission, so that a reload cannot alter its event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EventFormat {
    pub protocol: Protocol,
    /// Only `terminal-event` can ask for a review.
    pub review: ReviewPolicy,
}

impl From<Protocol> for EventFormat {
    fn from(protocol: Protocol) -> Self {
        Self { protocol, review: ReviewPolicy::default() }
    }
}
