//! One value of a field, and the ways to read it. `None` means unreadable: nothing is guessed at.

use smol_str::SmolStr;

use crate::values::{
    decimal::Decimal,
    json::Json,
    moment::{self, Moment},
    notation::Notation,
    text,
};

/// One value that is not blank. A list has an element for each of its items.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Element<'a> {
    /// In [plain](text::plain) characters, and trimmed.
    Text(SmolStr),
    Number(&'a Decimal),
    Bool(bool),
    Object,
}

/// Adds the elements of `value`. Lists and multi-selects are opened, and blanks are dropped.
pub fn collect<'a>(value: &'a Json, elements: &mut Vec<Element<'a>>) {
    match value {
        Json::Null => {}
        Json::Bool(flag) => elements.push(Element::Bool(*flag)),
        Json::Number(number) => elements.push(Element::Number(number)),
        Json::Text(text) => collect_text(text, elements),
        Json::List(items) => items.iter().for_each(|item| collect(item, elements)),
        Json::Object(object) => elements.extend((!object.is_empty()).then_some(Element::Object)),
    }
}

pub fn collect_text(text: &str, elements: &mut Vec<Element>) {
    let text = text::plain(text);
    match choices(text.trim()) {
        Some(choices) => elements.extend(choices.filter_map(Element::of_plain_text)),
        None => elements.extend(Element::of_plain_text(&text)),
    }
}

/// Returns the choices of a multi-select, which the CRM stores as `^a^,^b^`.
fn choices(text: &str) -> Option<impl Iterator<Item = &str>> {
    let choices = text.strip_prefix('^')?.strip_suffix('^')?.split("^,^");
    choices.clone().all(|choice| !choice.contains('^')).then_some(choices)
}

impl Element<'_> {
    pub fn of_plain_text(text: &str) -> Option<Self> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Self::Text(text.into()))
    }

    pub fn text(&self) -> Option<SmolStr> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string().into()),
            Self::Bool(flag) => Some(flag.to_string().into()),
            Self::Object => None,
        }
    }

    pub fn json_number(&self) -> Option<Decimal> {
        if let Self::Number(number) = self { Some(Decimal::clone(number)) } else { None }
    }

    pub fn number(&self, notation: &Notation) -> Option<Decimal> {
        if let Self::Text(text) = self { notation.number(text) } else { self.json_number() }
    }

    pub fn boolean(&self, notation: &Notation) -> Option<bool> {
        notation.boolean(&self.text()?)
    }

    pub fn moment(&self, notation: &Notation) -> Option<Moment> {
        match self {
            Self::Text(text) => notation.moment(text),
            Self::Number(seconds) => moment::from_unix_seconds(seconds).map(Moment::Instant),
            _ => None,
        }
    }

    /// Returns it as JSON, with long text cut short and an object left empty.
    pub fn excerpt(&self, max_chars: usize) -> Json {
        match self {
            Self::Text(text) => Json::Text(text::excerpt(text, max_chars).into()),
            Self::Number(number) => Json::Number(Decimal::clone(number)),
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Object => Json::Object(Default::default()),
        }
    }
}

/// Returns the yes or no that text says under every locale.
pub fn read_boolean(text: &str) -> Option<bool> {
    Notation::default().boolean(text)
}
