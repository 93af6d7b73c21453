//! Why a value cannot be read, and what would read it.

use domain::{
    rules::{Advice, UnreadableValue},
    values::notation::Unreadable,
};

use crate::{Conjunction, Language, quote, say};

const MAX_VALUE_CHARS: usize = 41;

impl Language {
    /// Returns the cause as a sentence, and often a second one that says what would read the value.
    pub fn unreadable(self, value: &UnreadableValue) -> String {
        let advice = value.advice.as_ref().map(|advice| self.advice(advice));
        [self.cause(value.cause)].into_iter().chain(advice).collect::<Vec<_>>().join(" ")
    }

    /// Returns the field's name, followed by the value that could not be read if there is one.
    pub fn field_with_value(self, value: &UnreadableValue) -> String {
        match value.value.as_str() {
            "" => self.field(&value.field),
            text => format!("{} ({})", self.field(&value.field), quote(text, MAX_VALUE_CHARS)),
        }
    }

    pub fn cause(self, cause: Unreadable) -> String {
        match cause {
            Unreadable::NotANumber => say!(self, "unreadable-not-a-number"),
            Unreadable::AmbiguousNumber => say!(self, "unreadable-ambiguous-number"),
            Unreadable::Range => say!(self, "unreadable-range"),
            Unreadable::OtherCurrency => say!(self, "unreadable-other-currency"),
            Unreadable::NotATime => say!(self, "unreadable-not-a-time"),
            Unreadable::AmbiguousDate => say!(self, "unreadable-ambiguous-date"),
            Unreadable::OtherDateOrder => say!(self, "unreadable-other-date-order"),
            Unreadable::NoSuchDay => say!(self, "unreadable-no-such-day"),
            Unreadable::NotABoolean => say!(self, "unreadable-not-a-boolean"),
            Unreadable::Object => say!(self, "unreadable-object"),
            Unreadable::SpreadsheetError => say!(self, "unreadable-spreadsheet-error"),
            Unreadable::AmbiguousKey => say!(self, "unreadable-ambiguous-key"),
            Unreadable::NoTimeToDecayBy => say!(self, "unreadable-no-time-to-decay-by"),
            Unreadable::NoMatchedMessage => say!(self, "unreadable-no-matched-message"),
        }
    }

    fn advice(self, advice: &Advice) -> String {
        match advice {
            Advice::Split(separator) => say!(self, "advice-separator", separator = format!("{separator:?}")),
            Advice::ListAsBlank => say!(self, "advice-placeholder"),
            Advice::Settle(options_by_value) => {
                let readings = options_by_value.iter().map(|(value, options)| {
                    let options = self.list(options.iter().map(ToString::to_string), Conjunction::Or);
                    say!(self, "advice-reading", options = options, value = value)
                });
                say!(self, "advice-options", readings = readings.collect::<Vec<_>>().join("; "))
            }
        }
    }
}
