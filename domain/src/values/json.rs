//! JSON as requests need it: numbers stay exact, keys are sorted, and a repeated key is an error.

use std::{fmt, iter};

use serde::{
    Serialize, Serializer,
    de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor},
};
use smol_str::SmolStr;

use crate::values::decimal::Decimal;

/// It has no `Debug`, because it holds customers' text. Most text is short, and `SmolStr` keeps that off the heap.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Json {
    Null,
    Bool(bool),
    Number(Decimal),
    Text(SmolStr),
    List(Vec<Json>),
    Object(Object),
}

/// Members in the byte order of their keys.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Object(Vec<(SmolStr, Json)>);

#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct InvalidJson {
    /// It gives a line and a column, and quotes nothing.
    pub error: serde_json::Error,
    /// The keys and indices that lead to the value in which parsing stopped.
    pub path: Vec<String>,
}

impl Json {
    pub fn parse(text: &str) -> Result<Self, InvalidJson> {
        let (mut deserializer, mut path) = (serde_json::Deserializer::from_str(text), Vec::new());
        let json = Builder { numbers: &mut number_spellings(text), error_path: &mut path }
            .deserialize(&mut deserializer);
        json.and_then(|json| deserializer.end().map(|()| json)).map_err(|error| InvalidJson { error, path })
    }

    /// Returns how many levels it has of lists and objects, this one included.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Object(object) => 1 + object.iter().map(|(_, value)| value.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Returns its size in bytes as compact UTF-8 JSON.
    pub fn compact_len(&self) -> usize {
        match self {
            Self::Null | Self::Bool(true) => 4,
            Self::Bool(false) => 5,
            Self::Number(number) => number.written_len(),
            Self::Text(text) => quoted_len(text),
            Self::List(items) => bracketed_len(items.iter().map(Self::compact_len)),
            Self::Object(object) => {
                bracketed_len(object.iter().map(|(key, value)| quoted_len(key) + 1 + value.compact_len()))
            }
        }
    }
}

fn quoted_len(text: &str) -> usize {
    let is_escaped = |byte| byte < 0x20 || byte == b'"' || byte == b'\\';
    // `fold` is faster than `any` here, because the compiler can vectorise a loop with no early exit.
    if !text.bytes().fold(false, |any, byte| any | is_escaped(byte)) {
        return 2 + text.len();
    }
    let added_by_escape =
        |byte| if matches!(byte, b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c) { 1 } else { 5 };
    2 + text.len() + text.bytes().filter(|&byte| is_escaped(byte)).map(added_by_escape).sum::<usize>()
}

fn bracketed_len(items: impl Iterator<Item = usize>) -> usize {
    1 + items.map(|len| len + 1).sum::<usize>().max(1)
}

impl Object {
    /// Returns `None` if a key occurs twice.
    pub fn new(mut members: Vec<(SmolStr, Json)>) -> Option<Self> {
        members.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        members.is_sorted_by(|(a, _), (b, _)| a != b).then_some(Self(members))
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Json> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Returns the numbers of a JSON text as they are spelled, because serde_json hands a visitor only the nearest float.
fn number_spellings(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    iter::from_fn(move || {
        loop {
            rest = &rest[rest.bytes().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?..];
            match rest.strip_prefix('"') {
                Some(string) => rest = after_closing_quote(string)?,
                None => break,
            }
        }
        let in_number = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let number;
        (number, rest) = rest.split_at(rest.bytes().take_while(in_number).count());
        Some(number)
    })
}

fn after_closing_quote(mut string: &str) -> Option<&str> {
    loop {
        let at = memchr::memchr2(b'"', b'\\', string.as_bytes())?;
        match string[at..].strip_prefix('"') {
            Some(after) => return Some(after),
            None => string = string.get(at + 2..)?,
        }
    }
}

struct Builder<'a, Numbers> {
    numbers: &'a mut Numbers,
    /// The path to an error. It is filled as the error passes up through each list and object.
    error_path: &'a mut Vec<String>,
}

impl<'de, Numbers: Iterator<Item = &'de str>> Builder<'_, Numbers> {
    fn nested(&mut self) -> Builder<'_, Numbers> {
        Builder { numbers: self.numbers, error_path: self.error_path }
    }

    fn next_number<E: de::Error>(self) -> Result<Json, E> {
        let number = self.numbers.next().and_then(Decimal::parse_json);
        number.map(Json::Number).ok_or_else(|| E::custom("number out of range"))
    }
}

impl<'de, Numbers: Iterator<Item = &'de str>> DeserializeSeed<'de> for Builder<'_, Numbers> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, Numbers: Iterator<Item = &'de str>> Visitor<'de> for Builder<'_, Numbers> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Bool(value))
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<Json, E> {
        self.next_number()
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<Json, E> {
        self.next_number()
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Json, E> {
        self.next_number()
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Json, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list
            .next_element_seed(self.nested())
            .inspect_err(|_| self.error_path.insert(0, items.len().to_string()))?
        {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Json, A::Error> {
        let mut members = Vec::new();
        while let Some(key) = object.next_key::<SmolStr>()? {
            let value = object
                .next_value_seed(self.nested())
                .inspect_err(|_| self.error_path.insert(0, key.to_string()))?;
            members.push((key, value));
        }
        let repeated = || de::Error::custom("a key occurs twice in the object that ends");
        Object::new(members).map(Json::Object).ok_or_else(repeated)
    }
}
