//! Finding every field of a rule set in one walk over the profile.
//!
//! Following each path by itself would cost the number of paths times the length of every list on the way.
//! The paths are sorted instead, so those that go through a key are one range, which each key narrows.
//!
//! The paths that lead nowhere as they are spelled get a second walk, in which paths and keys are [loosened](loosen).

use std::{collections::BTreeMap, ops::Range};

use super::{Field, field::PROFILE_PREFIX};
use crate::values::{
    json::{Json, Object},
    key::loosen,
};

/// A path in its loose form, which several fields may share.
#[derive(Clone)]
pub struct LoosePath {
    dotted: String,
    /// The positions of those fields.
    pub fields: Vec<usize>,
}

impl LoosePath {
    /// Returns the loose paths of `fields`, sorted.
    pub fn of_all(fields: &[Field]) -> Vec<Self> {
        let mut by_path = BTreeMap::<String, Vec<usize>>::new();
        for (position, field) in fields.iter().enumerate() {
            if let Some(path) = field.profile_path() {
                by_path.entry(loosen(path) + ".").or_default().push(position);
            }
        }
        by_path.into_iter().map(|(dotted, fields)| Self { dotted, fields }).collect()
    }
}

/// Calls `found` with each value that a field's path leads to, and that field's position. `fields` must be sorted.
pub fn find_exactly<'a>(profile: &'a Object, fields: &[Field], found: impl FnMut(usize, &'a Json)) {
    let in_profile = fields.partition_point(|field| field.activity().is_some())..fields.len();
    Walk::new(fields, found).object(profile, in_profile, PROFILE_PREFIX.len());
}

/// Does the same for sorted loose paths. Returns for each whether it met keys between which it could not choose.
pub fn find_loosely<'a>(
    profile: &'a Object,
    paths: &[&LoosePath],
    found: impl FnMut(usize, &'a Json),
) -> Vec<bool> {
    let mut walk = Walk { is_ambiguous: vec![false; paths.len()], ..Walk::new(paths, found) };
    walk.object(profile, 0..paths.len(), 0);
    walk.is_ambiguous
}

trait Path {
    const IS_LOOSE: bool;

    /// Returns the path with a final dot.
    fn bytes(&self) -> &[u8];
}

impl Path for Field {
    const IS_LOOSE: bool = false;

    fn bytes(&self) -> &[u8] {
        self.dotted()
    }
}

impl Path for &LoosePath {
    const IS_LOOSE: bool = true;

    fn bytes(&self) -> &[u8] {
        self.dotted.as_bytes()
    }
}

struct Walk<'p, P, Found> {
    paths: &'p [P],
    /// The number of longer keys that match each path too. A path that `"a.b"` has claimed is not followed through
    /// `"a"`.
    claims: Vec<u16>,
    is_ambiguous: Vec<bool>,
    found: Found,
}

impl<'a, 'p, P: Path, Found: FnMut(usize, &'a Json)> Walk<'p, P, Found> {
    fn new(paths: &'p [P], found: Found) -> Self {
        Self { paths, claims: vec![0; paths.len()], is_ambiguous: Vec::new(), found }
    }

    /// The first `matched` bytes of each of `paths` have led to `value`.
    fn value(&mut self, value: &'a Json, paths: Range<usize>, matched: usize) {
        match value {
            Json::List(items) => items.iter().for_each(|item| self.value(item, paths.clone(), matched)),
            Json::Object(object) => self.object(object, paths, matched),
            _ => {}
        }
    }

    fn object(&mut self, object: &'a Object, paths: Range<usize>, matched: usize) {
        if !P::IS_LOOSE {
            return self.members(object.iter().map(|(key, value)| (key, Some(value))), paths, matched);
        }
        let candidates = object.iter().filter(|(key, _)| self.may_match_loosely(key, paths.clone(), matched));
        let mut members: Vec<_> = candidates.map(|(key, value)| (loosen(key), value)).collect();
        members.sort_by(|(a, _), (b, _)| a.cmp(b));
        let spellings = members.chunk_by(|(a, _), (b, _)| a == b);
        self.members(spellings.map(|same| (same[0].0.as_str(), agreed_value(same))), paths, matched);
    }

    /// `members` are sorted by key. One has no value if its key is ambiguous.
    fn members<'k>(
        &mut self,
        members: impl DoubleEndedIterator<Item = (&'k str, Option<&'a Json>)>,
        paths: Range<usize>,
        matched: usize,
    ) {
        let mut claimed = Vec::new();
        // In reverse, `a.b` comes before `a`, and the longest key wins.
        for (key, value) in members.rev() {
            let through = self.through(key.as_bytes(), paths.clone(), matched);
            if through.is_empty() {
                continue;
            }
            let Some(value) = value else {
                self.is_ambiguous[through].fill(true);
                continue;
            };
            let matched = matched + key.len() + 1;
            if self.paths[through.start].bytes().len() == matched && self.claims[through.start] == 0 {
                (self.found)(through.start, value);
            }
            self.value(value, through.clone(), matched);
            if key.contains('.') {
                self.claims[through.clone()].iter_mut().for_each(|claims| *claims += 1);
                claimed.push(through);
            }
        }
        for paths in claimed {
            self.claims[paths].iter_mut().for_each(|claims| *claims -= 1);
        }
    }

    /// Returns those of `paths` that continue with `key` and a dot.
    fn through(&self, key: &[u8], paths: Range<usize>, matched: usize) -> Range<usize> {
        let order = |path: &P| {
            let rest = &path.bytes()[matched..];
            let (head, tail) = rest.split_at(key.len().min(rest.len()));
            (head, tail.first()).cmp(&(key, Some(&b'.')))
        };
        let start = paths.start + self.paths[paths.clone()].partition_point(|path| order(path).is_lt());
        start..start + self.paths[start..paths.end].partition_point(|path| order(path).is_eq())
    }

    /// Most leads lack some field, and the first letter rules out most keys before they are loosened.
    fn may_match_loosely(&self, key: &str, paths: Range<usize>, matched: usize) -> bool {
        let [first @ (b'a'..=b'z' | b'A'..=b'Z'), b'a'..=b'z' | b'A'..=b'Z', ..] = *key.as_bytes() else {
            return true;
        };
        let next_byte = |path: &P| path.bytes().get(matched).copied();
        self.paths[paths].binary_search_by_key(&Some(first.to_ascii_lowercase()), next_byte).is_ok()
    }
}

/// Returns the value of keys that are spelled alike, unless those that are not null differ.
fn agreed_value<'a>(members: &[(String, &'a Json)]) -> Option<&'a Json> {
    let mut values = members.iter().map(|&(_, value)| value).filter(|value| **value != Json::Null);
    let first = values.next().unwrap_or(&Json::Null);
    values.all(|other| other == first).then_some(first)
}
