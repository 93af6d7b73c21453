//! What a cell's number format changes about its value: `80%` for 0.8, `0901…` for 901…, a day for a time.
//!
//! Separators and currency signs are left out. They change no value, and writing them would only make it ambiguous.

use chrono::{NaiveDateTime, NaiveTime, Timelike};

use crate::sheet::row::Kind;

/// Excel allows no longer format, and no more decimals.
const MAX_CODE_CHARS: usize = 255;
const MAX_DECIMALS: usize = 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Format {
    /// It shows the value as it is, or it is not known.
    #[default]
    General,
    /// It is for numbers, and shows them scaled, as fractions or with exponents. Their full value is used.
    Unrounded,
    Fixed {
        decimals: u8,
        is_percent: bool,
    },
    /// It pads a number or puts digits before it, as for a phone or a student's code.
    Code(Vec<Token>),
    Date {
        shows_time: bool,
        shows_seconds: bool,
        is_year_first: bool,
    },
    /// The format shows a time of day alone.
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// This is a character that means something, in lower case.
    Symbol(char),
    Literal(char),
}

impl Format {
    /// Reads the section of a format code that is for positive numbers.
    pub fn parse(code: &str) -> Self {
        let tokens = tokens(code);
        let symbols: String =
            tokens.iter().filter_map(|it| if let Token::Symbol(c) = it { Some(c) } else { None }).collect();
        // The zeros of `ss.00` are fractions of a second.
        let has_digits = symbols.contains(['0', '#', '?']) && !symbols.contains("s.0");
        if code.contains("[<") || code.contains("[>") || code.contains("[=") {
            Self::General
        } else if symbols.contains("general") {
            if symbols == "general" { Self::General } else { Self::Unrounded }
        } else if has_digits {
            Self::for_numbers(&symbols, tokens)
        } else {
            Self::for_times(&symbols)
        }
    }

    fn for_numbers(symbols: &str, tokens: Vec<Token>) -> Self {
        let is_digit = |c: char| matches!(c, '0' | '#' | '?');
        let digits = symbols.trim_end_matches(|c| !is_digit(c) && c != ',');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let has_literal_digit = tokens.iter().any(|token| matches!(token, Token::Literal('0'..='9')));
        let is_padded = whole.matches('0').count() > 1 || whole.starts_with("0#");
        if digits.ends_with(',') || symbols.contains("e+") || symbols.contains("e-") || symbols.contains("?/")
        {
            Self::Unrounded
        } else if (is_padded || has_literal_digit) && !symbols.contains(['.', ',', '%']) {
            Self::Code(tokens)
        } else {
            Self::Fixed {
                decimals: fraction.matches(is_digit).count().min(MAX_DECIMALS) as u8,
                is_percent: symbols.contains('%'),
            }
        }
    }

    fn for_times(symbols: &str) -> Self {
        let shows_time = symbols.contains(['h', 's']);
        match symbols.find(['y', 'd']) {
            Some(first) => Self::Date {
                shows_time,
                shows_seconds: symbols.contains('s'),
                is_year_first: first == 0 && symbols.starts_with('y'),
            },
            None if shows_time => Self::Clock,
            None => Self::General,
        }
    }

    pub fn is_for_numbers(&self) -> bool {
        matches!(self, Self::Unrounded | Self::Fixed { .. } | Self::Code(_))
    }

    pub fn number(&self, number: f64) -> (String, Kind) {
        match *self {
            Self::Fixed { decimals, is_percent: true } => {
                (format!("{}%", rounded(100.0 * number, decimals)), Kind::Text)
            }
            Self::Fixed { decimals, .. } => (rounded(number, decimals).to_string(), Kind::Number),
            Self::Code(ref tokens) if number >= 0.0 => (filled_in(tokens, number), Kind::Text),
            _ => (as_shown(number).to_string(), Kind::Number),
        }
    }

    /// Writes the date so that day and month cannot be confused. Whether the year is first decides its time zone.
    pub fn date(&self, time: NaiveDateTime) -> String {
        let (shows_time, shows_seconds, is_year_first) = match *self {
            Self::Date { shows_time, shows_seconds, is_year_first } => {
                (shows_time, shows_seconds, is_year_first)
            }
            _ => (time.time() != NaiveTime::MIN, true, false),
        };
        let time = time.with_second(0).filter(|_| !shows_seconds).unwrap_or(time);
        // Zero dates are known by their digits.
        let is_early = time.date() <= NaiveDateTime::default().date();
        match shows_time {
            false => time.date().to_string(),
            true if is_year_first || is_early => time.to_string(),
            true => time.format("%d %b %Y %H:%M:%S").to_string(),
        }
    }
}

