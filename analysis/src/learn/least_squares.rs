//! Weighted least squares, where each variable is a set of leads.

use std::sync::Arc;

use super::lead_set::LeadSet;

/// This keeps the equations solvable where two rules match the same leads.
const RIDGE: f64 = 0.05;

/// The value that each lead should get, and how much it matters.
pub struct FitTarget {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
}

/// A variable is 0 outside its leads. For them it is 1, or their percentage where a rule decays.
pub struct Variable {
    pub leads: LeadSet,
    pub percentages: Option<Arc<[u8]>>,
}

impl From<LeadSet> for Variable {
    fn from(leads: LeadSet) -> Self {
        Self { leads, percentages: None }
    }
}

impl Variable {
    fn of(&self, lead: usize) -> f64 {
        self.percentages.as_ref().map_or(1.0, |percentages| f64::from(percentages[lead]) / 100.0)
    }

    fn sum(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.leads.sum_shared(&self.leads, |lead| self.of(lead) * value(lead))
    }

    fn product(&self, other: &Self, weights: &[f64]) -> f64 {
        self.leads.sum_shared(&other.leads, |lead| self.of(lead) * other.of(lead) * weights[lead])
    }
}

#[derive(Default)]
pub struct Solution {
    variables: Vec<Variable>,
    /// The rows of the Cholesky factor of the normal equations.
    factor: Vec<Vec<f64>>,
    /// The target after forward substitution.
    forward: Vec<f64>,
    /// There is one coefficient for each variable.
    pub coefficients: Vec<f64>,
    /// Each lead's target less its fitted value, times its weight.
    pub residuals: Vec<f64>,
}

impl Solution {
    /// Keeps the first `kept` variables, replaces the rest with `others`, and solves again.
    pub fn refit(&mut self, kept: usize, others: impl Iterator<Item = Variable>, target: &FitTarget) {
        self.variables.truncate(kept);
        self.factor.truncate(kept);
        self.forward.truncate(kept);
        self.residuals = target.values.iter().zip(&target.weights).map(|(it, weight)| it * weight).collect();
        for variable in others {
            let (mut row, rest) = self.project(&variable, target);
            let unexplained = variable.sum(|lead| self.residuals[lead]) - dot(&row, &self.forward);
            self.forward.push(unexplained / rest.sqrt());
            row.push(rest.sqrt());
            self.factor.push(row);
            self.variables.push(variable);
        }
        self.coefficients = self.forward.clone();
        for (position, row) in self.factor.iter().enumerate().rev() {
            self.coefficients[position] /= row[position];
            let solved = self.coefficients[position];
            let earlier = self.coefficients.iter_mut().zip(&row[..position]);
            earlier.for_each(|(coefficient, factor)| *coefficient -= factor * solved);
        }
        for (variable, coefficient) in self.variables.iter().zip(&self.coefficients) {
            variable.leads.for_each(|lead| {
                self.residuals[lead] -= coefficient * variable.of(lead) * target.weights[lead]
            });
        }
    }

    /// How far the squared error would fall if `variable` were added and everything fitted again.
    pub fn gain(&self, variable: &Variable, target: &FitTarget) -> f64 {
        variable.sum(|lead| self.residuals[lead]).powi(2) / self.project(variable, target).1
    }

    /// The row that `variable` would add to the factor, and the weight of what the others do not explain of it.
    fn project(&self, variable: &Variable, target: &FitTarget) -> (Vec<f64>, f64) {
        let mut row: Vec<f64> = Vec::with_capacity(self.variables.len() + 1);
        for (position, (other, factors)) in self.variables.iter().zip(&self.factor).enumerate() {
            row.push((variable.product(other, &target.weights) - dot(factors, &row)) / factors[position]);
        }
        let rest = variable.product(variable, &target.weights) - dot(&row, &row);
        (row, rest.max(0.0) + RIDGE)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
