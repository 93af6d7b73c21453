//! The causes for which a value cannot be read.

use strum::{IntoStaticStr, VariantArray};

/// Why a value is unreadable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Unreadable {
    /// It is not a number.
    NotANumber,
    /// It could be a decimal, or a number in thousands.
    AmbiguousNumber,
    /// It is a range, and not one number.
    Range,
    /// It is not in the currency of the locale.
    OtherCurrency,
    /// It is not a date or time.
    NotATime,
    /// It could be more than one date.
    AmbiguousDate,
    /// It has its day and month in another order than the locale's.
    OtherDateOrder,
    /// It names a day that does not exist.
    NoSuchDay,
    /// It is not a yes or no.
    NotABoolean,
    /// It is an object.
    Object,
    /// It is a spreadsheet's error, and not a value.
    SpreadsheetError,
    /// Several keys are spelled almost like it, and their values differ.
    AmbiguousKey,
    /// It is blank, so there is no time to decay by.
    NoTimeToDecayBy,
    /// No message from the lead made the rule match, so there is no time to decay by.
    NoMatchedMessage,
}

impl Unreadable {
    /// Returns the cause's name, such as `ambiguous_date`. Programs depend on it, so it never changes.
    pub fn code(self) -> &'static str {
        self.into()
    }
}
