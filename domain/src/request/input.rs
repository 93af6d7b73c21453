//! Reading a body so that every fault is reported with its place.
//!
//! A reader returns `None` only after it has reported a fault. Readers look at all their fields before
//! they give up, so that one answer lists all there is to mend.

use std::{cell::RefCell, collections::HashSet, fmt::Display, ops::RangeInclusive, str::FromStr};

use super::{Fault, MAX_BODY_BYTES, MAX_ERRORS, MAX_ID_CHARS, body};
use crate::{
    request::FieldError,
    values::{
        decimal::Decimal,
        ids::{InvalidId, ItemId},
        json::Json,
        notation::plain_number,
    },
};

/// Parses `body` and hands its root to `read`.
pub fn read_body<T>(body: &[u8], read: impl FnOnce(&Input) -> Option<T>) -> Result<T, Vec<FieldError>> {
    read_json(&body::parse(body).map_err(|fault| vec![fault])?, read)
}

pub fn read_json<T>(json: &Json, read: impl FnOnce(&Input) -> Option<T>) -> Result<T, Vec<FieldError>> {
    let (errors, body_len) = (RefCell::default(), json.compact_len());
    let root = Input { json, body_len, parent: None, errors: &errors };
    // The stored form writes a number such as `1e300` in full, and must still fit in a body.
    root.at_most(MAX_BODY_BYTES, body_len, "bytes with every number written in full");
    let value = read(&root);
    let errors = errors.into_inner();
    value.filter(|_| errors.is_empty()).ok_or(errors)
}

/// Returns a JSON number, or the number in plain decimal text, which is how Rails writes a `BigDecimal`.
pub fn as_number(json: &Json) -> Option<Decimal> {
    match json {
        Json::Number(number) => Some(number.clone()),
        Json::Text(text) => plain_number(text.trim()),
        _ => None,
    }
}

/// A value in the body, and the path to it. An absent field reads as null.
pub struct Input<'a> {
    pub json: &'a Json,
    /// The size of the whole body as compact JSON.
    pub body_len: usize,
    parent: Option<(&'a Input<'a>, PathSegment<'a>)>,
    errors: &'a RefCell<Vec<FieldError>>,
}

