//! What may be wrong with a rule set or an export, in plain words.

use chrono::NaiveDate;
use domain::values::ids::ItemId;
use serde::Serialize;
use strum::IntoStaticStr;

use super::{CountedAs, OutcomeCount};
use crate::{
    sheet::Nearest,
    wording::{self, percent},
};

#[derive(Debug, PartialEq, Serialize)]
pub struct Warning {
    pub code: &'static str,
    /// Null where the warning is about the whole backtest.
    pub rule_id: Option<ItemId>,
    pub message: String,
}

impl Warning {
    pub(super) fn about_other_rules(self) -> Self {
        Self {
            code: "against_rules",
            rule_id: None,
            message: format!("In the --against set: {}", self.message),
        }
    }

    pub(super) fn is_about_a_leak(&self) -> bool {
        matches!(self.code, "likely_leak" | "reads_outcome")
    }
}

#[derive(IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Concern {
    OneOutcome { all_converted: bool },
    BlankOutcomes { leads: u64 },
    UnseenPositive { value: String },
    UnseenNegative { value: String },
    NearMiss { count: OutcomeCount, option: &'static str, named: String },
    OpenOutcomes { values: String },
    WorseThanChance { auc: f64 },
    HeldAtLimit { limit: u8, share: f64 },
    AgesFromNow,
    AsOfFarFromData { as_of: NaiveDate, latest: NaiveDate },
    StrongColumn { name: String, auc: f64 },
    MissingColumn { name: String, nearest: Option<Nearest> },
    ReadsActivity { field: String },
    ReadsOutcome,
    Unreadable { leads: u64, example: String, reason: String },
    NeverFires,
    AlwaysFires,
    LikelyLeak(Rates),
    WrongSign { points: i32, rates: Rates },
}

/// The conversion rates of the leads that a rule matched, and of the others.
#[derive(Clone, Copy)]
pub struct Rates(pub f64, pub f64);

impl Concern {
    pub fn warn(self, rule_id: Option<&ItemId>) -> Warning {
        let message = match rule_id {
            Some(id) => format!("Rule \"{}\" {}", id.as_str(), self.words()),
            None => self.words(),
        };
        Warning { code: self.into(), rule_id: rule_id.cloned(), message }
    }

    fn words(&self) -> String {
        match self {
            Self::OneOutcome { all_converted } => format!(
                "{} lead converted, so there is nothing to tell apart. Check --outcome and --positive.",
                if *all_converted { "Every" } else { "No" }
            ),
            Self::BlankOutcomes { leads } => {
                format!("The outcome is blank for {}, which counts as not converted.", wording::leads(*leads))
            }
            Self::UnseenPositive { value } => {
                format!("No lead has the outcome \"{value}\". Check --positive.")
            }
            Self::UnseenNegative { value } => {
                format!("No lead has the outcome \"{value}\". Check --negative.")
            }
            Self::NearMiss { count, option, named } => format!(
                "The outcome \"{}\" ({}) is {}, but looks like \"{named}\". If it is the same, give it to {option} too.",
                count.value,
                wording::leads(count.leads),
                if count.counted_as == CountedAs::LeftOut { "left out" } else { "counted as lost" }
            ),
            Self::OpenOutcomes { values } => format!(
                "Leads with {values} are counted as lost, but may still be open, which distorts every figure. \
                 Name the lost outcomes with --negative, and the others are left out."
            ),
            Self::WorseThanChance { auc } => format!(
                "The scores are worse than chance (AUC {auc:.4}). Check the signs of the points, and that --positive names the won leads."
            ),
            Self::HeldAtLimit { limit, share } => format!(
                "{} of the leads are held at {limit}, so the points beyond it do not count. {}",
                percent(*share),
                if *limit == 0 {
                    "Raise base_score, or use smaller negative points."
                } else {
                    "Lower base_score or the points."
                }
            ),
            Self::AgesFromNow => "Ages are measured from now. Set --as-of to the day of the export.".into(),
            Self::AsOfFarFromData { as_of, latest } => format!(
                "The as-of date, {as_of}, is far from the data, whose latest date is {latest}. Ages differ from those of live leads: check --as-of."
            ),
            Self::StrongColumn { name, auc } => format!(
                "Column \"{name}\" alone reaches an AUC of {auc:.2}. If a new lead does not have this value yet, leave it out with --ignore."
            ),
            Self::MissingColumn { name, nearest } => {
                let advice = nearest.as_ref().map(|nearest| format!(" {nearest}")).unwrap_or_default();
                format!("reads \"{name}\", but there is no such column.{advice}")
            }
            Self::ReadsActivity { field } => {
                format!("reads {field}, but an export has no conversations, so every lead looks silent.")
            }
            Self::ReadsOutcome => "reads the outcome column, which a new lead does not have yet.".into(),
            Self::Unreadable { leads, example, .. } if example.is_empty() => {
                format!("has no time to decay from for {}, and awards nothing there.", wording::leads(*leads))
            }
            Self::Unreadable { leads, example, reason } => format!(
                "cannot read the value of {}, such as \"{example}\", and awards nothing there. {reason}",
                wording::leads(*leads)
            ),
            Self::NeverFires => "never fires. Compare its value with the column's.".into(),
            Self::AlwaysFires => "always fires, so it tells no lead from another.".into(),
            Self::LikelyLeak(rates) => format!(
                "may leak the outcome: {}. Check that its field is filled in before a lead is won or lost.",
                rates.words()
            ),
            Self::WrongSign { points, rates } => format!("gives {points:+} points, but {}.", rates.words()),
        }
    }
}

impl Rates {
    fn words(self) -> String {
        format!("{} of its leads convert, against {} of the others", percent(self.0), percent(self.1))
    }
}