fn tokens(code: &str) -> Vec<Token> {
    let (mut chars, mut tokens) = (code.chars().take(MAX_CODE_CHARS), Vec::new());
    while let Some(next) = chars.next() {
        match next {
            ';' => break,
            '"' => tokens.extend(chars.by_ref().take_while(|&c| c != '"').map(Token::Literal)),
            '\\' => tokens.extend(chars.next().map(Token::Literal)),
            // These pad with the character that follows.
            '_' | '*' => _ = chars.next(),
            // Brackets hold a colour, a currency or a language.
            '[' => _ = chars.find(|&c| c == ']'),
            ' ' | '(' | ')' | '1'..='9' => tokens.push(Token::Literal(next)),
            _ => tokens.push(Token::Symbol(next.to_ascii_lowercase())),
        }
    }
    tokens
}

/// Puts the digits of `number` in the places of a format such as `0000 000 000`, from the right.
fn filled_in(tokens: &[Token], number: f64) -> String {
    let is_place = |token: &Token| matches!(token, Token::Symbol('0' | '#' | '?'));
    let (mut digits, mut reversed) = (format!("{:.0}", number.round()), Vec::new());
    let first_place = tokens.iter().position(is_place);
    for (position, token) in tokens.iter().enumerate().rev() {
        match *token {
            Token::Symbol(place) if is_place(token) => {
                reversed.extend(digits.pop().or((place == '0').then_some('0')))
            }
            Token::Symbol(other) | Token::Literal(other) => reversed.push(other),
        }
        if Some(position) == first_place {
            reversed.extend(digits.drain(..).rev());
        }
    }
    reversed.into_iter().rev().collect()
}

/// Spreadsheets round a half away from zero.
fn rounded(number: f64, decimals: u8) -> f64 {
    let scale = 10_f64.powi(decimals.into());
    let rounded = as_shown(as_shown(number * scale).round() / scale);
    // Adding zero turns -0 into 0.
    if rounded.is_finite() { rounded + 0.0 } else { number }
}

/// Spreadsheets show 15 digits, so that 0.1 + 0.2 is 0.3.
fn as_shown(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_the_value_that_its_format_shows() {
        for (code, number, shown) in [
            ("General", 0.1 + 0.2, "0.3"),
            ("0%", 0.285, "29%"),
            ("0.0%;[Red]-0.0%", -0.1234, "-12.3%"),
            ("0.0", 6.45, "6.5"),
            ("0", -0.2, "0"),
            ("#,##0 VND", 12e6, "12000000"),
            (r#"_-* #,##0.00\ [$₫-42A]_-;\-* #,##0.00"#, 1250.505, "1250.51"),
            (r#"0.0,,"tr""#, 1_250_000.0, "1250000"),
            ("0.00E+00", 1234.5678, "1234.5678"),
            ("0000000000", 901_234_567.0, "0901234567"),
            ("0#########", 901_234_567.0, "0901234567"),
            (r"0000\ 000\-000", 901_234_567.0, "0901 234-567"),
            ("\"0\"#", 901_234_567.0, "0901234567"),
            (r#""HV"000"#, 12_345.0, "HV12345"),
            ("@", 7.0, "7"),
        ] {
            assert_eq!(Format::parse(code).number(number).0, shown, "{code}");
        }
    }

    #[test]
    fn a_date_has_as_much_of_its_time_as_its_format_shows() {
        let time = "2026-04-03T14:30:45".parse().unwrap();
        for (code, shown) in [
            ("dd/mm/yyyy", "2026-04-03"),
            (r#"[$-42A]"ngày "d" tháng "m" năm "yyyy"#, "2026-04-03"),
            ("m/d/yy h:mm AM/PM", "03 Apr 2026 14:30:00"),
            ("yyyy-mm-dd hh:mm:ss.000", "2026-04-03 14:30:45"),
        ] {
            assert_eq!(Format::parse(code).date(time), shown, "{code}");
        }
        assert_eq!(Format::parse("[h]:mm:ss"), Format::Clock);
    }
}
