//! Finding every field of a rule set in one walk over the profile.
//!
//! Following each path by itself would cost the number of paths times the length of every list on the way.
//! The paths are sorted instead, so those that go through a key are one range, which each key narrows.

use std::ops::Range;

use super::{Field, field::PROFILE_PREFIX};
use crate::values::json::{Json, Object};

/// Calls `found` with each value that a field's path leads to, and that field's position. `fields` must be sorted.
pub fn find_all<'a>(profile: &'a Object, fields: &[Field], found: impl FnMut(usize, &'a Json)) {
    let in_profile = fields.partition_point(|field| field.activity().is_some())..fields.len();
    let mut walk = Walk { fields, claims: vec![0; fields.len()], found };
    walk.object(profile, in_profile, PROFILE_PREFIX.len());
}

struct Walk<'f, Found> {
    fields: &'f [Field],
    /// For each path, how many longer keys match it too. A path that `"a.b"` has claimed is not followed through `"a"`.
    claims: Vec<u16>,
    found: Found,
}

impl<'a, Found: FnMut(usize, &'a Json)> Walk<'_, Found> {
    /// The first `matched` bytes of each of `paths` have led to `value`.
    fn value(&mut self, value: &'a Json, paths: Range<usize>, matched: usize) {
        match value {
            Json::List(items) => items.iter().for_each(|item| self.value(item, paths.clone(), matched)),
            Json::Object(object) => self.object(object, paths, matched),
            _ => {}
        }
    }

    fn object(&mut self, object: &'a Object, paths: Range<usize>, matched: usize) {
        let mut claimed = Vec::new();
        // In reverse, `a.b` comes before `a`, and the longest key wins.
        for (key, value) in object.iter().rev() {
            let through = self.through(key.as_bytes(), paths.clone(), matched);
            if through.is_empty() {
                continue;
            }
            let matched = matched + key.len() + 1;
            if self.fields[through.start].dotted().len() == matched && self.claims[through.start] == 0 {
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
        let order = |field: &Field| {
            let rest = &field.dotted()[matched..];
            let (head, tail) = rest.split_at(key.len().min(rest.len()));
            (head, tail.first()).cmp(&(key, Some(&b'.')))
        };
        let start = paths.start + self.fields[paths.clone()].partition_point(|field| order(field).is_lt());
        start..start + self.fields[start..paths.end].partition_point(|field| order(field).is_eq())
    }
}
