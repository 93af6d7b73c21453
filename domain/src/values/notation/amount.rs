//! Amounts as a locale writes them: `1.500.000đ`, `1,5 triệu`, `1tr5`, `$1,250.50`.

use super::{Locale, MAX_VALUE_BYTES, ThousandsSeparator, cursor::TextCursor, number};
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
    &[(&["billion", "bn", "b"], 9), (&["million", "mil", "mn", "m"], 6), (&["thousand", "k"], 3)];

pub(super) fn read(folded: &str, locale: Locale, separator: Option<ThousandsSeparator>) -> Option<Decimal> {
    let (text, is_negative) = without_sign(folded);
    let (text, has_currency) = without_currency(text, locale);
    // Both `-$5` and `$-5` are written.
    let (text, is_negative) =
        if has_currency && !is_negative { without_sign(text) } else { (text, is_negative) };
    let reader = AmountReader { locale, separator };
    let amount = if !text.starts_with(|c: char| c.is_ascii_digit()) {
        None
    } else if text.chars().all(is_in_number) {
        reader.number(text).filter(|_| !reader.may_be_english_grouping(text, has_currency))
    } else {
        reader.with_magnitudes(text)
    }?;
    Some(if is_negative { amount.negated() } else { amount })
}

fn without_sign(text: &str) -> (&str, bool) {
    (text.strip_prefix(['-', '+']).unwrap_or(text), text.starts_with('-'))
}

fn without_currency(text: &str, locale: Locale) -> (&str, bool) {
    let signs: &[&str] = match locale {
        Locale::Vi => &["việt nam đồng", "vnđ", "vnd", "đồng", "dong", "đ", "₫", "d"],
        Locale::EnUs => &["us$", "$", "usd", "dollars", "dollar"],
        Locale::EnGb => &["£", "gbp", "pounds", "pound"],
    };
    // A bare `d` before a number is a code, as in the room D5.
    let before = |sign: &&str| text.strip_prefix(sign).filter(|_| *sign != "d");
    let after = |text| signs.iter().find_map(|sign| str::strip_suffix(text, sign));
    let rest = signs.iter().find_map(before).map(|rest| after(rest).unwrap_or(rest)).or_else(|| after(text));
    (rest.map_or(text, str::trim), rest.is_some())
}

fn is_in_number(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | ',' | ' ')
}

struct AmountReader {
    locale: Locale,
    separator: Option<ThousandsSeparator>,
}

impl AmountReader {
    fn number(&self, digits: &str) -> Option<Decimal> {
        if digits.contains(' ') {
            return number::grouped(digits, ' ', &[',', '.']);
        }
        let usual =
            if self.locale == Locale::Vi { ThousandsSeparator::Dot } else { ThousandsSeparator::Comma };
        number::grouped_or_plain(digits, self.separator.unwrap_or(usual))
    }

    /// Many Vietnamese spreadsheets group with commas. Nobody means 500 by `500,000`, nor 1.5 đồng by `1,500đ`.
    fn may_be_english_grouping(&self, digits: &str, has_currency: bool) -> bool {
        (self.locale == Locale::Vi && self.separator.is_none())
            && number::only_group_after(digits, ',').is_some_and(|group| has_currency || group == "000")
    }

    /// Reads `1,5 triệu` and `2 tỷ 300 triệu`, and in Vietnamese also `1tr5` and `1 triệu rưỡi`.
    fn with_magnitudes(&self, text: &str) -> Option<Decimal> {
        let mut text = Some(TextCursor(text)).filter(|_| text.len() <= MAX_VALUE_BYTES)?;
        let (mut total, mut power) = self.part(&mut text)?;
        // What follows a part has to fit below its magnitude, which rules out the range `5tr 10tr`.
        while !text.is_at_end() {
            let unit = 10_i128.pow(power + u32::from(DECIMALS));
            let part = text.attempt(|text| self.part(text));
            let (rest, next_power) = part.or_else(|| Some((self.fraction(&mut text, unit)?, 0)))?;
            if total % unit != 0 || rest >= unit || next_power >= power {
                return None;
            }
            (total, power) = (total.checked_add(rest)?, next_power);
        }
        Some(Decimal::from_units(total, DECIMALS))
    }

    /// Reads a number and its magnitude. Returns their product, and the magnitude's power of ten.
    fn part(&self, text: &mut TextCursor) -> Option<(i128, u32)> {
        let number = self.number(text.run_of(is_in_number)?.trim_end())?;
        let magnitudes = if self.locale == Locale::Vi { VI_MAGNITUDES } else { EN_MAGNITUDES };
        let power = magnitudes.iter().find_map(|&(words, power)| text.one_of(words).map(|_| power))?;
        Some((number.to_units(DECIMALS)?.checked_mul(10_i128.pow(power))?, power))
    }

    /// Reads the decimals that Vietnamese puts after a magnitude, as a share of `unit`.
    fn fraction(&self, text: &mut TextCursor, unit: i128) -> Option<i128> {
        let digits = text.one_of(&["rưỡi", "ruoi"]).map(|_| "5").or_else(|| text.digits(1..=3))?;
        let share = unit / 10_i128.pow(digits.len() as u32) * digits.parse::<i128>().ok()?;
        (self.locale == Locale::Vi && text.is_at_end()).then_some(share)
    }
}