#[derive(Clone, Copy)]
enum PathSegment<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Input<'a> {
    fn child<'b>(&'b self, step: PathSegment<'b>, json: &'b Json) -> Input<'b> {
        Input { json, body_len: self.body_len, parent: Some((self, step)), errors: self.errors }
    }

    fn pointer(&self) -> String {
        match self.parent {
            None => String::new(),
            Some((parent, PathSegment::Index(index))) => format!("{}/{index}", parent.pointer()),
            Some((parent, PathSegment::Key(key))) => parent.pointer() + &body::pointer_segment(key),
        }
    }

    /// Whatever a field should have held, its fault is `missing` if it is absent.
    pub fn report(&self, code: Fault, detail: impl Display) {
        let code = if self.is_absent() && code != Fault::UnknownField { Fault::Missing } else { code };
        let mut errors = self.errors.borrow_mut();
        if errors.len() < MAX_ERRORS {
            errors.push(FieldError { pointer: self.pointer(), code, detail: detail.to_string() });
        }
    }

    pub fn refuse<T>(&self, code: Fault, detail: impl Display) -> Option<T> {
        self.report(code, detail);
        None
    }

    /// Passes `value` on, and reports `detail` if there is none.
    pub fn require<T>(&self, value: Option<T>, code: Fault, detail: impl Display) -> Option<T> {
        value.or_else(|| self.refuse(code, detail))
    }

    pub fn at_most(&self, limit: usize, count: usize, what: &str) {
        if count > limit {
            self.report(Fault::LimitExceeded, format_args!("expected at most {limit} {what}, found {count}"));
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.json, Json::Null)
    }

    /// Returns `Some(None)` if the field is absent, and `None` if it has a fault.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Option<T>) -> Option<Option<T>> {
        if self.is_absent() { Some(None) } else { read(self).map(Some) }
    }

    /// Requires an object, and reports each field that is not `known`.
    pub fn object(&self, known: &[&str]) -> Option<()> {
        let Json::Object(object) = self.json else {
            return self.refuse(
                Fault::ExpectedObject,
                format_args!("expected an object with the fields {}", known.join(", ")),
            );
        };
        for (key, value) in object.iter().filter(|(key, _)| !known.contains(key)).take(MAX_ERRORS) {
            let detail = format!("unknown field; expected one of {}", known.join(", "));
            if key.len() <= MAX_ID_CHARS {
                self.child(PathSegment::Key(key), value).report(Fault::UnknownField, detail);
            } else {
                self.report(Fault::UnknownField, detail);
            }
        }
        Some(())
    }

    pub fn field<'b>(&'b self, key: &'b str) -> Input<'b> {
        let value = if let Json::Object(object) = self.json { object.get(key) } else { None };
        self.child(PathSegment::Key(key), value.unwrap_or(&Json::Null))
    }

    /// Returns the length of a list, and 0 for anything else.
    pub fn count(&self) -> usize {
        if let Json::List(items) = self.json { items.len() } else { 0 }
    }

    pub fn list<T>(&self, mut read: impl FnMut(&Input) -> Option<T>) -> Option<Vec<T>> {
        let Json::List(items) = self.json else { return self.refuse(Fault::ExpectedList, "expected a list") };
        let mut values = Vec::with_capacity(items.len().min(64));
        for (index, item) in items.iter().enumerate() {
            if self.errors.borrow().len() == MAX_ERRORS {
                return None;
            }
            values.extend(read(&self.child(PathSegment::Index(index), item)));
        }
        (values.len() == items.len()).then_some(values)
    }

    /// Does not look at the items of a list that is too long.
    pub fn list_of_at_most<T>(
        &self,
        limit: usize,
        what: &str,
        read: impl FnMut(&Input) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.at_most(limit, self.count(), what);
        if self.count() > limit { None } else { self.list(read) }
    }

    pub fn as_text(&self) -> Option<&'a str> {
        if let Json::Text(text) = self.json { Some(text) } else { None }
    }

    pub fn text(&self) -> Option<&'a str> {
        self.require(self.as_text(), Fault::ExpectedText, "expected text")
    }

    /// Returns false if the field is absent.
    pub fn flag(&self) -> Option<bool> {
        match self.json {
            Json::Null => Some(false),
            Json::Bool(flag) => Some(*flag),
            _ => self.refuse(Fault::ExpectedBoolean, "expected true or false"),
        }
    }

    pub fn integer(&self, range: RangeInclusive<i32>) -> Option<i32> {
        let integer = as_number(self.json).and_then(|number| number.to_integer());
        self.require(
            integer.and_then(|integer| integer.try_into().ok()).filter(|integer| range.contains(integer)),
            Fault::InvalidNumber,
            format_args!("expected an integer from {} to {}", range.start(), range.end()),
        )
    }

    pub fn text_id<Id: FromStr<Err = InvalidId>>(&self) -> Option<Id> {
        self.checked_id(self.text()?)
    }

    /// Reads an id that may come as an integer, as Rails sends it.
    pub fn id<Id: FromStr<Err = InvalidId>>(&self) -> Option<Id> {
        match self.json {
            Json::Text(text) => self.checked_id(text),
            Json::Number(number) if number.is_integer() => self.checked_id(&number.to_string()),
            _ => self.refuse(Fault::InvalidId, "expected text or an integer"),
        }
    }

    pub fn unique_id(&self, seen: &mut HashSet<ItemId>, among: &str) -> Option<ItemId> {
        let id: ItemId = self.id()?;
        let is_new = seen.insert(id.clone());
        self.require(
            is_new.then_some(id),
            Fault::DuplicateId,
            format_args!("expected an id that is unique among {among}"),
        )
    }

    fn checked_id<Id: FromStr<Err = InvalidId>>(&self, text: &str) -> Option<Id> {
        text.parse().map_err(|invalid| self.report(Fault::InvalidId, invalid)).ok()
    }
}
