//! Numbers in digits alone, plain or grouped in thousands.

use super::ThousandsSeparator;
use crate::values::decimal::{Decimal, is_digits};

/// Reads plain decimal text such as `-12.50`, unless it looks like an amount typed with a thousands separator.
pub fn plain_number(text: &str) -> Option<Decimal> {
    if is_typed_amount(text) { None } else { Decimal::parse_plain(text) }
}

/// Reads `12.000.000` or `1.250,5`, and also a plain decimal, because databases write those under any separator.
pub(super) fn grouped_or_plain(text: &str, separator: ThousandsSeparator) -> Option<Decimal> {
    let (separator, decimal_mark) = match separator {
        ThousandsSeparator::Dot => ('.', ','),
        ThousandsSeparator::Comma => (',', '.'),
    };
    grouped(text, separator, &[decimal_mark]).or_else(|| Decimal::parse_plain(text))
}

pub(super) fn grouped(text: &str, separator: char, decimal_marks: &[char]) -> Option<Decimal> {
    let (whole, fraction) = text.split_once(decimal_marks).unwrap_or((text, "0"));
    let in_threes = whole.split_once(separator).is_none_or(|(leading, rest)| {
        is_leading_group(leading) && rest.split(separator).all(|group| group.len() == 3)
    });
    in_threes.then(|| Decimal::parse_plain(&[&whole.replace(separator, ""), ".", fraction].concat()))?
}

/// `500.000` is far more often half a million, typed by hand, than 500 to three decimals.
fn is_typed_amount(text: &str) -> bool {
    only_group_after(text, '.').is_some_and(|group| group.ends_with('0'))
}

/// Returns the last three digits of text such as `500,000`, whose `mark` could be a separator or a decimal mark.
pub(super) fn only_group_after(text: &str, mark: char) -> Option<&str> {
    let (whole, group) = text.split_once(mark)?;
    (group.len() == 3 && is_leading_group(whole)).then_some(group)
}

/// Returns true for 1 to 999, with or without a sign.
fn is_leading_group(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    digits.len() <= 3 && is_digits(digits) && !digits.starts_with('0')
}
