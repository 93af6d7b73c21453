//! Whose turn it is among an app's accounts. Provider's slots and Outbox's deliveries both go by this rule.
//!
//! Normal work goes before bulk work, except that bulk work gets one turn in eight, so that it is never starved. Of one
//! kind, the account with the fewest in flight goes first, and equals take turns.

use domain::run::Priority;

const BULK_EVERY: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Rotation {
    normal_in_a_row: usize,
}

/// A queue's claim to the next turn. The lowest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    yields: bool,
    in_flight: usize,
    last_turn: u64,
}

impl Rotation {
    pub fn is_bulks_turn(self) -> bool {
        self.normal_in_a_row + 1 >= BULK_EVERY
    }

    /// `last_turn` is when the queue was last served, by any clock that counts up.
    pub fn rank(self, priority: Priority, in_flight: usize, last_turn: u64) -> Rank {
        Rank { yields: (priority == Priority::Bulk) != self.is_bulks_turn(), in_flight, last_turn }
    }

    pub fn count_turn(&mut self, priority: Priority) {
        self.normal_in_a_row = if priority == Priority::Bulk { 0 } else { self.normal_in_a_row + 1 };
    }
}

#[cfg(test)]
mod tests {
    use domain::run::Priority::{Bulk, Normal};

    use super::*;

    #[test]
    fn bulk_gets_every_eighth_turn_and_of_one_kind_the_fewest_in_flight_and_then_the_longest_wait_win() {
        let (mut rotation, mut turns) = (Rotation::default(), Vec::new());
        let queues = [(Bulk, 0, 0), (Normal, 3, 1), (Normal, 2, 9), (Normal, 2, 5)];
        for _ in 0..16 {
            let next = queues.into_iter().min_by_key(|it| rotation.rank(it.0, it.1, it.2)).unwrap();
            rotation.count_turn(next.0);
            turns.push(next);
        }
        assert_eq!(turns, [&[(Normal, 2, 5); 7][..], &[(Bulk, 0, 0)]].concat().repeat(2));
    }
}
