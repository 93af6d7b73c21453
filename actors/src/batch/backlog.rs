//! Choosing the next batch from the items that wait.

use std::collections::{HashMap, VecDeque};

use entities::MAX_BATCH_ROWS;

/// The driver makes several copies of a statement's data, and each connection keeps a buffer as large as its largest.
const MAX_BATCH_BYTES: usize = 1 << 20;

/// The items that wait, oldest first.
pub struct Backlog<T>(VecDeque<(T, usize)>);

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Backlog<T> {
    pub fn push(&mut self, item: T, bytes: usize) {
        self.0.push_back((item, bytes));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the oldest items, up to the limits of a batch.
    pub fn take_oldest(&mut self) -> Vec<T> {
        let count = batch_length(self.0.iter().map(|&(_, bytes)| bytes));
        self.0.drain(..count).map(|(item, _)| item).collect()
    }

    /// Takes a batch in which each owner has about the same number of bytes, so that nobody waits behind another's
    /// flood. Each owner's items keep their order.
    pub fn take_fairly(&mut self, owner: impl Fn(&T) -> u64) -> Vec<T> {
        if batch_length(self.0.iter().map(|&(_, bytes)| bytes)) == self.0.len() {
            return self.take_oldest();
        }
        let mut totals = HashMap::<u64, usize>::new();
        let own_bytes_ahead = |(position, (item, bytes)): (usize, &(T, usize))| {
            let total = totals.entry(owner(item)).or_default();
            (std::mem::replace(total, *total + bytes), position)
        };
        let mut order: Vec<_> = self.0.iter().enumerate().map(own_bytes_ahead).collect();
        order.sort_unstable();
        order.truncate(batch_length(order.iter().map(|&(_, position)| self.0[position].1)));

        let mut is_chosen = vec![false; self.0.len()];
        order.into_iter().for_each(|(_, position)| is_chosen[position] = true);
        let mut batch = Vec::new();
        for ((item, bytes), is_chosen) in std::mem::take(&mut self.0).into_iter().zip(is_chosen) {
            if is_chosen { batch.push(item) } else { self.push(item, bytes) }
        }
        batch
    }
}

/// Returns how many items of these sizes make a batch. Its last item may take it past the limit of bytes.
fn batch_length(sizes: impl Iterator<Item = usize>) -> usize {
    let bytes_ahead = sizes.scan(0, |total, bytes| Some(std::mem::replace(total, *total + bytes)));
    bytes_ahead.take(MAX_BATCH_ROWS).take_while(|&bytes| bytes < MAX_BATCH_BYTES).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_ends_at_its_limit_of_rows_or_of_bytes() {
        let mut backlog = Backlog::default();
        [MAX_BATCH_BYTES / 2; 2]
            .into_iter()
            .chain([1; MAX_BATCH_ROWS + 1])
            .for_each(|bytes| backlog.push((), bytes));

        assert_eq!([(); 4].map(|()| backlog.take_oldest().len()), [2, MAX_BATCH_ROWS, 1, 0]);
    }

    #[test]
    fn a_newcomer_is_in_the_next_batch_and_a_flood_keeps_its_order() {
        let mut backlog = Backlog::default();
        (10..15).for_each(|item| backlog.push(item, MAX_BATCH_BYTES / 2));
        backlog.push(20, 100);

        let batches = [(); 3].map(|()| backlog.take_fairly(|item| item / 10));

        assert_eq!(batches, [vec![10, 11, 20], vec![12, 13], vec![14]]);
    }
}
