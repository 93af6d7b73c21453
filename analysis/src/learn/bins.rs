//! Turning columns into the learner's bins.

use chrono_tz::Tz;
use domain::values::moment::Age;

use super::{
    conditions::{Kind, Meaning},
    cuts,
    data::{Feature, Shape, UNMATCHED},
};
use crate::history::{Column, Content, History, Screening};

/// A rarer category is never listed.
const MIN_CATEGORY_LEADS: u64 = 3;
const MAX_CATEGORIES: usize = 250;
/// The most choices of one column of lists that become features.
const MAX_CHOICES: usize = 30;

/// Returns a feature for each usable column, or for each choice in a column of lists, and what each one means.
pub fn of_columns(history: &History, screening: &Screening, zone: Tz) -> (Vec<Feature>, Vec<Meaning>) {
    screening
        .usable
        .iter()
        .flat_map(|&position| of_column(&history.columns()[position], history, zone))
        .unzip()
}

fn of_column(column: &Column, history: &History, zone: Tz) -> Vec<(Feature, Meaning)> {
    let codes = || column.codes[..history.decided().len()].iter().map(|&code| code as usize);
    let meaning = |kind| Meaning { field: column.field.clone(), kind };
    let of_values =
        |bins: Vec<u8>, width, shape| Feature { bins: codes().map(|it| bins[it]).collect(), width, shape };
    match &column.content {
        Content::Numbers(numbers) => {
            let (feature, cuts) = ranges(codes().map(|code| numbers[code]).collect());
            vec![(
                feature,
                meaning(Kind::Numbers { cuts, all_readable: numbers[1..].iter().all(Option::is_some) }),
            )]
        }
        Content::Dates { moments, .. } => {
            // The number is minus the age in whole days, so that a cut at -30 is "within 30 days".
            let ages = codes().zip(history.decided()).map(|(code, lead)| {
                let days = moments[code]?.age_at(lead.snapshot.captured_at, zone).ratio(Age::ONE_DAY);
                (days >= 0.0).then(|| 0.0 - days.ceil())
            });
            let (feature, cuts) = ranges(ages.collect());
            vec![(feature, meaning(Kind::Ages { cuts }))]
        }
        Content::Lists { separator } => {
            let choices = column.categories(MIN_CATEGORY_LEADS).into_iter().take(MAX_CHOICES);
            let features = choices.map(|choice| {
                let mut bins = vec![UNMATCHED; column.values.len()];
                choice.values.iter().for_each(|&value| bins[value] = 1);
                let kind = Kind::Choice { choice: choice.label, separator: *separator };
                (of_values(bins, 2, Shape::Answers), meaning(kind))
            });
            features.collect()
        }
        Content::YesNo(_) | Content::Text | Content::UnclearNumbers => {
            let mut categories = column.categories(MIN_CATEGORY_LEADS);
            categories.truncate(MAX_CATEGORIES);
            let mut bins = vec![UNMATCHED; column.values.len()];
            for (category, bin) in categories.iter().zip(1..=u8::MAX) {
                category.values.iter().for_each(|&value| bins[value] = bin);
            }
            let shape =
                if matches!(column.content, Content::YesNo(_)) { Shape::Answers } else { Shape::Categories };
            let feature = of_values(bins, categories.len() + 1, shape);
            let labels = categories.into_iter().map(|category| category.label).collect();
            vec![(
                feature,
                meaning(Kind::Categories { labels, has_blanks: column.values[0].tally.leads > 0 }),
            )]
        }
    }
}

/// `numbers` has one for each lead. Returns the cuts too.
fn ranges(numbers: Vec<Option<f64>>) -> (Feature, Vec<f64>) {
    let mut sorted: Vec<f64> = numbers.iter().flatten().copied().collect();
    sorted.sort_by(f64::total_cmp);
    let counts: Vec<_> = sorted.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as u64)).collect();
    let cuts = cuts::choose(&counts);
    let bin = |number: f64| 1 + cuts.partition_point(|&cut| cut <= number) as u8;
    let bins = numbers.into_iter().map(|number| number.map_or(UNMATCHED, bin)).collect();
    (Feature { bins, width: cuts.len() + 2, shape: Shape::Ranges }, cuts)
}
