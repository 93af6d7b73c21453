//! Whether a split of the leads is too good to have been known before their outcome was.

use super::{auc::Histogram, tally::Tally};

/// With fewer leads on either side, a perfect split may be luck.
const MIN_LEADS: u64 = 20;
/// Honest fields rarely get a single condition this far.
const LEAK_AUC: f64 = 0.9;
const LEAK_ODDS_RATIO: f64 = 50.0;
/// The leads of the other outcome that a side must be missing for its purity to be more than luck.
const MIN_MISSING_LEADS: f64 = 10.0;

/// Returns true if being on one side says too well that a lead converted, or that it did not.
pub fn seems_to_leak(side: Tally, others: Tally) -> bool {
    let (winners, losers) = winners_first(side, others);
    // A small source whose leads all buy is honest, and so is a large one whose leads hardly ever do.
    let marks_winners = separates_too_well(side, others) && 9 * winners.converted >= losers.converted;
    let marks_losers = is_nearly_pure(losers, winners, false) && losers.lift(winners) <= Some(0.01);
    marks_winners || (winners.converted >= MIN_LEADS && marks_losers)
}

/// Returns true if one side holds nearly all who converted, or nearly only them.
pub fn separates_too_well(side: Tally, others: Tally) -> bool {
    let (winners, losers) = winners_first(side, others);
    let is_certain = winners.rate() >= Some(0.95) && losers.rate() <= Some(0.5);
    let separates = Histogram(vec![losers, winners]).auc() >= Some(LEAK_AUC);
    let is_lopsided = winners.rate() >= Some(0.5) && odds_ratio(winners, losers) >= LEAK_ODDS_RATIO;
    winners.converted.min(losers.lost()) >= MIN_LEADS && (is_certain || separates || is_lopsided)
}

fn winners_first(side: Tally, others: Tally) -> (Tally, Tally) {
    if side.rate() > others.rate() { (side, others) } else { (others, side) }
}

/// Returns true if nearly all of `side` has this outcome, where the rate of `others` would give many the other.
pub fn is_nearly_pure(side: Tally, others: Tally, converted: bool) -> bool {
    let exceptions = |tally: Tally| (if converted { tally.lost() } else { tally.converted }) as f64;
    let expected = side.leads as f64 * exceptions(others) / (others.leads as f64).max(1.0);
    expected >= MIN_MISSING_LEADS && exceptions(side) <= expected / 25.0
}

/// Half a lead is added to each count, so that a count of 0 gives a finite ratio.
pub fn odds_ratio(side: Tally, others: Tally) -> f64 {
    let odds = |tally: Tally| (tally.converted as f64 + 0.5) / (tally.lost() as f64 + 0.5);
    odds(side) / odds(others)
}
