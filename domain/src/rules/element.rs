//! One value of a field, and the ways to read it. `None` means unreadable: nothing is guessed at.

use crate::{
    rules::ThousandsSeparator,
    values::{
        decimal::{Decimal, is_digits},
        json::Json,
        moment::{self, Moment},
        text,
    },
};

/// Never blank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Element<'a> {
    /// Trimmed.
    Text(&'a str),
    Number(&'a Decimal),
    Bool(bool),
    Object,
}

/// Adds the elements of `value`: lists and multi-selects are opened, and blanks dropped.
pub fn collect<'a>(value: &'a Json, elements: &mut Vec<Element<'a>>) {
    match value {
        Json::Null => {}
        Json::Bool(flag) => elements.push(Element::Bool(*flag)),
        Json::Number(number) => elements.push(Element::Number(number)),
        Json::Text(text) => match choices(text.trim()) {
            Some(choices) => elements.extend(choices.filter_map(Element::of_text)),
            None => elements.extend(Element::of_text(text)),
        },
        Json::List(items) => items.iter().for_each(|item| collect(item, elements)),
        Json::Object(object) => elements.extend((!object.is_empty()).then_some(Element::Object)),
    }
}

/// The choices of a multi-select, which the CRM stores as `^a^,^b^`.
fn choices(text: &str) -> Option<impl Iterator<Item = &str>> {
    let choices = text.strip_prefix('^')?.strip_suffix('^')?.split("^,^");
    choices.clone().all(|choice| !choice.contains('^')).then_some(choices)
}

impl<'a> Element<'a> {
    fn of_text(text: &'a str) -> Option<Self> {
        (!text::is_blank(text)).then(|| Self::Text(text.trim()))
    }

    pub fn folded(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text::fold(text)),
            Self::Number(number) => Some(number.to_string()),
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Object => None,
        }
    }

    pub fn number(self, separator: Option<ThousandsSeparator>) -> Option<Decimal> {
        match (self, separator) {
            (Self::Number(number), _) => Some(number.clone()),
            (Self::Text(text), Some(separator)) => {
                grouped(text, separator).or_else(|| Decimal::parse_plain(text))
            }
            (Self::Text(text), None) if !is_typed_amount(text) => Decimal::parse_plain(text),
            _ => None,
        }
    }

    pub fn boolean(self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(flag),
            _ => read_boolean(&self.folded()?),
        }
    }

    pub fn moment(self) -> Option<Moment> {
        match self {
            Self::Text(text) => Moment::parse(text),
            Self::Number(seconds) => moment::from_unix_seconds(seconds).map(Moment::Instant),
            _ => None,
        }
    }
}

/// What folded text says, if it says yes or no.
pub fn read_boolean(folded: &str) -> Option<bool> {
    match folded {
        "true" | "yes" | "y" | "on" | "có" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "không" | "0" => Some(false),
        _ => None,
    }
}

/// Reads `12.000.000` or `1.250,5`, with the other mark before the fraction.
fn grouped(text: &str, separator: ThousandsSeparator) -> Option<Decimal> {
    let (separator, decimal_mark) = match separator {
        ThousandsSeparator::Dot => ('.', ','),
        ThousandsSeparator::Comma => (',', '.'),
    };
    let (whole, fraction) = text.split_once(decimal_mark).unwrap_or((text, "0"));
    let in_threes = whole.split_once(separator).is_none_or(|(leading, rest)| {
        is_leading_group(leading) && rest.split(separator).all(|group| group.len() == 3)
    });
    in_threes.then(|| Decimal::parse_plain(&[&whole.replace(separator, ""), ".", fraction].concat()))?
}

/// `500.000` is far more often half a million, typed by hand, than 500 to three decimals.
fn is_typed_amount(text: &str) -> bool {
    text.split_once('.').is_some_and(|(whole, fraction)| {
        fraction.len() == 3 && fraction.ends_with('0') && is_leading_group(whole)
    })
}

/// 1 to 999, with or without a sign.
fn is_leading_group(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    digits.len() <= 3 && is_digits(digits) && !digits.starts_with('0')
}
