//! Where a column of numbers may be cut: at round numbers, about evenly among the leads.

/// Finer than 25 rules can use, and coarse enough to search quickly.
const RANGES: u64 = 60;

/// `values` are distinct and rising, each with its number of leads. A cut belongs to the range above it, and no
/// range is empty.
pub fn choose(values: &[(f64, u64)]) -> Vec<f64> {
    let leads: u64 = values.iter().map(|&(_, leads)| leads).sum();
    let is_common = |count: u64| values.len() as u64 <= RANGES || count * RANGES >= leads;
    let (mut cuts, mut window_start, mut window_leads) = (Vec::new(), None, 0);
    for pair in values.windows(2) {
        let [(low, low_leads), (high, high_leads)] = [pair[0], pair[1]];
        window_leads += low_leads;
        // A common value gets a range of its own. Other values get one cut in each window of leads.
        let stands_alone = is_common(low_leads) || is_common(high_leads);
        let start = *window_start.get_or_insert(low);
        if stands_alone || window_leads * RANGES >= leads {
            cuts.push(roundest(if stands_alone { low } else { start }, high));
            (window_start, window_leads) = (None, 0);
        }
    }
    cuts
}

/// The number with the fewest digits that is above `low` and at most `high`.
fn roundest(low: f64, high: f64) -> f64 {
    let magnitude = low.abs().max(high.abs()).log10().ceil() as i32;
    let steps = (magnitude - 15..=magnitude).rev().flat_map(|exponent| [(10.0, exponent), (5.0, exponent)]);
    let mut multiples = steps.flat_map(|(step, exponent): (f64, i32)| {
        let nearest = (high / (step * 10_f64.powi(exponent))).round();
        // Going through text gives the float that the decimal would, where multiplying might not.
        [nearest, nearest - 1.0].map(|count| format!("{}e{exponent}", count * step).parse().unwrap_or(high))
    });
    multiples.find(|&cut: &f64| low < cut && cut <= high).map_or(high, |cut| cut + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_are_round_numbers() {
        for (low, high, cut) in [
            (2.0, 3.0, 3.0),
            (9_412.0, 10_377.0, 10_000.0),
            (0.27, 0.3, 0.3),
            (-3.0, 4.0, 0.0),
            (-33.0, -26.0, -30.0),
            (1.313, 1.36, 1.35),
        ] {
            assert_eq!(roundest(low, high), cut);
        }
    }

    #[test]
    fn a_common_value_has_a_range_of_its_own_and_no_range_is_empty() {
        let values: Vec<_> =
            (0..1_000).map(|value| (f64::from(value), if value == 0 { 900 } else { 1 })).collect();
        let cuts = choose(&values);
        assert_eq!(cuts[0], 1.0);
        assert!((25..=60).contains(&cuts.len()) && cuts.is_sorted_by(|a, b| a < b), "{cuts:?}");
    }
}
