//! Choosing rules one at a time, so that their sum comes as close as it can to a target.

use super::{
    data::{Dataset, ModelTerm, Shape},
    grouping::Grouping,
    lead_set::BinIndex,
    least_squares::{FitTarget, Solution, Variable},
    split::{Splitter, Sums, histogram},
};

/// The candidates of each kind whose gain is worked out exactly.
const SHORTLIST: usize = 6;
/// The fewest leads of average weight on each side of a split.
const MIN_LEADS: f64 = 6.0;
/// A pair is harder to read, so it must gain this many times what a single condition would.
const PAIR_PREMIUM: f64 = 1.5;
/// A pair is only read easily if its lists are short.
const MAX_LISTED_IN_PAIR: usize = 8;
/// How many features are tried as the second condition of a pair.
const PAIR_FEATURES: usize = 12;

pub struct Search<'a> {
    data: &'a Dataset,
    target: &'a FitTarget,
    index: BinIndex,
    splitter: Splitter,
    groupings: Vec<Grouping>,
    pairs: Vec<Vec<ModelTerm>>,
    solution: Solution,
    /// The features of the starting rules, which are variables of every solution after its intercept.
    starting: Vec<usize>,
}

/// What the search has found so far, in log-odds.
pub struct Effects {
    /// How far each starting rule moves, by its feature.
    pub moves: Vec<(usize, f64)>,
    /// All the terms of a rule must match.
    pub rules: Vec<(Vec<ModelTerm>, f64)>,
}

/// One term splits a group of its feature. Two are a pair.
struct CandidateRule {
    gain: f64,
    terms: Vec<ModelTerm>,
}

impl<'a> Search<'a> {
    pub fn new(data: &'a Dataset, target: &'a FitTarget) -> Self {
        let mean_weight = target.weights.iter().sum::<f64>() / data.leads() as f64;
        let index = BinIndex::new(data);
        let starting: Vec<usize> =
            (0..data.features.len()).filter(|&it| data.features[it].shape == Shape::Strength).collect();
        let of_rule = |&feature: &usize| Variable {
            leads: index.matching(&[ModelTerm { feature, bins: (1..=100).collect() }]),
            percentages: Some(data.features[feature].bins.clone()),
        };
        let fixed = [index.matching(&[]).into()].into_iter().chain(starting.iter().map(of_rule));
        let mut solution = Solution::default();
        solution.refit(0, fixed, target);
        Self {
            data,
            target,
            splitter: Splitter { ridge: mean_weight, min_weight: MIN_LEADS * mean_weight },
            groupings: data.features.iter().map(Grouping::new).collect(),
            pairs: Vec::new(),
            solution,
            starting,
            index,
        }
    }

    /// Adds the rule that helps most. Returns `None` if none gains `min_gain`, which is in chi-square units.
    pub fn add_rule(&mut self, min_gain: f64) -> Option<Effects> {
        let leads = self.residuals_of(&[]);
        let splits = self.splits(&leads);
        let pairs = self.pair_candidates(&splits);
        let exact = |candidate: CandidateRule| {
            let gain = self.solution.gain(&self.index.matching(&candidate.terms).into(), self.target);
            CandidateRule {
                gain: if candidate.terms.len() == 1 { gain } else { gain / PAIR_PREMIUM },
                ..candidate
            }
        };
        let shortlist = splits.into_iter().take(SHORTLIST).chain(pairs.into_iter().take(SHORTLIST));
        let best = best_first(shortlist.map(exact)).into_iter().next().filter(|best| best.gain > min_gain)?;
        match best.terms[..] {
            [term] => self.groupings[term.feature].split(term.bins),
            _ => self.pairs.push(best.terms),
        }
        self.solve();
        let before = self.rules();
        self.adjust();
        if self.rules() != before {
            self.solve();
        }
        Some(self.effects())
    }

    pub fn effects(&self) -> Effects {
        let mut coefficients = self.solution.coefficients[1..].iter().copied();
        Effects {
            moves: self.starting.iter().copied().zip(coefficients.by_ref()).collect(),
            rules: self.rules().into_iter().zip(coefficients).collect(),
        }
    }

    /// The weighted squared error that is left, in chi-square units.
    pub fn error(&self) -> f64 {
        self.solution.residuals.iter().zip(&self.target.weights).map(|(it, weight)| it * it / weight).sum()
    }

    fn rules(&self) -> Vec<Vec<ModelTerm>> {
        let singles = self.groupings.iter().enumerate().flat_map(|(feature, grouping)| {
            (1..grouping.groups()).map(move |group| vec![ModelTerm { feature, bins: grouping.bins(group) }])
        });
        singles.chain(self.pairs.iter().cloned()).collect()
    }

