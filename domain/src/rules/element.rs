//! One value of a field, and the ways to read it.

use smol_str::SmolStr;

use crate::values::{
    decimal::Decimal,
    json::Json,
    moment::Moment,
    notation::{Notation, Unreadable, plain_number},
    text,
};

/// One value that is not blank. A list has an element for each of its items.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Element<'a> {
    /// The text is in [plain](text::plain) characters, and trimmed.
    Text(SmolStr),
    Number(&'a Decimal),
    Bool(bool),
    Object,
    /// A spreadsheet has left this in place of a value, such as `#REF!`.
    Error(SmolStr),
    /// Several keys match the field's path loosely, and their values differ.
    Ambiguous,
}

/// Adds the elements of `value`. Lists are opened, and what is empty is dropped.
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
    elements.extend(Element::of_plain_text(&text::plain(text)));
}

impl Element<'_> {
    pub fn of_plain_text(text: &str) -> Option<Self> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Self::Text(text.into()))
    }

    /// Returns an error if nobody can tell whether the lead has a value here.
    pub fn exists(&self) -> Result<(), Unreadable> {
        match self {
            Self::Error(_) => Err(Unreadable::SpreadsheetError),
            Self::Ambiguous => Err(Unreadable::AmbiguousKey),
            _ => Ok(()),
        }
    }

    pub fn text(&self) -> Result<SmolStr, Unreadable> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Number(number) => Ok(number.to_string().into()),
            Self::Bool(flag) => Ok(flag.to_string().into()),
            _ => self.exists().and(Err(Unreadable::Object)),
        }
    }

    /// Returns the number that it is beyond doubt, even where a rule asks for text.
    ///
    /// That holds for a JSON number and for a whole number such as `11` or `11.0`, but `007` and `1.10` may be codes.
    pub fn exact_number(&self) -> Result<Decimal, Unreadable> {
        match self {
            Self::Number(number) => Ok(Decimal::clone(number)),
            Self::Text(text) => whole_number(text).ok_or(Unreadable::NotANumber),
            _ => Err(Unreadable::NotANumber),
        }
    }

    pub fn number(&self, notation: &Notation) -> Result<Decimal, Unreadable> {
        match self {
            Self::Number(number) => Ok(Decimal::clone(number)),
            Self::Text(text) => notation.number(text),
            _ => notation.number(&self.text()?),
        }
    }

    pub fn boolean(&self, notation: &Notation) -> Result<bool, Unreadable> {
        if let Self::Bool(flag) = self { Ok(*flag) } else { notation.boolean(&self.text()?) }
    }

    pub fn moment(&self, notation: &Notation) -> Result<Moment, Unreadable> {
        match self {
            Self::Number(number) => notation.timestamp(number),
            Self::Text(text) => notation.moment(text),
            _ => notation.moment(&self.text()?),
        }
    }

    /// Returns it as JSON, with long text cut short and an object left empty.
    pub fn excerpt(&self, max_chars: usize) -> Json {
        match self {
            Self::Text(text) | Self::Error(text) => Json::Text(text::excerpt(text, max_chars).into()),
            Self::Number(number) => Json::Number(Decimal::clone(number)),
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Object => Json::Object(Default::default()),
            Self::Ambiguous => Json::Null,
        }
    }
}

/// Reads `11`, and also `11.0`, which is how pandas and Rails write it.
pub fn whole_number(text: &str) -> Option<Decimal> {
    let whole = text.split('.').next()?;
    plain_number(text).filter(|number| number.is_integer() && number.written_len() == whole.len())
}
