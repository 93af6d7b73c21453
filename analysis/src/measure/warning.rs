//! What may be wrong with a rule set or an export.

use chrono::NaiveDate;
use domain::{rules::UnreadableValue, values::ids::ItemId};
use strum::IntoStaticStr;

use crate::history::{Leak, Outcome};

#[derive(Clone)]
pub struct Warning {
    /// It is `None` where the warning is about no one rule.
    pub rule_id: Option<ItemId>,
    pub concern: Concern,
}

impl Warning {
    /// Programs depend on this name.
    pub fn code(&self) -> &'static str {
        (&self.concern).into()
    }
}

#[derive(Clone, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Concern {
    OneOutcome {
        all_converted: bool,
    },
    UnseenPositive(String),
    UnseenNegative(String),
    UnseenOpen(String),
    WorseThanChance,
    HeldAtLimit {
        limit: u8,
        share: f64,
    },
    AgesFromNow,
    AsOfFarFromData {
        as_of: NaiveDate,
        latest: NaiveDate,
    },
    StrongColumn {
        name: String,
        auc: f64,
    },
    /// The warning is about a rule of the set that is compared with.
    AgainstRules(Box<Warning>),
    /// `nearest` is a column whose name is close.
    MissingColumn {
        name: String,
        nearest: Option<String>,
    },
    ReadsActivity {
        field: String,
    },
    ReadsOutcome,
    ReadsDate {
        column: String,
    },
    #[strum(serialize = "likely_leak")]
    ReadsLateColumn {
        column: String,
        evidence: Leak,
    },
    /// A starting rule reads a column that is left out, or chats that the leads lack, so it keeps its points.
    Untested,
    Unreadable {
        leads: u64,
        first: Option<UnreadableValue>,
    },
    /// The same, where no lead's value may be shown.
    #[strum(serialize = "unreadable")]
    UnreadableValues {
        leads: u64,
    },
    NeverFires,
    AlwaysFires,
    LikelyLeak(Rates),
    WrongSign {
        points: i32,
        rates: Rates,
    },
}

/// The conversion rates of the leads that a rule matched, and of the others.
#[derive(Clone, Copy)]
pub struct Rates(pub f64, pub f64);

impl Concern {
    pub fn warn(self, rule_id: Option<&ItemId>) -> Warning {
        Warning { rule_id: rule_id.cloned(), concern: self }
    }

    pub(super) fn unseen((value, outcome): (String, Outcome)) -> Self {
        match outcome {
            Outcome::Converted => Self::UnseenPositive(value),
            Outcome::Lost => Self::UnseenNegative(value),
            Outcome::Open => Self::UnseenOpen(value),
        }
    }

    pub fn is_leak(&self) -> bool {
        matches!(self, Self::ReadsOutcome | Self::ReadsLateColumn { .. } | Self::LikelyLeak(_))
    }

    pub(super) fn is_about_a_field(&self) -> bool {
        matches!(self, Self::MissingColumn { .. } | Self::ReadsActivity { .. } | Self::ReadsDate { .. })
    }
}
