//! Amounts as people and spreadsheets write them: `1.500.000đ`, `1,5 triệu`, `1tr5`, `($1,250.50)`, `80%`, `1.2E+07`.

use super::{
    Locale, MAX_VALUE_BYTES, Notation,
    ThousandsSeparator::{Comma, Dot},
    Unreadable::{self, AmbiguousNumber, NotANumber, OtherCurrency, Range},
    currency::Currency,
    cursor::TextCursor,
    number::{self, Readings},
};
use crate::values::decimal::Decimal;

/// Parts such as those of `1 triệu 500 nghìn` are added up as whole numbers of 10^-DECIMALS.
const DECIMALS: u8 = 12;

/// Each word with its power of ten. A word stands before any shorter one that it starts with.
const VI_MAGNITUDES: &[(&[&str], u32)] = &[
    (&["nghìn tỷ", "nghìn tỉ", "ngàn tỷ", "ngàn tỉ"], 12),
    (&["trăm triệu", "tram trieu"], 8),
    (&["trăm nghìn", "trăm ngàn", "tram nghin", "tram ngan"], 5),
    (&["tỷ", "tỉ", "ty", "ti"], 9),
    (&["triệu", "trieu", "tr", "củ"], 6),
    (&["nghìn", "ngàn", "nghin", "ngan", "k"], 3),
];
const EN_MAGNITUDES: &[(&[&str], u32)] =
    &[(&["billion", "bn", "b"], 9), (&["million", "mil", "mn", "m"], 6), (&["thousand"], 3)];

/// These follow a number and leave it as it is.
const UNITS: [&str; 4] = ["%", "tuổi", "tuoi", "years old"];
const RANGE_MARKS: [&str; 4] = ["-", "~", "đến", " to "];

pub(super) fn read(folded: &str, notation: &Notation) -> Result<Decimal, Unreadable> {
    if folded.len() > MAX_VALUE_BYTES {
        return Err(NotANumber);
    }
    let is_amount = |text: &str| read_one(text.trim(), notation) != Err(NotANumber);
    let is_range =
        |mark: &&str| folded.split_once(mark).is_some_and(|(low, high)| is_amount(low) && is_amount(high));
    match read_one(folded, notation) {
        Err(NotANumber) if RANGE_MARKS.iter().any(is_range) => Err(Range),
        amount => amount,
    }
}

fn read_one(text: &str, notation: &Notation) -> Result<Decimal, Unreadable> {
    // Both `-$5` and `$-5` are written.
    let (signed, outer_currency) = Currency::split_off(text);
    let (text, is_negative) = without_sign(signed);
    let (text, inner_currency) = Currency::split_off(text);
    let reader = AmountReader { notation, currency: outer_currency.or(inner_currency) };
    let amount = match signed {
        // An accounting format shows zero as a dash.
        "-" if outer_currency.is_some() => Decimal::default(),
        _ => reader.unsigned(text)?,
    };
    match reader.currency.zip(notation.locale) {
        Some((currency, locale)) if currency != Currency::of(locale) => Err(OtherCurrency),
        _ => Ok(if is_negative { amount.negated() } else { amount }),
    }
}

/// Accountants put a negative amount in brackets.
fn without_sign(text: &str) -> (&str, bool) {
    match text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        Some(inner) => (inner, true),
        None => (text.strip_prefix(['-', '+']).unwrap_or(text), text.starts_with('-')),
    }
}

fn is_in_number(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | ',' | ' ' | '\'')
}

/// What follows a number.
#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    Nothing,
    Unit,
    Magnitude,
}

struct Part {
    units: i128,
    power: u32,
    is_vietnamese: bool,
}

struct AmountReader<'a> {
    notation: &'a Notation,
    currency: Option<Currency>,
}

