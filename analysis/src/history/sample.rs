//! A random sample of a stream, bounded in count and in bytes.

use std::collections::BTreeMap;

use crate::statistics::Random;

/// More leads of one outcome would cost time and memory, and hardly change 25 rules.
const MAX_ITEMS: usize = 50_000;

/// Every item draws a lot, and those with the lowest lots stay.
pub struct Sample<T> {
    by_lot: BTreeMap<u64, (T, usize)>,
    /// No item with this lot or a higher one is in the sample.
    limit: u64,
    bytes_left: isize,
    random: Random,
}

impl<T> Sample<T> {
    pub fn new(max_bytes: usize) -> Self {
        Self { by_lot: BTreeMap::new(), limit: u64::MAX, bytes_left: max_bytes as isize, random: Random(0) }
    }

    /// `make` returns the item and its size in bytes. It is called only if the item gets a place.
    pub fn offer(&mut self, make: impl FnOnce() -> (T, usize)) {
        let lot = self.random.bits();
        if lot >= self.limit {
            return;
        }
        let (item, bytes) = make();
        self.bytes_left -= bytes as isize;
        self.by_lot.insert(lot, (item, bytes));
        while (self.bytes_left < 0 || self.by_lot.len() > MAX_ITEMS)
            && self.by_lot.len() > 1
            && let Some((lot, (_, bytes))) = self.by_lot.pop_last()
        {
            self.limit = lot;
            self.bytes_left += bytes as isize;
        }
    }

    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.by_lot.into_values().map(|(item, _)| item)
    }
}
