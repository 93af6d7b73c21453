//! A report in a few sentences.

use super::{Comparison, Report};

/// The share of the leads that the verdict takes as its example.
pub const EXAMPLE_SHARE: f64 = 0.2;

pub fn sum_up(report: &Report, example: Option<String>) -> String {
    let Some((auc, [low, high])) = report.auc.zip(report.auc_interval) else {
        return "These leads all ended alike, so they cannot show what the scores are worth.".into();
    };
    let has_leak = report.warnings.iter().any(|warning| warning.is_about_a_leak());
    let ranking = match auc {
        _ if has_leak => {
            "Do not trust these figures yet: a rule seems to read something that is known only after the outcome."
        }
        _ if high < 0.5 => {
            "The scores rank leads worse than chance: low scores convert better than high ones."
        }
        _ if low <= 0.5 => "These leads do not show that the scores rank any better than chance.",
        ..0.6 => "The scores rank leads only a little better than chance.",
        ..0.7 => "The scores rank leads moderately well.",
        ..0.8 => "The scores rank leads well.",
        ..0.95 => "The scores rank leads very well.",
        _ => {
            "The scores rank leads almost perfectly, which is rare: check that no field is filled in after the outcome."
        }
    };
    let example = example.or_else(|| cutoff_example(report)).filter(|_| low > 0.5 && !has_leak);
    let sentences = [Some(ranking.to_owned()), example, report.against.as_ref().map(comparison)];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn cutoff_example(report: &Report) -> Option<String> {
    let gains = report.cutoffs.iter().map(|cutoff| cutoff.gain);
    let distance = |share: f64| (share - EXAMPLE_SHARE).abs();
    let gain = gains.min_by(|a, b| distance(a.share_of_leads).total_cmp(&distance(b.share_of_leads)))?;
    Some(format!(
        "Call the top {:.0}% (a score of {} or more) to reach {:.0}% of the buyers.",
        100.0 * gain.share_of_leads,
        gain.min_score,
        100.0 * gain.share_of_conversions
    ))
}

fn comparison(other: &Comparison) -> String {
    let (difference, [low, high]) = (other.difference.auc_difference, other.difference.difference_interval);
    let finding = match other.difference.beyond_chance {
        true if difference > 0.0 => "These rules are better than the other set, beyond chance",
        true => "These rules are worse than the other set, beyond chance",
        false => "The difference from the other set is within chance",
    };
    format!(
        "{finding}: its AUC is {:.4}, a difference of {difference:+.4} (95% interval {low:+.4} to {high:+.4}).",
        other.auc
    )
}
