//! Weighted least squares, where each variable is a set of leads.

use super::lead_set::LeadSet;

/// Keeps the equations solvable where two rules match the same leads.
const RIDGE: f64 = 0.05;

/// The value that each lead should get, and how much it matters.
pub struct FitTarget {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
}

pub struct Solution {
    sets: Vec<LeadSet>,
    /// The rows of the Cholesky factor of the normal equations.
    factor: Vec<Vec<f64>>,
    /// One for each set.
    pub coefficients: Vec<f64>,
    /// Each lead's target less its fitted value, times its weight.
    pub residuals: Vec<f64>,
}

impl Solution {
    pub fn new(sets: Vec<LeadSet>, target: &FitTarget) -> Self {
        let residuals =
            target.values.iter().zip(&target.weights).map(|(value, weight)| value * weight).collect();
        let mut solution = Self { sets: Vec::new(), factor: Vec::new(), coefficients: Vec::new(), residuals };
        let mut forward: Vec<f64> = Vec::new();
        for set in sets {
            let (mut row, rest) = solution.project(&set, target);
            forward.push((set.sum_shared(&set, &solution.residuals) - dot(&row, &forward)) / rest.sqrt());
            row.push(rest.sqrt());
            solution.factor.push(row);
            solution.sets.push(set);
        }
        for (position, row) in solution.factor.iter().enumerate().rev() {
            forward[position] /= row[position];
            let solved = forward[position];
            forward
                .iter_mut()
                .zip(&row[..position])
                .for_each(|(earlier, factor)| *earlier -= factor * solved);
        }
        for (set, coefficient) in solution.sets.iter().zip(&forward) {
            set.for_each(|lead| solution.residuals[lead] -= coefficient * target.weights[lead]);
        }
        Self { coefficients: forward, ..solution }
    }

    /// How far the squared error would fall if `set` were added and everything fitted again.
    pub fn gain(&self, set: &LeadSet, target: &FitTarget) -> f64 {
        set.sum_shared(set, &self.residuals).powi(2) / self.project(set, target).1
    }

    /// The row that `set` would add to the factor, and the weight of what the other sets do not explain of it.
    fn project(&self, set: &LeadSet, target: &FitTarget) -> (Vec<f64>, f64) {
        let mut row: Vec<f64> = Vec::with_capacity(self.sets.len() + 1);
        for (position, (other, factors)) in self.sets.iter().zip(&self.factor).enumerate() {
            row.push((set.sum_shared(other, &target.weights) - dot(factors, &row)) / factors[position]);
        }
        let rest = set.sum_shared(set, &target.weights) - dot(&row, &row);
        (row, rest.max(0.0) + RIDGE)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
