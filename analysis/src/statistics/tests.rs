use proptest::prelude::*;

use super::*;
use crate::testing;

/// Two scores that each have an AUC of 0.75: half of the converted leads beat all lost ones, and half are like them.
fn sample(random: &mut Random) -> (Histogram, PairedHistogram) {
    let (mut first, mut pairs) = (Histogram::default(), PairedHistogram::default());
    for lead in 0..200 {
        let converted = lead % 4 == 0;
        let [a, b] = [(); 2].map(|()| (random.bits() % if converted { 100 } else { 50 }) as u8);
        first.count(a, converted);
        pairs.count(a, b, converted);
    }
    (first, pairs)
}

#[test]
fn the_intervals_hold_the_truth_19_times_in_20() {
    let (mut random, mut covered, mut false_alarms) = (Random(1), 0, 0);
    for _ in 0..400 {
        let (first, pairs) = sample(&mut random);
        let [low, high] = first.estimate().unwrap().interval();
        covered += u32::from((low..=high).contains(&0.75));
        false_alarms += u32::from(pairs.difference().unwrap().beyond_chance);
    }
    assert!((368..=392).contains(&covered) && (8..=32).contains(&false_alarms), "{covered} {false_alarms}");
}

#[test]
fn a_perfect_ranking_of_few_leads_has_a_wide_interval() {
    let histogram = Histogram(vec![Tally { leads: 50, converted: 0 }, Tally { leads: 4, converted: 4 }]);
    assert_eq!(histogram.estimate().unwrap().interval(), [0.25, 1.0]);
    assert_eq!([1.0 / 27.0, 0.5].map(|share| histogram.reach(share)), [0.5, 1.0]);
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn auc_is_the_share_of_pairs_won(leads in prop::collection::vec((0..6_i64, any::<bool>()), 0..40)) {
        let mut histogram = Histogram::default();
        leads.iter().for_each(|&(score, won)| histogram.count(score as u8, won));
        let side = |won| leads.iter().filter(move |lead| lead.1 == won).map(|lead| lead.0);
        let pairs: Vec<i64> = side(true).flat_map(|a| side(false).map(move |b| (a - b).signum() + 1)).collect();
        let expected = (!pairs.is_empty()).then(|| pairs.iter().sum::<i64>() as f64 / 2.0 / pairs.len() as f64);
        prop_assert_eq!(histogram.auc(), expected);
    }
}
