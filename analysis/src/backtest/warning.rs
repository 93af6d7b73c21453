//! What may be wrong with a rule set or an export, in plain words.

use domain::values::ids::ItemId;
use serde::Serialize;
use strum::IntoStaticStr;

use crate::sheet::Nearest;

#[derive(Debug, PartialEq, Serialize)]
pub struct Warning {
    pub code: &'static str,
    /// Null where the warning is about the whole backtest.
    pub rule_id: Option<ItemId>,
    pub message: String,
}

#[derive(IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Concern<'a> {
    OneOutcome { all_converted: bool },
    BlankOutcomes { leads: u64 },
    UnseenPositive { value: &'a str },
    AgesFromNow,
    MissingColumn { name: &'a str, nearest: Option<Nearest> },
    ReadsActivity { field: &'a str },
    ReadsOutcome,
    Unreadable { leads: u64, example: &'a str },
    NeverFires,
    AlwaysFires,
    LikelyLeak(Rates),
    WrongSign { points: i32, rates: Rates },
}

/// The conversion rates of the leads that a rule matched, and of the others.
#[derive(Clone, Copy)]
pub(super) struct Rates(pub f64, pub f64);

impl Concern<'_> {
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
                format!("The outcome is blank for {}, which counts as not converted.", count(*leads))
            }
            Self::UnseenPositive { value } => {
                format!("No lead has the outcome \"{value}\". Check --positive.")
            }
            Self::AgesFromNow => "Ages are measured from now. Set --as-of to the day of the export.".into(),
            Self::MissingColumn { name, nearest } => {
                let advice = nearest.as_ref().map(|nearest| format!(" {nearest}")).unwrap_or_default();
                format!("reads \"{name}\", but there is no such column.{advice}")
            }
            Self::ReadsActivity { field } => {
                format!("reads {field}, but an export has no conversations, so every lead looks silent.")
            }
            Self::ReadsOutcome => "reads the outcome column, which a new lead does not have yet.".into(),
            Self::Unreadable { leads, example: "" } => {
                format!("has no time to decay from for {}, and awards nothing there.", count(*leads))
            }
            Self::Unreadable { leads, example } => {
                let advice =
                    if example.matches('/').count() == 2 { " Export dates as YYYY-MM-DD." } else { "" };
                format!(
                    "cannot read the value of {}, such as \"{example}\", and awards nothing there.{advice}",
                    count(*leads)
                )
            }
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
        format!("{:.1}% of its leads convert, against {:.1}% of the others", 100.0 * self.0, 100.0 * self.1)
    }
}

fn count(leads: u64) -> String {
    if leads == 1 { "1 lead".into() } else { format!("{leads} leads") }
}
