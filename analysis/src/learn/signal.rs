//! Whether the features are likely to say anything about the outcomes, where there are too few leads to hold some out.
//!
//! The evidence for all features together is compared with what shuffled outcomes give. That test needs far fewer
//! leads than a held-out AUC does, and it is exact however the features depend on each other.

use super::{
    boost::probability,
    data::{Dataset, Shape},
    prior::{Belief, Prior},
    split::{Sums, histogram},
};
use crate::statistics::{Random, Tally};

const SHUFFLES: usize = 500;
/// The bounds of the share of files of pure noise that get rules.
const FALSE_ALARMS: (f64, f64) = (0.004, 0.1);
/// That share falls with the square of the number of leads of the rarer outcome, measured in this unit. The more
/// leads there are, the more clearly a signal worth having would show.
const LEADS_UNIT: f64 = 7.5;
/// A false alarm spoils rules that work, so beside those it is allowed this many times less often.
const CAUTION_BESIDE_RULES: f64 = 4.0;

/// `offset` has the log-odds that each lead has without the features.
pub fn is_likely(data: &Dataset, offset: &[f64], belief: Belief) -> bool {
    let of_lead = |lead: usize| {
        let chance = probability(offset[lead]);
        let residual = f64::from(data.converted[lead]) - chance;
        (lead as u32, Sums { residual, weight: chance * (1.0 - chance) })
    };
    let mut leads: Vec<(u32, Sums)> = (0..data.leads()).map(of_lead).collect();
    let priors: Vec<Prior> = data
        .features
        .iter()
        .map(|feature| Prior::new(feature, &histogram(feature, &leads), belief))
        .collect();
    let evidence = |leads: &[(u32, Sums)]| -> f64 {
        data.features.iter().zip(&priors).map(|(it, prior)| prior.evidence(&histogram(it, leads))).sum()
    };
    let observed = evidence(&leads);

    let rarer = data.converted.iter().copied().collect::<Tally>().rarer();
    let level = (LEADS_UNIT / rarer as f64).powi(2).min(FALSE_ALARMS.1);
    let has_starting_rules = data.features.iter().any(|feature| feature.shape == Shape::Strength);
    let level = (level / if has_starting_rules { CAUTION_BESIDE_RULES } else { 1.0 }).max(FALSE_ALARMS.0);
    let (mut order, mut random): (Vec<u32>, _) = ((0..data.leads() as u32).collect(), Random(0));
    let mut as_strong = (1..SHUFFLES).filter(|_| {
        random.shuffle(&mut order);
        leads.iter_mut().zip(&order).for_each(|(lead, &other)| lead.0 = other);
        evidence(&leads) >= observed - 1e-9
    });
    // The real outcomes count as one of the shuffles.
    as_strong.nth((level * SHUFFLES as f64) as usize - 1).is_none()
}
