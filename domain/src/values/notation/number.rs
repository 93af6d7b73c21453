//! Numbers in digits alone, plain or grouped in thousands.

use super::ThousandsSeparator::{self, Comma, Dot};
use crate::values::decimal::{Decimal, is_digits};

/// What digits and their marks can mean.
pub(super) enum Readings {
    One(Decimal),
    /// The text is like `12,500`, whose only mark could be a separator or a decimal mark.
    Two {
        mark: ThousandsSeparator,
        grouped: Decimal,
        decimal: Decimal,
    },
}

/// Reads plain decimal text such as `-12.50`, unless it looks like an amount typed with a thousands separator.
pub fn plain_number(text: &str) -> Option<Decimal> {
    if is_typed_amount(text) { None } else { Decimal::parse_plain(text) }
}

/// Reads unsigned digits such as `12.000.000`, `1 250,5` and `6,5`.
pub(super) fn read(digits: &str) -> Option<Readings> {
    // A mark that occurs twice can only part groups.
    let last_mark =
        digits.chars().rfind(|c| matches!(c, '.' | ',')).filter(|&it| digits.matches(it).count() == 1);
    let Some((whole, fraction)) = last_mark.and_then(|mark| digits.split_once(mark)) else {
        return Decimal::parse_plain(&ungrouped(digits)?).map(Readings::One);
    };
    let decimal = Decimal::parse_plain(&["0", &ungrouped(whole)?, ".", fraction].concat())?;
    if !could_be_two_groups(whole, fraction) {
        return Some(Readings::One(decimal));
    }
    let mark = if last_mark == Some('.') { Dot } else { Comma };
    Some(Readings::Two { mark, grouped: Decimal::parse_plain(&[whole, fraction].concat())?, decimal })
}

/// `500.000` is far more often half a million, typed by hand, than 500 to three decimals.
pub(super) fn is_typed_amount(text: &str) -> bool {
    text.ends_with('0') && has_two_readings(text)
}

/// Returns true for plain decimal text such as `1.313`, whose dot could also part thousands.
pub(super) fn has_two_readings(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    unsigned.split_once('.').is_some_and(|(whole, fraction)| could_be_two_groups(whole, fraction))
}

fn could_be_two_groups(first: &str, second: &str) -> bool {
    second.len() == 3 && is_leading_group(first)
}

/// Returns the digits without their separator, which must part them in threes.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else { return Some(whole.to_owned()) };
    let mut groups = whole.split(separator);
    let is_in_threes =
        groups.next().is_some_and(is_leading_group) && groups.all(|it| it.len() == 3 && is_digits(it));
    is_in_threes.then(|| whole.replace(separator, ""))
}

/// Returns true for 1 to 999.
fn is_leading_group(digits: &str) -> bool {
    digits.len() <= 3 && is_digits(digits) && !digits.starts_with('0')
}
