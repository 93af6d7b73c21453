//! How well scores rank leads, and how sure that is.

mod auc;
mod leak;
mod tally;

pub use self::{
    auc::{Difference, Estimate, Histogram, PairedHistogram, SIGNIFICANT},
    leak::{is_nearly_pure, odds_ratio, seems_to_leak, separates_too_well},
    tally::{Tally, share},
};

#[cfg(test)]
mod tests;
