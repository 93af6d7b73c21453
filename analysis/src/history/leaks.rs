//! Finding columns that are filled in only once the outcome is known.
//!
//! Leaving out an honest column costs accuracy, so the evidence must be of a kind that honest columns hardly show.
//! A number whose rate climbs steeply but smoothly is kept, and one that is there only for won leads is not.

use super::{Column, Content, History, late::NewLeads};
use crate::{
    statistics::{Histogram, Tally, is_nearly_pure, odds_ratio, separates_too_well},
    words::has_phrase,
};

/// A column with such a name is a leak whatever its figures.
const AFTERWARDS: &str = "lost reason, loss reason, reason lost, reason for loss, won reason, win reason, close reason, \
    closed reason, rejection reason, disqualification reason, close date, closing date, closed date, date modified, modified time, last modified, updated at, ngay cap nhat, \
    closed at, closed on, date closed, won date, \
    won at, lost date, lost at, converted date, converted at, conversion date, ly do mat, ly do that bai, \
    ly do tu choi, ly do huy, ly do khong, ngay chot, ly do rot, ly do thua, ly do truot, ly do fail, ly do lost, \
    nguyen nhan that bai, reason for losing, churn reason, cancel reason, cancellation reason, unqualified reason";
/// Words of a column name that may be filled in after the outcome. Weaker figures mark such a column as a leak.
const PERHAPS_AFTERWARDS: &str = "won, lost, closed, converted, enrolled, enrollment, enrolment, payment, paid, invoice, \
    contract, receipt, refund, revenue, stage, status, outcome, result, probability, reason, quality, rating, chat luong, modified, updated, thanh toan, \
    hop dong, hoa don, doanh thu, da dong, ly do, trang thai, ket qua, giai doan, cap nhat";
/// Being filled in changes the odds of converting this many times in a leak, and in one with such a name.
const LEAK_ODDS_RATIO: f64 = 12.0;
const SUSPECT_ODDS_RATIO: f64 = 7.0;
const SUSPECT_AUC: f64 = 0.85;
/// Even the best honest number leaves more doubt than this.
const LEAK_AUC: f64 = 0.97;
/// With fewer leads of either outcome, a high AUC may be luck.
const MIN_LEADS: u64 = 20;
/// Rarer categories are counted together.
const MIN_CATEGORY_LEADS: u64 = 6;

/// The evidence that a column is known only later.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leak {
    /// These are the shares of the new leads, and of the decided ones, that have it.
    FilledInLate {
        of_new: f64,
        of_decided: f64,
    },
    /// These are the conversion rates where it is filled in or not 0, and elsewhere.
    Presence {
        rate: f64,
        others: f64,
    },
    /// These are the conversion rates with some of its values, and with the others.
    Values {
        rate: f64,
        others: f64,
    },
    RanksAlone {
        auc: f64,
    },
    Name,
}

pub fn find(column: &Column, history: &History) -> Option<Leak> {
    find_among(column, history, &NewLeads::of(history))
}

pub(super) fn find_among(column: &Column, history: &History, new_leads: &NewLeads) -> Option<Leak> {
    let is_suspect = has_phrase(&column.words, PERHAPS_AFTERWARDS);
    let ranks_too_well = |&auc: &f64| auc >= if is_suspect { SUSPECT_AUC } else { LEAK_AUC };
    telling_presence(column, is_suspect, history)
        .or_else(|| new_leads.lack(column))
        .or_else(|| auc_alone(column).filter(ranks_too_well).map(|auc| Leak::RanksAlone { auc }))
        .or_else(|| divisions(column).into_iter().find_map(|parts| telling_values(parts, history)))
        .or_else(|| has_phrase(&column.words, AFTERWARDS).then_some(Leak::Name))
}

/// Finds whether it gives the outcome away that the column is filled in at all, or is not 0.
fn telling_presence(column: &Column, is_suspect: bool, history: &History) -> Option<Leak> {
    let split = |side: Tally| (history.scale(side), history.scale(history.sampled - side));
    let (filled, blank) = split(column.filled());
    let zeros = column.filled_values().filter(|value| value.text().parse() == Ok(0.0));
    let (non_zero, zero) = split(column.filled() - zeros.map(|value| value.tally).sum());
    let is_telling = |side: Tally, others: Tally| {
        separates_too_well(side, others)
            || is_nearly_pure(side, others, true)
            || (is_suspect && is_lopsided(side, others, SUSPECT_ODDS_RATIO))
    };
    let by_being_filled = is_telling(filled, blank)
        || is_nearly_pure(filled, blank, false)
        || is_lopsided(filled, blank, LEAK_ODDS_RATIO);
    let (side, others) = match by_being_filled {
        true => (filled, blank),
        false => is_telling(non_zero, zero).then_some((non_zero, zero))?,
    };
    Some(Leak::Presence { rate: side.rate()?, others: others.rate()? })
}

