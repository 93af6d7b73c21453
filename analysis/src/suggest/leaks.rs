//! Finding columns that are filled in only once the outcome is known.
//!
//! Leaving out an honest column costs accuracy, so the evidence must be of a kind that honest columns hardly show.
//! A number whose rate climbs steeply but smoothly is kept, and one that is there only for won leads is not.

use super::{bins::Binned, column::Column, sample::LeadSample};
use crate::{
    learn::Feature,
    statistics::{Histogram, Tally, is_nearly_pure, odds_ratio, separates_too_well},
    wording::{has_phrase, percent},
};

/// A column with such a name is a leak whatever its figures.
const AFTERWARDS: &str = "lost reason, loss reason, reason lost, reason for loss, won reason, win reason, close reason, \
    closed reason, rejection reason, disqualification reason, close date, closed date, closed at, closed on, date closed, won date, \
    won at, lost date, lost at, converted date, converted at, conversion date, ly do mat, ly do that bai, \
    ly do tu choi, ly do huy, ly do khong, ngay chot, ly do rot, ly do thua, ly do truot, ly do fail, ly do lost, \
    nguyen nhan that bai, reason for losing, churn reason, cancel reason, cancellation reason, unqualified reason";
/// With such a name, weaker figures are enough.
const PERHAPS_AFTERWARDS: &str = "won, lost, closed, converted, enrolled, enrollment, enrolment, payment, paid, invoice, \
    contract, receipt, refund, revenue, stage, status, outcome, result, probability, reason, modified, updated, thanh toan, \
    hop dong, hoa don, doanh thu, da dong, ly do, trang thai, ket qua, giai doan, cap nhat";
const SUSPECT_ODDS_RATIO: f64 = 10.0;
const SUSPECT_AUC: f64 = 0.85;
/// Even the best honest number leaves more doubt than this.
const LEAK_AUC: f64 = 0.97;
/// Of each outcome, below which a high AUC may be luck.
const MIN_LEADS: u64 = 20;

/// Returns the evidence, in words.
pub fn find(column: &Column, binned: &[Binned], sample: &LeadSample) -> Option<String> {
    let is_suspect = has_phrase(&column.words, PERHAPS_AFTERWARDS);
    let by_values = |binned: &Binned| match auc_alone(&binned.feature, sample) {
        Some(auc) if auc >= if is_suspect { SUSPECT_AUC } else { LEAK_AUC } => {
            Some(format!("it alone reaches an AUC of {auc:.2}"))
        }
        _ if binned.feature.is_ordered => None,
        _ => telling_categories(&binned.feature, sample),
    };
    let by_name = || {
        has_phrase(&column.words, AFTERWARDS)
            .then(|| "its name says that it is filled in after the outcome".into())
    };
    telling_presence(column, is_suspect, sample)
        .or_else(|| binned.iter().find_map(by_values))
        .or_else(by_name)
}

/// Whether it gives the outcome away that the column is filled in at all, or is not 0.
fn telling_presence(column: &Column, is_suspect: bool, sample: &LeadSample) -> Option<String> {
    let all: Tally = column.values.iter().map(|value| value.tally).sum();
    let split = |side: Tally| (sample.scale(side), sample.scale(all - side));
    let (filled, blank) = split(column.real_values().map(|value| value.tally).sum());
    let (non_zero, zero) = split(
        column.real_values().filter(|value| value.text.parse() != Ok(0.0)).map(|value| value.tally).sum(),
    );
    let is_telling = |side: Tally, others: Tally| {
        let is_lopsided = odds_ratio(side, others).ln().abs() >= SUSPECT_ODDS_RATIO.ln()
            && side.z_score(others).is_some_and(|it| it.abs() >= 4.0);
        separates_too_well(side, others) || is_nearly_pure(side, others, true) || (is_suspect && is_lopsided)
    };
    let (what, side, others) = match is_telling(filled, blank) || is_nearly_pure(filled, blank, false) {
        true => ("filled in", filled, blank),
        false => is_telling(non_zero, zero).then_some(("not 0", non_zero, zero))?,
    };
    (side.leads.min(others.leads) > 0).then(|| {
        format!(
            "{} of the leads convert where it is {what}, against {} of the others",
            percent(side.rate()),
            percent(others.rate())
        )
    })
}

/// Whether some of its values mark a good part of the won leads, or most of the lost ones.
fn telling_categories(feature: &Feature, sample: &LeadSample) -> Option<String> {
    let bins: Vec<Tally> =
        by_rate(tallies(feature, sample)).into_iter().map(|tally| sample.scale(tally)).collect();
    let all: Tally = bins.iter().copied().sum();
    let marks_winners = (1..bins.len())
        .map(|cut| bins[cut..].iter().copied().sum::<Tally>())
        .find(|&high| 10 * high.converted >= 3 * all.converted && separates_too_well(high, all - high));
    // A small category has no conversions by luck, so only those that should have had several count.
    let never_converts = |tally: &Tally| {
        tally.leads * all.converted >= 5 * all.leads
            && 100 * tally.converted * all.leads <= tally.leads * all.converted
    };
    let losers: Tally = bins.iter().copied().filter(never_converts).sum();
    let marks_losers =
        (2 * losers.lost() >= all.lost() && is_nearly_pure(losers, all - losers, false)).then_some(losers);
    let side = marks_winners.or(marks_losers)?;
    Some(format!(
        "{} of the leads with some of its values convert, against {} of the others",
        percent(side.rate()),
        percent((all - side).rate())
    ))
}

/// The AUC of ranking leads by this feature alone. `None` where there are too few leads for its number of bins.
pub fn auc_alone(feature: &Feature, sample: &LeadSample) -> Option<f64> {
    let bins = tallies(feature, sample);
    let all: Tally = bins.iter().copied().sum();
    let rarer = all.converted.min(all.lost());
    if rarer < MIN_LEADS {
        return None;
    }
    match feature.is_ordered {
        // Leads without a number go to whichever end suits them.
        true => [bins.clone(), [&bins[1..], &bins[..1]].concat()]
            .into_iter()
            .filter_map(|order| Histogram(order).auc())
            .map(|auc| auc.max(1.0 - auc))
            .reduce(f64::max),
        false => Histogram(by_rate(bins)).auc().filter(|_| rarer >= 3 * feature.width as u64),
    }
}

fn tallies(feature: &Feature, sample: &LeadSample) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); feature.width];
    feature
        .bins
        .iter()
        .zip(&sample.rows)
        .for_each(|(&bin, &(_, converted))| tallies[usize::from(bin)].count(converted));
    tallies
}

/// From the lowest conversion rate to the highest.
fn by_rate(mut tallies: Vec<Tally>) -> Vec<Tally> {
    tallies.retain(|tally| tally.leads > 0);
    tallies.sort_by(|a, b| (a.converted * b.leads).cmp(&(b.converted * a.leads)));
    tallies
}
