//! One rule: a condition, and the points it is worth.

use super::{Condition, Field};
use crate::values::{decimal::Decimal, ids::ItemId};

#[derive(Clone)]
pub struct Rule {
    pub id: ItemId,
    pub points: i32,
    pub description: Option<String>,
    pub condition: Condition,
    pub decay: Option<Decay>,
    /// A position in the config's groups.
    pub group: Option<usize>,
}

/// Halves a rule's points each time its field grows older by the half-life.
#[derive(Clone)]
pub struct Decay {
    pub field: Field,
    pub half_life_days: Decimal,
}

impl Rule {
    /// Returns the fields of its condition and its decay.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let compared = self.condition.comparisons().map(|comparison| &comparison.field);
        compared.chain(self.decay.iter().map(|decay| &decay.field))
    }
}
