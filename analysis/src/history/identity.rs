//! Telling which rows are one lead. An export that joins in a lead's calls or courses repeats the lead for each.
//!
//! Counted several times, a lead would be learned by heart in one fold and recognised in the next.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    mem,
};

use super::Outcome;
use crate::words::{bare_words, has_phrase};

/// The names of a lead's own id, the likeliest first.
const ID_NAMES: &str = "ems lead id, lead id, subject ref, ma lead, id, record id, uuid, ma khach hang, ma kh, \
    customer id, contact id, prospect id, lead no, lead number";
const CONTACT_NAMES: &str = "email, e mail, phone, mobile, sdt, dien thoai";
/// Rows of one lead differ at most this often, as a share of how often any two rows do.
const MAX_DISAGREEMENT: f64 = 0.1;
/// Leads are remembered in two generations of this size, which bounds the memory.
const REMEMBERED_LEADS: usize = 900_000;

/// The first rows of a table, which show how its leads are told apart.
pub struct Head<'a> {
    pub names: Vec<&'a str>,
    pub rows: Vec<Vec<&'a str>>,
    pub outcome_column: usize,
    pub outcomes: Vec<Outcome>,
}

impl Head<'_> {
    /// Returns the columns in which rows of one lead are the same. There are none if every row is a lead of its own.
    pub fn key_columns(&self) -> Vec<usize> {
        let words: Vec<String> = self.names.iter().map(|name| bare_words(name)).collect();
        let id = ID_NAMES.split(',').find_map(|name| words.iter().position(|it| it == name.trim()));
        if let Some(id) = id.filter(|&id| self.repeats(&[id]).is_empty() || self.names_leads(id)) {
            return vec![id];
        }
        let mut contacts = (0..words.len()).filter(|&it| has_phrase(&words[it], CONTACT_NAMES));
        if let Some(contact) = contacts.find(|&it| self.collision_rate(it) < 0.02 && self.names_leads(it)) {
            return vec![contact];
        }
        // A row number differs even between copies.
        let is_shared =
            |&column: &usize| column != self.outcome_column && !self.repeats(&[column]).is_empty();
        let shared: Vec<usize> = (0..words.len()).filter(is_shared).collect();
        if self.has_copies(&shared) { shared } else { Vec::new() }
    }

    /// Returns true if rows that share a value here are alike in some other column too, as row numbers that start
    /// again in each part of a file are not.
    fn names_leads(&self, key: usize) -> bool {
        let repeats = self.repeats(&[key]);
        let agrees = |other: usize| other != key && self.agree(&repeats, other);
        self.collision_rate(key) < 0.5 && !repeats.is_empty() && (0..self.names.len()).any(agrees)
    }

    /// Returns true if far more rows are the same than chance would give, and they end alike, won or lost.
    fn has_copies(&self, columns: &[usize]) -> bool {
        let repeats = self.repeats(columns);
        let chance: f64 = columns.iter().map(|&column| self.collision_rate(column)).product();
        let by_chance = chance * (self.rows.len() as f64).powi(2) / 2.0;
        let repeated_share = |outcome: Outcome| {
            let repeated = repeats.iter().filter(|&&(row, _)| self.outcomes[row] == outcome).count();
            repeated as f64 / self.outcomes.iter().filter(|&&it| it == outcome).count().max(1) as f64
        };
        let [converted, lost] = [Outcome::Converted, Outcome::Lost].map(repeated_share);
        repeats.len() as f64 > 5.0 * (1.0 + by_chance)
            && 3.0 * converted.min(lost) > converted.max(lost)
            && self.agree(&repeats, self.outcome_column)
    }

    fn agree(&self, pairs: &[(usize, usize)], column: usize) -> bool {
        let differing = pairs.iter().filter(|&&(a, b)| self.rows[a][column] != self.rows[b][column]).count();
        (differing as f64) < MAX_DISAGREEMENT * pairs.len() as f64 * (1.0 - self.collision_rate(column))
    }

    /// Pairs each row that repeats an earlier one in `columns` with the first such row.
    fn repeats(&self, columns: &[usize]) -> Vec<(usize, usize)> {
        let mut firsts = HashMap::new();
        let pair = |(row, cells): (usize, &Vec<&str>)| {
            let first = *firsts.entry(key(columns.iter().map(|&column| cells[column]))?).or_insert(row);
            (first != row).then_some((first, row))
        };
        self.rows.iter().enumerate().filter_map(pair).collect()
    }

    /// The chance that two rows drawn at random have the same value.
    fn collision_rate(&self, column: usize) -> f64 {
        let mut counts = HashMap::<&str, u64>::new();
        self.rows.iter().for_each(|row| *counts.entry(row[column]).or_default() += 1);
        counts.values().map(|count| count * count).sum::<u64>() as f64 / (self.rows.len() as f64).powi(2)
    }
}

/// Returns `None` if all the cells are empty. The hash is long enough that two leads of a file do not share it.
pub fn key<'a>(cells: impl Iterator<Item = &'a str>) -> Option<u64> {
    let (mut hasher, mut is_empty) = (DefaultHasher::new(), true);
    for cell in cells.map(str::trim) {
        is_empty &= cell.is_empty();
        cell.hash(&mut hasher);
    }
    (!is_empty).then(|| hasher.finish())
}

/// Chooses the one row that stands for each lead: its first with the outcome that outranks the others.
#[derive(Default)]
pub struct Repeats {
    /// The line and the outcome of each lead's chosen row, for recent leads and for the generation before.
    chosen: [HashMap<u64, (u32, Outcome)>; 2],
    /// There is a bit for each line, which is set where its row is not chosen.
    passed_over: Vec<u64>,
    pub count: u64,
}

pub enum Sighting {
    First,
    Repeat,
    /// The row takes the place of an earlier one, which had this outcome.
    Outranks(Outcome),
}

impl Repeats {
    pub fn see(&mut self, key: u64, line: u64, outcome: Outcome) -> Sighting {
        let own = (line as u32, outcome);
        let Some(chosen) = self.chosen.iter_mut().find_map(|generation| generation.get_mut(&key)) else {
            if self.chosen[0].len() == REMEMBERED_LEADS {
                self.chosen[1] = mem::take(&mut self.chosen[0]);
            }
            self.chosen[0].insert(key, own);
            return Sighting::First;
        };
        let (sighting, (line, _)) = if outcome < chosen.1 {
            (Sighting::Outranks(chosen.1), mem::replace(chosen, own))
        } else {
            (Sighting::Repeat, own)
        };
        let word = line as usize / 64;
        self.passed_over.resize(self.passed_over.len().max(word + 1), 0);
        self.passed_over[word] |= 1 << (line % 64);
        self.count += 1;
        sighting
    }

    /// Frees the memory that only [`see`](Self::see) needs.
    pub fn finish(&mut self) {
        self.chosen = Default::default();
    }

    pub fn is_passed_over(&self, line: u64) -> bool {
        self.passed_over.get(line as usize / 64).is_some_and(|word| word >> (line % 64) & 1 == 1)
    }
}