    fn solve(&mut self) {
        let rules = self.rules().into_iter().map(|terms| self.index.matching(&terms).into());
        self.solution.refit(1 + self.starting.len(), rules, self.target);
    }

    /// Adjusts the groups of each feature in turn, with the points of the others held still.
    fn adjust(&mut self) {
        let mut leads = self.residuals_of(&[]);
        let mut coefficients = self.solution.coefficients[1 + self.starting.len()..].iter().copied();
        for (feature, grouping) in
            self.data.features.iter().zip(&mut self.groupings).filter(|it| it.1.groups() > 1)
        {
            let points: Vec<f64> = [0.0]
                .into_iter()
                .chain(coefficients.by_ref().take(usize::from(grouping.groups()) - 1))
                .collect();
            let group =
                |grouping: &Grouping, lead: u32| usize::from(grouping.group_of(feature.bins[lead as usize]));
            leads
                .iter_mut()
                .for_each(|(lead, own)| own.residual += points[group(grouping, *lead)] * own.weight);
            let sums = histogram(feature, &leads);
            grouping.adjust(feature, &sums, self.splitter.min_weight);
            let mut totals = vec![Sums::default(); points.len()];
            sums.iter()
                .enumerate()
                .for_each(|(bin, &own)| totals[usize::from(grouping.group_of(bin as u8))] += own);
            leads.iter_mut().for_each(|(lead, own)| {
                own.residual -= totals[group(grouping, *lead)].mean(0.0) * own.weight
            });
        }
    }

    fn splits(&self, leads: &[(u32, Sums)]) -> Vec<CandidateRule> {
        let features = self.data.features.iter().zip(&self.groupings).enumerate();
        best_first(features.filter(|(_, (feature, _))| feature.shape != Shape::Strength).filter_map(
            |(position, (feature, grouping))| {
                let sums = histogram(feature, leads);
                let splits = (0..grouping.groups()).filter_map(|group| {
                    self.splitter.best(feature, &sums, |bin| grouping.group_of(bin) == group)
                });
                let split = splits.max_by(|a, b| a.gain.total_cmp(&b.gain))?;
                Some(CandidateRule {
                    gain: split.gain,
                    terms: vec![ModelTerm { feature: position, bins: split.side }],
                })
            },
        ))
    }

    /// Splits the leads of each group by another feature: one that has rules already, or nearly got one.
    fn pair_candidates(&self, splits: &[CandidateRule]) -> Vec<CandidateRule> {
        let used: Vec<usize> =
            (0..self.groupings.len()).filter(|&it| self.groupings[it].groups() > 1).collect();
        let unused =
            splits.iter().map(|split| split.terms[0].feature).filter(|feature| !used.contains(feature));
        let partners: Vec<usize> = used
            .iter()
            .copied()
            .chain(unused.take(PAIR_FEATURES.saturating_sub(used.len()).max(3)))
            .collect();
        let is_readable = |term: &ModelTerm| {
            let listed = term.bins.bins().count();
            listed > 0 && (self.data.features[term.feature].is_ordered() || listed <= MAX_LISTED_IN_PAIR)
        };
        let groups = used.iter().flat_map(|&feature| {
            let grouping = &self.groupings[feature];
            (0..grouping.groups()).map(move |group| ModelTerm { feature, bins: grouping.bins(group) })
        });
        best_first(groups.filter(is_readable).filter_map(|first| {
            let leads = self.residuals_of(&[first]);
            let candidates = partners.iter().filter(|&&other| other != first.feature).filter_map(|&other| {
                let feature = &self.data.features[other];
                let split = self.splitter.best(feature, &histogram(feature, &leads), |_| true)?;
                let second = ModelTerm { feature: other, bins: split.side };
                is_readable(&second).then(|| CandidateRule { gain: split.gain, terms: vec![first, second] })
            });
            best_first(candidates).into_iter().next()
        }))
    }

    fn residuals_of(&self, terms: &[ModelTerm]) -> Vec<(u32, Sums)> {
        let mut leads = Vec::with_capacity(self.data.leads());
        self.index.matching(terms).for_each(|lead| {
            leads.push((
                lead as u32,
                Sums { residual: self.solution.residuals[lead], weight: self.target.weights[lead] },
            ));
        });
        leads
    }
}

fn best_first(candidates: impl Iterator<Item = CandidateRule>) -> Vec<CandidateRule> {
    let mut candidates: Vec<CandidateRule> = candidates.collect();
    candidates.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    candidates
}