impl AmountReader<'_> {
    fn unsigned(&self, text: &str) -> Result<Decimal, Unreadable> {
        if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            Err(NotANumber)
        } else if text.chars().all(is_in_number) {
            self.number(text, Suffix::Nothing)
        } else if let Some(digits) = UNITS.iter().find_map(|unit| text.strip_suffix(unit)) {
            self.number(digits.trim_end(), Suffix::Unit)
        } else if let Some(with_exponent) = Decimal::parse_json(&text.replace(',', ".")) {
            Ok(with_exponent)
        } else {
            self.with_magnitudes(TextCursor(text))
        }
    }

    fn number(&self, digits: &str, suffix: Suffix) -> Result<Decimal, Unreadable> {
        let readings = number::read(digits).filter(|_| digits.chars().all(is_in_number));
        let (mark, grouped, decimal) = match readings.ok_or(NotANumber)? {
            Readings::One(number) => return Ok(number),
            Readings::Two { mark, grouped, decimal } => (mark, grouped, decimal),
        };
        let currency = self.currency.filter(|_| suffix == Suffix::Nothing);
        let is_separator = match (mark, self.notation.thousands_separator, self.notation.locale) {
            // The đồng has no decimals.
            _ if currency == Some(Currency::Dong) => true,
            (Dot, ..) if suffix == Suffix::Unit => false,
            (_, Some(separator), _) => mark == separator,
            (Dot, _, Some(locale)) => locale == Locale::Vi,
            (Comma, _, Some(Locale::EnUs | Locale::EnGb)) => true,
            // Other money has two decimals.
            _ if currency.is_some() => true,
            (Dot, ..) if suffix == Suffix::Nothing && !number::is_typed_amount(digits) => false,
            // Even `vi` does not settle a comma, because many Vietnamese spreadsheets group with commas.
            _ => return Err(AmbiguousNumber),
        };
        Ok(if is_separator { grouped } else { decimal })
    }

    /// Reads `1,5 triệu`, `2 tỷ 300 triệu`, `1tr5` and `1 triệu rưỡi`.
    fn with_magnitudes(&self, mut text: TextCursor) -> Result<Decimal, Unreadable> {
        let Part { units: mut total, mut power, is_vietnamese } = self.part(&mut text)?;
        // What follows a part has to fit below its magnitude, which rules out the range `5tr 10tr`.
        while !text.is_at_end() {
            let unit = 10_i128.pow(power + u32::from(DECIMALS));
            let part = text.attempt(|text| self.part(text).ok()).map(|part| (part.units, part.power));
            let fraction = || Some((fraction(&mut text, unit).filter(|_| is_vietnamese)?, 0));
            let (rest, next_power) = part.or_else(fraction).ok_or(NotANumber)?;
            if total % unit != 0 || rest >= unit || next_power >= power {
                return Err(NotANumber);
            }
            (total, power) = (total.checked_add(rest).ok_or(NotANumber)?, next_power);
        }
        Ok(Decimal::from_units(total, DECIMALS))
    }

    /// Reads a number and its magnitude.
    fn part(&self, text: &mut TextCursor) -> Result<Part, Unreadable> {
        let digits = text.run_of(is_in_number).ok_or(NotANumber)?.trim_end();
        // `5B` is a class, unless it is money or the data is English.
        let is_class = text.0 == "b"
            && self.currency.is_none()
            && self.notation.locale.is_none_or(|it| it == Locale::Vi);
        let mut power_in = |magnitudes: &[(&[&str], u32)]| {
            magnitudes.iter().find_map(|&(words, power)| text.one_of(words).map(|_| power))
        };
        let vietnamese = power_in(VI_MAGNITUDES);
        let power = vietnamese.or_else(|| power_in(EN_MAGNITUDES)).filter(|_| !is_class).ok_or(NotANumber)?;
        let units = self.number(digits, Suffix::Magnitude)?.to_units(DECIMALS);
        let units = units.and_then(|units| units.checked_mul(10_i128.pow(power))).ok_or(NotANumber)?;
        Ok(Part { units, power, is_vietnamese: vietnamese.is_some() })
    }
}

/// Reads the decimals that Vietnamese puts after a magnitude, as a share of `unit`.
fn fraction(text: &mut TextCursor, unit: i128) -> Option<i128> {
    let digits = text.one_of(&["rưỡi", "ruoi"]).map(|_| "5").or_else(|| text.digits(1..=3))?;
    let share = unit / 10_i128.pow(digits.len() as u32) * digits.parse::<i128>().ok()?;
    text.is_at_end().then_some(share)
}
