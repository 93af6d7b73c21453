//! Exact decimal numbers. A float would merge long ids, and so fingerprints that must differ.

use std::{cmp::Ordering, fmt};

use serde::{Serialize, Serializer, ser::Error as _};
use serde_json::value::RawValue;
use smol_str::{SmolStr, format_smolstr};

/// Wider than any float, and narrow enough to write every number without an exponent.
const MAX_MAGNITUDE: u64 = 400;

/// `0.<digits> × 10^point`. The digits neither start nor end with 0, so a value has one representation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    negative: bool,
    digits: SmolStr,
    point: i32,
}

impl Decimal {
    /// Reads text such as `-12.50`.
    pub fn parse_plain(text: &str) -> Option<Self> {
        Self::with_exponent(text, 0)
    }

    /// Reads a JSON number, which may have an exponent.
    pub fn parse_json(text: &str) -> Option<Self> {
        match text.split_once(['e', 'E']) {
            Some((plain, exponent)) => Self::with_exponent(plain, exponent.parse().ok()?),
            None => Self::parse_plain(text),
        }
    }

    fn with_exponent(plain: &str, exponent: i32) -> Option<Self> {
        let unsigned = plain.strip_prefix(['-', '+']).unwrap_or(plain);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        if !is_digits(whole) || !is_digits(fraction) {
            return None;
        }
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        let (digits, point): (SmolStr, i64) = match (whole, fraction) {
            ("", "") => return Some(Self::default()),
            (_, "") => (whole.trim_end_matches('0').into(), whole.len() as i64),
            ("", _) => {
                let digits = fraction.trim_start_matches('0');
                (digits.into(), digits.len() as i64 - fraction.len() as i64)
            }
            _ => ([whole, fraction].into_iter().collect(), whole.len() as i64),
        };
        let point = point + i64::from(exponent);
        let negative = plain.starts_with('-');
        (point.unsigned_abs() <= MAX_MAGNITUDE).then_some(Self { negative, digits, point: point as i32 })
    }

    /// Returns `units × 10^-decimals`.
    pub fn from_units(units: i128, decimals: u8) -> Self {
        Self::with_exponent(&format_smolstr!("{units}"), -i32::from(decimals))
            .expect("an i128 is plain digits")
    }

    /// Returns the nearest whole number of `10^-decimals`, with ties to even, or `None` if that overflows.
    pub fn to_units(&self, decimals: u8) -> Option<i128> {
        let Ok(width) = usize::try_from(self.point + i32::from(decimals)) else { return Some(0) };
        let (kept, dropped) = self.digits.split_at(width.min(self.digits.len()));
        let kept_value = if kept.is_empty() { 0 } else { kept.parse::<i128>().ok()? };
        let units = kept_value.checked_mul(10_i128.checked_pow((width - kept.len()) as u32)?)?;
        let rounds_up = dropped > "5" || (dropped == "5" && units % 2 == 1);
        let units = units.checked_add(rounds_up.into())?;
        Some(if self.negative { -units } else { units })
    }

    pub fn to_integer(&self) -> Option<i128> {
        self.is_integer().then(|| self.to_units(0))?
    }

    pub fn is_integer(&self) -> bool {
        self.point >= self.digits.len() as i32
    }

    pub fn negated(self) -> Self {
        Self { negative: self.signum() > 0, ..self }
    }

    pub fn signum(&self) -> i8 {
        if self.negative { -1 } else { (!self.digits.is_empty()).into() }
    }

    /// Returns the length of its `Display` form, without writing it.
    pub fn written_len(&self) -> usize {
        let whole = self.point.max(1) as usize;
        let fraction = (self.digits.len() as i32 - self.point).max(0) as usize;
        usize::from(self.negative) + whole + usize::from(fraction > 0) + fraction
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.signum().cmp(&other.signum()).then_with(|| {
            let by_size = (self.point, &self.digits).cmp(&(other.point, &other.digits));
            if self.negative { by_size.reverse() } else { by_size }
        })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The shortest plain decimal. Fingerprints depend on it.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.negative { "-" } else { "" }, &self.digits);
        let point = self.point.unsigned_abs() as usize;
        if self.is_integer() {
            write!(f, "{sign}{digits:0<width$}", width = point.max(1))
        } else if self.point > 0 {
            write!(f, "{sign}{}.{}", &digits[..point], &digits[point..])
        } else {
            write!(f, "{sign}0.{:0<point$}{digits}", "")
        }
    }
}

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.to_integer().map(i64::try_from) {
            Some(Ok(integer)) => serializer.serialize_i64(integer),
            _ => RawValue::from_string(self.to_string()).map_err(S::Error::custom)?.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn units_round_ties_to_even() {
        let tenths = |text| Decimal::parse_json(text).unwrap().to_units(1);
        let texts = ["0.25", "0.35", "0.2501", "-0.35", "0.05", "0.06", "0.009", "12e2", "0"];
        assert_eq!(texts.map(tenths), [2, 4, 3, -4, 0, 1, 0, 12_000, 0].map(Some));
        assert_eq!(tenths("1e38"), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn decimals_are_written_and_ordered_as_floats_are(a in prop::num::f64::NORMAL, b in -99..99) {
            let decimal = |float: f64| Decimal::parse_json(&format!("{float:e}")).unwrap();
            let b = f64::from(b) / 8.0;
            for (x, y) in [(a, b), (b, b + 0.125), (b, b)] {
                prop_assert_eq!(decimal(x).to_string(), x.to_string());
                prop_assert_eq!(decimal(x).written_len(), x.to_string().len());
                prop_assert_eq!(decimal(x).partial_cmp(&decimal(y)), x.partial_cmp(&y));
            }
        }
    }
}
