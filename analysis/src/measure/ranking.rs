//! How well scores rank leads, and whom to call. A figure is null where there are no leads to work it out from.

use serde::Serialize;

use crate::statistics::{Estimate, Histogram, PARTS_OF_A_LEAD, Tally, share};

/// The shares of the leads that a team might call.
const CUTOFF_SHARES: [f64; 6] = [0.05, 0.1, 0.2, 0.3, 0.5, 0.75];
/// The advice is the cut-off nearest to this share, of those that clearly beat calling at random.
const ADVISED_SHARE: f64 = 0.2;
const MIN_ADVISED_LIFT: f64 = 1.1;
const MIN_ADVISED_Z_SCORE: f64 = 1.28;
/// An interval that reaches from chance to here leaves open whether the scores are useful.
const USEFUL_AUC: f64 = 0.65;

#[derive(Debug, Serialize)]
pub struct Ranking {
    pub leads: u64,
    pub converted: u64,
    pub conversion_rate: Option<f64>,
    /// The area under the ROC curve: 0.5 is chance, and 1 is perfect.
    pub auc: Option<f64>,
    /// The 95% interval.
    pub auc_interval: Option<[f64; 2]>,
    pub cutoffs: Vec<Cutoff>,
    /// The bands go from the highest scores down.
    pub bands: Vec<Band>,
    /// There is one for each score that a lead has, from the highest down.
    pub gains: Vec<Gain>,
}

/// How far the scores can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    OneOutcome,
    Leak,
    NoRules,
    Provisional,
    TooFewLeads,
    Backwards,
    Chance,
    Weak,
    Fair,
    Good,
    VeryGood,
    TooGood,
}

/// How some of the leads converted.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Conversion {
    pub converted: u64,
    pub conversion_rate: Option<f64>,
    /// That rate over the rate of all leads.
    pub lift: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Band {
    pub min_score: u8,
    pub max_score: u8,
    pub leads: u64,
    #[serde(flatten)]
    pub conversion: Conversion,
}

/// What working only the leads with at least this score costs and brings.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gain {
    pub min_score: u8,
    pub share_of_leads: f64,
    pub share_of_conversions: f64,
}

/// The gain that comes closest to a round share of the leads.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cutoff {
    #[serde(flatten)]
    pub gain: Gain,
    pub leads: u64,
    #[serde(flatten)]
    pub conversion: Conversion,
}

impl Ranking {
    /// The `estimate` is given apart, since it may rest on fewer leads than `scores` stand for.
    pub(super) fn new(scores: &Histogram, estimate: Option<Estimate>) -> Self {
        let all = scores.all();
        let gains: Vec<Gain> = (0..=100).rev().filter_map(|score| gain(scores, score)).collect();
        Self {
            leads: all.leads,
            converted: all.converted,
            conversion_rate: all.rate(),
            auc: estimate.map(|estimate| estimate.auc),
            auc_interval: estimate.map(Estimate::interval),
            cutoffs: cutoffs(scores, &gains),
            bands: (0..10).rev().map(|tens| band(scores, tens * 10)).collect(),
            gains,
        }
    }

    /// Returns what to expect of new leads that score as `scores` do, and are ranked as well as the `held_out` ones.
    pub(super) fn expected(scores: &Histogram, held_out: &Histogram) -> Self {
        let all = scores.all();
        let mut ranking = Self::new(&scores.converting_like(&held_out.scale(all)), held_out.estimate());
        let of_bands = ranking.bands.iter_mut().flat_map(|it| [&mut it.leads, &mut it.conversion.converted]);
        let of_cutoffs =
            ranking.cutoffs.iter_mut().flat_map(|it| [&mut it.leads, &mut it.conversion.converted]);
        of_bands
            .chain(of_cutoffs)
            .for_each(|parts| *parts = (*parts + PARTS_OF_A_LEAD / 2) / PARTS_OF_A_LEAD);
        Self { leads: all.leads, converted: all.converted, conversion_rate: all.rate(), ..ranking }
    }

    pub(super) fn trust(&self) -> Trust {
        let Some((auc, [low, high])) = self.auc.zip(self.auc_interval) else { return Trust::OneOutcome };
        match auc {
            _ if high < 0.5 => Trust::Backwards,
            _ if low <= 0.5 && high >= USEFUL_AUC => Trust::TooFewLeads,
            _ if low <= 0.5 => Trust::Chance,
            ..0.6 => Trust::Weak,
            ..0.7 => Trust::Fair,
            ..0.8 => Trust::Good,
            ..0.95 => Trust::VeryGood,
            _ => Trust::TooGood,
        }
    }

    pub(super) fn advised_cutoff(&self) -> Option<Cutoff> {
        let all = Tally { leads: self.leads, converted: self.converted };
        let beats_chance = |cutoff: &Cutoff| {
            let top = Tally { leads: cutoff.leads, converted: cutoff.conversion.converted };
            top.lift(all) >= Some(MIN_ADVISED_LIFT) && top.z_score(all - top) >= Some(MIN_ADVISED_Z_SCORE)
        };
        let distance = |cutoff: &Cutoff| (cutoff.gain.share_of_leads - ADVISED_SHARE).abs();
        // Calling more leads at a higher rate is better in every way.
        let is_outdone = |cutoff: &Cutoff| {
            let rate = cutoff.conversion.conversion_rate;
            self.cutoffs
                .iter()
                .any(|wider| wider.leads > cutoff.leads && wider.conversion.conversion_rate > rate)
        };
        self.cutoffs
            .iter()
            .copied()
            .filter(|it| beats_chance(it) && !is_outdone(it))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

impl Conversion {
    pub(super) fn new(leads: Tally, all: Tally) -> Self {
        Self { converted: leads.converted, conversion_rate: leads.rate(), lift: leads.lift(all) }
    }
}

fn band(scores: &Histogram, min_score: u8) -> Band {
    let max_score = if min_score == 90 { 100 } else { min_score + 9 };
    let tally = scores.between(min_score, max_score);
    Band { min_score, max_score, leads: tally.leads, conversion: Conversion::new(tally, scores.all()) }
}

fn gain(scores: &Histogram, min_score: u8) -> Option<Gain> {
    if scores.between(min_score, min_score).leads == 0 {
        return None;
    }
    let (top, all) = (scores.between(min_score, 100), scores.all());
    Some(Gain {
        min_score,
        share_of_leads: share(top.leads, all.leads)?,
        share_of_conversions: share(top.converted, all.converted)?,
    })
}

fn cutoffs(scores: &Histogram, gains: &[Gain]) -> Vec<Cutoff> {
    let nearest = |wanted: f64| {
        let distance = |gain: &&Gain| (gain.share_of_leads - wanted).abs();
        gains
            .iter()
            .filter(|gain| gain.share_of_leads < 1.0)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let mut chosen: Vec<&Gain> = CUTOFF_SHARES.into_iter().filter_map(nearest).collect();
    chosen.dedup_by_key(|gain| gain.min_score);
    let cutoff = |&gain: &Gain| {
        let top = scores.between(gain.min_score, 100);
        Cutoff { gain, leads: top.leads, conversion: Conversion::new(top, scores.all()) }
    };
    chosen.into_iter().map(cutoff).collect()
}
