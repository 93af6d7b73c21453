//! One rule: a condition, and the points it is worth.

use super::{Condition, Field};
use crate::values::{decimal::Decimal, ids::ItemId, moment::Age};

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
    /// Returns the points that a match is worth once its decay's field is `age` old.
    pub(super) fn points_at(&self, age: Age) -> i32 {
        let half_lives = self.half_life().map_or(0.0, |half_life| age.ratio(half_life));
        (f64::from(self.points) / half_lives.exp2()).round_ties_even() as i32
    }

    /// Returns the age from which decay leaves less than `points`, or `None` if it never does.
    pub(super) fn age_below(&self, points: i32) -> Option<Age> {
        let half_life = self.half_life().filter(|_| points != 0)?;
        let rounds_down_from = f64::from(points.abs()) - 0.5;
        Some(half_life.times((f64::from(self.points.abs()) / rounds_down_from).log2()).just_over())
    }

    fn half_life(&self) -> Option<Age> {
        self.decay.as_ref().map(|decay| Age::from_days(&decay.half_life_days))
    }

    /// Returns the fields of its condition and its decay.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let compared = self.condition.comparisons().map(|comparison| &comparison.field);
        compared.chain(self.decay.iter().map(|decay| &decay.field))
    }
}
