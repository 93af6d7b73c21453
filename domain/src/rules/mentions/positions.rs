//! Sets of word positions, as bits.
//!
//! Matching a phrase intersects the positions of its words 64 at a time, so thousands of phrases stay quick even in
//! text that repeats their words thousands of times.

use smallvec::SmallVec;

const BLOCK: usize = u64::BITS as usize;

/// A set of positions that stores only its non-empty blocks, each with its number.
#[derive(Default)]
pub(super) struct Positions(SmallVec<[(usize, u64); 1]>);

impl Positions {
    /// Positions must be added in ascending order.
    pub fn push(&mut self, position: usize) {
        let (block, bit) = (position / BLOCK, 1 << (position % BLOCK));
        match self.0.last_mut() {
            Some((last, bits)) if *last == block => *bits |= bit,
            _ => self.0.push((block, bit)),
        }
    }
}

/// A set of positions that stores every block, so that any can be looked up at once.
#[derive(Default)]
pub(super) struct PositionMask(SmallVec<[u64; 2]>);

impl PositionMask {
    pub fn insert(&mut self, position: usize) {
        self.0.resize(self.0.len().max(position / BLOCK + 1), 0);
        self.0[position / BLOCK] |= 1 << (position % BLOCK);
    }

    /// Returns the positions in this mask that are also in one of `sets`.
    pub fn intersection(&self, sets: &[Option<&Positions>]) -> Self {
        let mut both = SmallVec::from_elem(0, self.0.len());
        for &(block, bits) in sets.iter().flatten().flat_map(|set| &set.0) {
            if let Some(mask) = self.0.get(block) {
                both[block] |= bits & mask;
            }
        }
        Self(both)
    }

    /// Moves each position to the one after it.
    pub fn advance(&mut self) {
        let mut carry = 0;
        for bits in &mut self.0 {
            (*bits, carry) = (*bits << 1 | carry, *bits >> (BLOCK - 1));
        }
        self.0.extend((carry != 0).then_some(carry));
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&bits| bits == 0)
    }

    /// Returns the bits of one block as they would be if every position were `distance` further on.
    pub fn block(&self, block: usize, distance: usize) -> u64 {
        let bits = |back: usize| block.checked_sub(back).and_then(|it| self.0.get(it)).copied().unwrap_or(0);
        let pair = u128::from(bits(distance / BLOCK)) << BLOCK | u128::from(bits(distance / BLOCK + 1));
        (pair << (distance % BLOCK) >> BLOCK) as u64
    }

    /// Returns the last position whose bit is also set in what `filter` returns for its block.
    pub fn last_where(&self, filter: impl Fn(usize) -> u64) -> Option<usize> {
        let mut blocks = self.0.iter().enumerate().rev().filter(|(_, bits)| **bits != 0);
        blocks
            .find_map(|(block, bits)| Some(block * BLOCK + (bits & filter(block)).checked_ilog2()? as usize))
    }
}
