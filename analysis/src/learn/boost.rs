//! Gradient boosting of small trees, which finds the sharp steps and combinations that the additive model misses.

use super::{
    data::{Dataset, ModelTerm},
    split::{Splitter, Sums, histogram},
};
use crate::statistics::Random;

const MAX_DEPTH: usize = 3;
/// The shares of the leads that a tree sees, and of the features that a split sees.
const LEAD_SHARE: f64 = 0.5;
const FEATURE_SHARE: f64 = 0.4;
/// The least that a split below the root must gain, in chi-square units.
const MIN_GAIN: f64 = 1.0;
const SPLITTER: Splitter = Splitter { ridge: 4.0, min_weight: 1.0 };

pub struct Booster<'a> {
    data: &'a Dataset,
    is_training: Vec<bool>,
    /// The log-odds of every lead, held-out ones too.
    pub log_odds: Vec<f64>,
    learning_rate: f64,
    random: Random,
}

pub fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl<'a> Booster<'a> {
    pub fn new(data: &'a Dataset, training: &[usize], log_odds: Vec<f64>) -> Self {
        let mut is_training = vec![false; data.leads()];
        training.iter().for_each(|&lead| is_training[lead] = true);
        // Many leads can bear larger steps, and then need fewer trees.
        let learning_rate = (training.len() as f64 / 40_000.0).clamp(0.08, 0.25);
        Self { data, is_training, learning_rate, log_odds, random: Random(0) }
    }

    /// Adds a tree, grown on a random part of the leads and of the features.
    pub fn add_tree(&mut self) {
        let mut sample = Vec::with_capacity(self.data.leads());
        for lead in 0..self.data.leads() {
            if self.is_training[lead] && self.random.fraction() < LEAD_SHARE {
                let p = probability(self.log_odds[lead]);
                let residual = f64::from(self.data.converted[lead]) - p;
                sample.push((lead as u32, Sums { residual, weight: p * (1.0 - p) }));
            }
        }
        let everyone = (0..self.data.leads() as u32).collect();
        self.grow(sample, everyone, 0);
    }

    /// `sample` decides the splits, and `reached` are all the leads that come to this node.
    fn grow(&mut self, sample: Vec<(u32, Sums)>, reached: Vec<u32>, depth: usize) {
        let data = self.data;
        let min_gain = if depth == 0 { f64::MIN } else { MIN_GAIN };
        match (depth < MAX_DEPTH).then(|| self.best_term(&sample, min_gain)).flatten() {
            Some(term) => {
                let (sample, other_sample) =
                    sample.into_iter().partition(|it| term.matches(data, it.0 as usize));
                let (reached, others) =
                    reached.into_iter().partition(|&lead| term.matches(data, lead as usize));
                self.grow(sample, reached, depth + 1);
                self.grow(other_sample, others, depth + 1);
            }
            None => {
                let step =
                    self.learning_rate * sample.iter().map(|it| it.1).sum::<Sums>().mean(SPLITTER.ridge);
                reached.into_iter().for_each(|lead| self.log_odds[lead as usize] += step);
            }
        }
    }

    fn best_term(&mut self, sample: &[(u32, Sums)], min_gain: f64) -> Option<ModelTerm> {
        let mut features: Vec<usize> = (0..self.data.features.len()).collect();
        self.random.shuffle(&mut features);
        features.truncate((features.len() as f64 * FEATURE_SHARE).ceil() as usize);
        let splits = features.into_iter().filter_map(|position| {
            let feature = &self.data.features[position];
            let sums = histogram(feature, sample);
            let split = SPLITTER.best(feature, &sums, |_| true)?;
            // The more ways there are to split a feature, the more its best split gains by luck.
            let choices: f64 =
                sums.iter().map(|bin| bin.weight / (bin.weight + 1.0)).sum::<f64>().max(2.0) - 1.0;
            let luck = if feature.is_ordered() { 0.5 * choices.ln() } else { 0.6 * (choices - 1.0) };
            Some((split.gain - luck, ModelTerm { feature: position, bins: split.side }))
        });
        splits.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > min_gain).map(|best| best.1)
    }

    /// The log loss of these leads.
    pub fn loss(&self, leads: &[usize]) -> f64 {
        let loss = |lead: usize| {
            let margin = if self.data.converted[lead] { self.log_odds[lead] } else { -self.log_odds[lead] };
            (-margin).exp().ln_1p()
        };
        leads.iter().copied().map(loss).sum()
    }
}
