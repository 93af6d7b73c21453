//! The rule sets that this process has stored, so that it need not send them with each of their runs.
//!
//! It is only a guess, since a rule set is deleted with its last run. The foreign key of `runs` catches a wrong one.

use std::collections::HashSet;

use parking_lot::Mutex;
use uuid::Uuid;

const MAX_IDS: usize = 10_000;

#[derive(Default)]
pub(crate) struct KnownRuleSets(Mutex<HashSet<Uuid>>);

impl KnownRuleSets {
    pub fn contains(&self, id: Uuid) -> bool {
        self.0.lock().contains(&id)
    }

    pub fn add(&self, ids: impl Iterator<Item = Uuid>) {
        let mut known = self.0.lock();
        if known.len() >= MAX_IDS {
            known.clear();
        }
        known.extend(ids);
    }
}
