//! Which leads each attempt learns from, and which it is measured on.

use crate::{
    history::History,
    statistics::{Random, Tally},
};

pub const FOLDS: usize = 5;
/// The share of the leads, the latest ones, that rules learned from the earlier ones are measured on.
const LATER_SHARE: f64 = 0.3;

/// Both lists hold positions among the history's decided leads, in rising order.
pub struct Division {
    pub training: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Each fold gets the same share of the converted leads.
pub fn at_random(leads: &[usize], converted: &[bool]) -> Vec<Division> {
    let mut order = leads.to_vec();
    Random(0).shuffle(&mut order);
    order.sort_by_key(|&lead| converted[lead]);
    let mut fold_of = vec![0; converted.len()];
    order.iter().enumerate().for_each(|(position, &lead)| fold_of[lead] = position % FOLDS);
    let fold = |fold| {
        let (held_out, training) = leads.iter().partition(|&&lead| fold_of[lead] == fold);
        Division { training, held_out }
    };
    (0..FOLDS).map(fold).collect()
}

/// Returns `None` where leads have no times, or either part would have too few of an outcome.
pub fn by_time(leads: &[usize], history: &History) -> Option<Division> {
    let all = history.decided();
    let mut times: Vec<_> = leads.iter().filter_map(|&lead| all[lead].created_at).collect();
    times.sort_unstable();
    let first_later = *times.get(((1.0 - LATER_SHARE) * times.len() as f64) as usize)?;
    let (held_out, training): (Vec<usize>, Vec<usize>) =
        leads.iter().partition(|&&lead| all[lead].created_at >= Some(first_later));
    let is_enough = |part: &[usize]| {
        part.iter().map(|&lead| all[lead].converted()).collect::<Tally>().rarer() >= FOLDS as u64
    };
    (is_enough(&training) && is_enough(&held_out)).then_some(Division { training, held_out })
}
