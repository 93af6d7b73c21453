//! The causes for which a value cannot be read.

use strum::{IntoStaticStr, VariantArray};

/// Why a value is unreadable. Its `Display` form is a sentence in English.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray, thiserror::Error)]
#[strum(serialize_all = "snake_case")]
pub enum Unreadable {
    #[error("It is not a number.")]
    NotANumber,
    #[error("It could be a decimal, or a number in thousands.")]
    AmbiguousNumber,
    #[error("It is a range, and not one number.")]
    Range,
    #[error("It is not in the currency of the locale.")]
    OtherCurrency,
    #[error("It is not a date or time.")]
    NotATime,
    #[error("It could be more than one date.")]
    AmbiguousDate,
    #[error("It has its day and month in another order than the locale's.")]
    OtherDateOrder,
    #[error("It names a day that does not exist.")]
    NoSuchDay,
    #[error("It is not a yes or no.")]
    NotABoolean,
    #[error("It is an object. Add one of its keys to the field's path.")]
    Object,
    #[error("It is a spreadsheet's error, and not a value.")]
    SpreadsheetError,
    #[error("Several keys are spelled almost like it, and their values differ. Name one of them exactly.")]
    AmbiguousKey,
    #[error("It is blank, so there is no time to decay by.")]
    NoTimeToDecayBy,
    #[error("No message from the lead made the rule match, so there is no time to decay by.")]
    NoMatchedMessage,
}

impl Unreadable {
    /// Returns the cause's name, such as `ambiguous_date`. Programs depend on it, so it never changes.
    pub fn code(self) -> &'static str {
        self.into()
    }
}
