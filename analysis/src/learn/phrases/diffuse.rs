//! Whether many phrases tell of the outcome together, although none does so alone.

use super::teacher::{contrast, sum};
use crate::learn::split::Sums;

/// The weight of the prior on each phrase's effect, which is that of a standard deviation of 0.2 in log-odds.
const RIDGE: f64 = 25.0;
const MIN_Z_SCORE: f64 = 2.0;

/// Predicts each lead's error from the errors of the other leads that use its phrases, and tests whether the
/// predictions are better than chance. Each item of `phrases` has the leads that mention one phrase.
pub fn has_signal<'a>(phrases: impl Iterator<Item = &'a [u32]>, errors: &[Sums]) -> bool {
    let all: Sums = errors.iter().copied().sum();
    // A lead's prediction counts its own error too, by its leverage. Both have a part that all leads share.
    let (mut of_leads, mut shared) = (vec![(0.0, 0.0); errors.len()], (0.0, 0.0));
    for leads in phrases {
        let own = sum(leads, errors);
        let (share, sums) = (own.weight / all.weight, contrast(own, all));
        let (effect, precision) = (sums.mean(RIDGE), sums.weight + RIDGE);
        shared = (shared.0 - share * effect, shared.1 + share * share / precision);
        for &lead in leads {
            let (prediction, leverage) = &mut of_leads[lead as usize];
            *prediction += effect;
            *leverage += (1.0 - 2.0 * share) / precision;
        }
    }
    let (mut agreement, mut variance) = (0.0, 0.0);
    for (error, (prediction, leverage)) in errors.iter().zip(of_leads) {
        let error = error.residual - error.weight * all.mean(0.0);
        let product = error * (prediction + shared.0 - error * (leverage + shared.1));
        agreement += product;
        // Each pair of leads is counted from both of its ends.
        variance += 2.0 * product * product;
    }
    agreement > MIN_Z_SCORE * variance.sqrt()
}
