//! How well scores rank leads, and how sure that is.

mod auc;
mod calibration;
mod leak;
mod random;
mod tally;

pub use self::{
    auc::{Difference, Estimate, Histogram, PairedHistogram, SIGNIFICANT},
    calibration::PARTS_OF_A_LEAD,
    leak::{is_nearly_pure, odds_ratio, seems_to_leak, separates_too_well},
    random::Random,
    tally::{Tally, rate_interval, share},
};

#[cfg(test)]
mod tests;
