//! Checking whether a row's figures sum up the leads above it.

use domain::values::notation::{Notation, ThousandsSeparator};

use super::{Look, suspicion::Outline};

/// Nobody has said how the numbers are written, so the sums are kept for each way.
const SEPARATORS: [ThousandsSeparator; 2] = [ThousandsSeparator::Dot, ThousandsSeparator::Comma];

/// The figures of one row: each one's column, and its value under each separator.
pub struct Figures(Vec<(usize, [f64; 2])>);

impl Figures {
    pub fn of(outline: &Outline) -> Self {
        let read = |column: usize| {
            let under = |separator| {
                let separator =
                    if outline.row.is_number(column) { ThousandsSeparator::Comma } else { separator };
                let notation = Notation { thousands_separator: Some(separator), ..Notation::default() };
                Some(notation.number(outline.row.cell(column)).ok()?.to_units(6)? as f64 / 1e6)
            };
            Some((column, [under(SEPARATORS[0])?, under(SEPARATORS[1])?]))
        };
        let figures = outline.filled.iter().filter(|(_, look)| *look == Look::Figure);
        Self(figures.filter_map(|&(column, _)| read(column)).collect())
    }
}

/// The sums of some leads, for each column.
#[derive(Default)]
pub struct Sums {
    leads: u64,
    columns: Vec<ColumnSum>,
}

#[derive(Clone, Copy, Default)]
struct ColumnSum {
    figures: u64,
    sums: [f64; 2],
    largest: f64,
}

impl Sums {
    pub fn add(&mut self, lead: &Figures) {
        self.leads += 1;
        for &(column, values) in &lead.0 {
            if self.columns.len() <= column {
                self.columns.resize(column + 1, ColumnSum::default());
            }
            let sum = &mut self.columns[column];
            sum.figures += 1;
            sum.largest = sum.largest.max(values[0].abs());
            sum.sums = [sum.sums[0] + values[0], sum.sums[1] + values[1]];
        }
    }

    /// Returns true if one of the row's figures is larger than any lead's.
    pub fn are_exceeded_by(&self, row: &Figures) -> bool {
        let exceeds = |&(column, values): &(usize, [f64; 2])| {
            self.columns.get(column).is_some_and(|sum| sum.figures > 1 && values[0].abs() > sum.largest)
        };
        row.0.iter().any(exceeds)
    }

    /// Returns true if most of the row's figures are the sum, the mean or the count of these leads.
    pub fn are_stated_by(&self, row: &Figures) -> bool {
        let is_stated = |&&(column, values): &&(usize, [f64; 2])| {
            let ColumnSum { figures, sums, .. } = self.columns.get(column).copied().unwrap_or_default();
            values.into_iter().zip(sums).any(|(value, sum)| {
                let mean = sum / figures.max(1) as f64;
                let is_near =
                    |exact: f64, share: f64| figures > 0 && (value - exact).abs() <= share * exact.abs();
                // A mean is shown rounded, and perhaps as a percentage.
                value == self.leads as f64
                    || is_near(sum, 1e-6)
                    || is_near(mean, 0.005)
                    || is_near(100.0 * mean, 0.005)
            })
        };
        self.leads > 0 && 2 * row.0.iter().filter(is_stated).count() > row.0.len()
    }
}