/// Returns true if the odds differ by `ratio` either way, even after a standard error is taken off.
fn is_lopsided(side: Tally, others: Tally, ratio: f64) -> bool {
    let counts = [side.converted, side.lost(), others.converted, others.lost()];
    let standard_error = counts.iter().map(|&count| 1.0 / (count as f64 + 0.5)).sum::<f64>().sqrt();
    odds_ratio(side, others).ln().abs() - standard_error >= ratio.ln()
        && side.z_score(others).is_some_and(|it| it.abs() >= 4.0)
}

/// Finds whether some of `parts` mark a good share of the won leads, or of the lost ones.
fn telling_values(parts: Vec<Tally>, history: &History) -> Option<Leak> {
    let parts: Vec<Tally> = parts.into_iter().map(|tally| history.scale(tally)).collect();
    let all: Tally = parts.iter().copied().sum();
    let marks_winners = (1..parts.len())
        .map(|cut| parts[cut..].iter().copied().sum::<Tally>())
        .find(|&high| 10 * high.converted >= 3 * all.converted && separates_too_well(high, all - high));
    // A small category has no conversions by luck, so only those that should have had several count.
    let never_converts = |tally: &Tally| {
        tally.leads * all.converted >= 5 * all.leads
            && 100 * tally.converted * all.leads <= tally.leads * all.converted
    };
    let losers: Tally = parts.iter().copied().filter(never_converts).sum();
    let are_many =
        5 * losers.lost() >= 2 * all.lost() && losers.leads * all.converted >= MIN_LEADS * all.leads;
    let marks_losers = (are_many && is_nearly_pure(losers, all - losers, false)).then_some(losers);
    let side = marks_winners.or(marks_losers)?;
    Some(Leak::Values { rate: side.rate()?, others: (all - side).rate()? })
}

/// The AUC of ranking leads by this column alone. `None` where there are too few leads for its number of values.
pub fn auc_alone(column: &Column) -> Option<f64> {
    let all = column.filled() + column.values[0].tally;
    let numbers = match &column.content {
        _ if all.rarer() < MIN_LEADS => return None,
        Content::Numbers(numbers) => numbers,
        _ => {
            let few_enough =
                divisions(column).into_iter().filter(|parts| all.rarer() >= 3 * parts.len() as u64);
            return few_enough.filter_map(|parts| Histogram(parts).auc()).reduce(f64::max);
        }
    };
    let rising: Vec<Tally> = column.by_number(numbers).into_iter().map(|(_, tally)| tally).collect();
    let rest = [all - rising.iter().copied().sum()];
    // Leads without a number go to whichever end suits them.
    let orders = [[&rest[..], &rising].concat(), [&rising, &rest[..]].concat()];
    orders.into_iter().filter_map(|it| Histogram(it).auc()).map(|auc| auc.max(1.0 - auc)).reduce(f64::max)
}

/// The ways in which its categories divide the leads, each from the lowest conversion rate to the highest.
fn divisions(column: &Column) -> Vec<Vec<Tally>> {
    let all = column.filled() + column.values[0].tally;
    let tallies = || column.categories(MIN_CATEGORY_LEADS).into_iter().map(|category| category.tally);
    let by_rate = |mut parts: Vec<Tally>| {
        parts.push(all - parts.iter().copied().sum());
        parts.retain(|tally| tally.leads > 0);
        parts.sort_by(|a, b| (a.converted * b.leads).cmp(&(b.converted * a.leads)));
        parts
    };
    match column.content {
        Content::Lists { .. } => tallies().map(|choice| by_rate(vec![choice])).collect(),
        Content::Text | Content::YesNo(_) => vec![by_rate(tallies().collect())],
        Content::Dates { .. } | Content::Numbers(_) | Content::UnclearNumbers => Vec::new(),
    }
}
