//! Finding a column by name, as people type headers. Names match as a request's keys do.

use std::{collections::HashSet, fmt};

use domain::values::key::loosen;

use super::Error;

pub struct Columns {
    /// The names are as written, but trimmed.
    names: Vec<String>,
    loose: Vec<String>,
}

/// How alike two names must be for one to be suggested, where 1 is identical.
const MIN_SIMILARITY: f64 = 0.5;
/// Comparing names takes the product of their lengths.
const MAX_COMPARED_BYTES: usize = 200;

impl Columns {
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<String> = header.into_iter().map(|name| name.trim().to_owned()).collect();
        Self { loose: names.iter().map(|name| loosen(name)).collect(), names }
    }

    pub fn name(&self, position: usize) -> &str {
        &self.names[position]
    }

    /// Returns how many of the `loose` names it has.
    pub(super) fn count_among(&self, loose: &HashSet<String>) -> usize {
        self.loose.iter().filter(|name| loose.contains(*name)).collect::<HashSet<_>>().len()
    }

    /// Counts the columns up to the last that has a name.
    pub fn width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    /// An exact match wins over a loose one.
    pub fn position(&self, name: &str) -> Result<Option<usize>, Error> {
        let (names, wanted) = if self.names.iter().any(|it| it == name) {
            (&self.names, name.to_owned())
        } else {
            (&self.loose, loosen(name))
        };
        let mut positions = (0..names.len()).filter(|&position| names[position] == wanted);
        match (positions.next(), positions.next()) {
            (Some(a), Some(b)) => {
                Err(Error::AmbiguousColumn { name: name.to_owned(), first: a + 1, second: b + 1 })
            }
            (position, _) => Ok(position),
        }
    }

    /// Returns the position of a column that must exist. `role` says in the error what it is for.
    pub fn require(&self, role: &'static str, name: &str) -> Result<usize, Error> {
        self.position(name)?.ok_or_else(|| Error::NoColumn {
            role,
            name: name.to_owned(),
            advice: self.advice(name),
        })
    }

    pub(super) fn advice(&self, missing: &str) -> String {
        self.nearest(missing).map_or("The file has no header.".into(), |it| it.to_string())
    }

    pub fn nearest(&self, name: &str) -> Option<Nearest> {
        let wanted = loosen(name);
        let (similarity, name) = (self.loose.iter().zip(&self.names))
            .filter(|(loose, _)| !loose.is_empty() && loose.len().max(wanted.len()) <= MAX_COMPARED_BYTES)
            .map(|(loose, name)| (strsim::normalized_damerau_levenshtein(loose, &wanted), name))
            .rev()
            .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
        Some(Nearest { name: name.clone(), is_close: similarity >= MIN_SIMILARITY })
    }

    /// Returns true if `cells` say the same as the header. The header of a second, appended file may start with a BOM.
    pub fn are_repeated_by<'a>(&self, cells: impl IntoIterator<Item = &'a str>) -> bool {
        let is_named = |(name, cell): (&String, &str)| match (name.bytes().next(), cell.bytes().next()) {
            // This runs for every row, and the first byte rules out nearly all of them.
            (Some(expected), Some(first)) if first.is_ascii_digit() && first != expected => false,
            (Some(expected), Some(first))
                if expected.is_ascii()
                    && first.is_ascii_alphabetic()
                    && first.to_ascii_lowercase() != expected =>
            {
                false
            }
            _ => *name == loosen(cell.trim_matches(['\u{feff}', '"'])),
        };
        self.width() > 1 && self.loose.iter().zip(cells).all(is_named)
    }
}

/// The column whose name is most like one that does not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct Nearest {
    name: String,
    is_close: bool,
}

impl Nearest {
    pub fn if_close(self) -> Option<String> {
        self.is_close.then_some(self.name)
    }
}

impl fmt::Display for Nearest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_close {
            true => write!(f, "Did you mean \"{}\"?", self.name),
            false => write!(f, "No name is close; the nearest is \"{}\".", self.name),
        }
    }
}
