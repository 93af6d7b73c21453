//! Deciding what a column holds, and turning it into the learner's bins.

use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, Utc};
use domain::values::{
    moment::{Age, Moment},
    notation::Notation,
    text::fold,
};
use serde_json::{Value as Json, json};

use super::{
    column::{Column, Value},
    conditions::{Kind, Meaning, number_to_json},
    cuts,
    sample::MAX_CELL_BYTES,
    screening::{Reason, is_named_as_id},
};
use crate::{
    learn::{Feature, UNMATCHED},
    sheet::{DateSurvey, read_boolean},
    statistics::Tally,
    wording::has_phrase,
};

/// The share of its values that must be numbers, or dates, for a column to be read as such.
const MOSTLY: f64 = 0.8;
/// A rarer category is never listed.
pub const MIN_CATEGORY_LEADS: u64 = 6;
const MAX_CATEGORIES: usize = 250;
/// Of a multi-select.
const MAX_CHOICES: usize = 30;
/// Without one of these in its name, a column of long numbers is not taken for Unix times.
const TIME_WORDS: &str =
    "date, time, timestamp, at, on, created, last, first, since, ts, epoch, dob, ngay, luc, thoi gian";

pub struct Binned {
    pub feature: Feature,
    pub meaning: Meaning,
}

/// One feature, or one for each choice of a multi-select.
pub fn bin(column: &Column, notation: Notation, as_of: DateTime<Utc>) -> Result<Vec<Binned>, Reason> {
    if column.values.iter().filter(|value| value.tally.leads > 0).count() < 2 {
        return Err(if column.filled() == 0 { Reason::Empty } else { Reason::Constant });
    }
    if let Some(ages) = ages(column, notation, as_of)? {
        return Ok(vec![ranges(column, &ages, true)]);
    }
    if column.filled() > 0 && column.share(|value| value.number(notation).is_some()) >= MOSTLY {
        let numbers: Vec<Option<f64>> = column
            .values
            .iter()
            .map(|it| it.number(notation)?.to_string().parse().ok().filter(|it: &f64| it.is_finite()))
            .collect();
        let has_leading_zeros = column.share(|value| {
            value.text.starts_with('0')
                && value.text.len() > 1
                && value.text.bytes().all(|it| it.is_ascii_digit())
        }) > 0.0;
        let is_whole = numbers.iter().flatten().all(|number| number.fract() == 0.0);
        if !(is_whole && (has_leading_zeros || is_named_as_id(column) || zigzags(column, &numbers))) {
            return Ok(vec![ranges(column, &numbers, false)]);
        }
        if !has_leading_zeros && numbers[1..].iter().all(|number| number.is_some_and(|it| it.abs() < 1e15)) {
            return Ok(vec![categories(column, |position, _| {
                numbers[position].map_or(Json::Null, number_to_json)
            })]);
        }
    }
    if column.values[1..].iter().all(|value| read_boolean(value.text, notation).is_some()) {
        return Ok(vec![categories(column, |_, value| json!(read_boolean(value.text, notation)))]);
    }
    Ok(choices(column).unwrap_or_else(|| vec![categories(column, |_, value| json!(value.text))]))
}

/// If the column holds dates, minus the age of each in whole days, so that a cut at -30 is "within 30 days".
/// A date in the future has none.
fn ages(
    column: &Column,
    notation: Notation,
    as_of: DateTime<Utc>,
) -> Result<Option<Vec<Option<f64>>>, Reason> {
    let may_be_digits = has_phrase(&column.words, TIME_WORDS);
    let is_plausible = |moment: Moment| (1900..2100).contains(&moment.end_in(notation.timezone).year());
    let is_date = |value: &Value| {
        let mut alone = DateSurvey::default();
        alone.observe(value.line, value.text);
        let moment = alone
            .reader(column.name, notation)
            .map_or(Some(Moment::Instant(as_of)), |it| it.0.read(value.text));
        moment.is_some_and(is_plausible) && (may_be_digits || value.text.parse::<u64>().is_err())
    };
    if column.share(is_date) < MOSTLY {
        return Ok(None);
    }
    let mut survey = DateSurvey::default();
    column.values.iter().for_each(|value| survey.observe(value.line, value.text));
    let (reader, _) =
        survey.reader(column.name, notation).map_err(|error| Reason::UnclearDates(error.to_string()))?;
    let age =
        |value: &Value| Some(reader.read(value.text)?.age_at(as_of, notation.timezone).ratio(Age::ONE_DAY));
    Ok(Some(
        column
            .values
            .iter()
            .map(|value| age(value).filter(|&days| days >= 0.0).map(|days| 0.0 - days.ceil()))
            .collect(),
    ))
}

/// The leads of each distinct number, in rising order.
fn by_number(column: &Column, numbers: &[Option<f64>]) -> Vec<(f64, Tally)> {
    let mut all: Vec<(f64, Tally)> = numbers
        .iter()
        .zip(&column.values)
        .filter_map(|(&number, value)| Some((number?, value.tally)))
        .collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|it| it.1).sum())).collect()
}

/// Returns true if the conversion rate jumps up and down from one number to the next, as it does for codes.
fn zigzags(column: &Column, numbers: &[Option<f64>]) -> bool {
    let mut distinct = by_number(column, numbers);
    if distinct.len() > 50 {
        return false;
    }
    distinct.retain(|(_, tally)| tally.leads >= 30);
    let steps =
        distinct.windows(2).filter_map(|pair| pair[1].1.z_score(pair[0].1)).filter(|step| step.abs() >= 3.0);
    let mut directions: Vec<bool> = steps.map(|step| step > 0.0).collect();
    directions.dedup();
    directions.len() >= 3
}

fn ranges(column: &Column, numbers: &[Option<f64>], are_ages: bool) -> Binned {
    let cuts = cuts::choose(
        &by_number(column, numbers).iter().map(|&(number, tally)| (number, tally.leads)).collect::<Vec<_>>(),
    );
    let bins: Vec<u8> = numbers
        .iter()
        .map(|number| number.map_or(UNMATCHED, |number| 1 + cuts.partition_point(|&cut| cut <= number) as u8))
        .collect();
    let (width, all_readable) = (cuts.len() + 2, numbers[1..].iter().all(Option::is_some));
    let is_whole = numbers.iter().flatten().all(|number| number.fract() == 0.0);
    let kind = if are_ages { Kind::Ages { cuts } } else { Kind::Numbers { cuts, is_whole, all_readable } };
    binned(column, &bins, width, kind)
}

/// `label` gives a value as a rule would list it. Values that the engine takes for the same share a bin.
fn categories(column: &Column, label: impl Fn(usize, &Value) -> Json) -> Binned {
    let mut by_key: BTreeMap<String, (Json, u64, Vec<usize>)> = BTreeMap::new();
    for (position, value) in
        column.values.iter().enumerate().filter(|(_, value)| value.text.len() + 4 <= MAX_CELL_BYTES)
    {
        let label = if position == 0 { Json::Null } else { label(position, value) };
        let key = label.as_str().map_or_else(|| label.to_string(), |text| format!("={}", fold(text)));
        let (_, leads, positions) = by_key.entry(key).or_insert((label, 0, Vec::new()));
        *leads += value.tally.leads;
        positions.push(position);
    }
    let mut common: Vec<_> =
        by_key.into_values().filter(|&(_, leads, _)| leads >= MIN_CATEGORY_LEADS).collect();
    common.sort_by_key(|&(_, leads, _)| std::cmp::Reverse(leads));
    common.truncate(MAX_CATEGORIES);
    let mut bins = vec![UNMATCHED; column.values.len()];
    for ((_, _, positions), bin) in common.iter().zip(1..) {
        positions.iter().for_each(|&position| bins[position] = bin);
    }
    let has_blanks = column.values[0].tally.leads > 0;
    binned(
        column,
        &bins,
        common.len() + 1,
        Kind::Categories { labels: common.into_iter().map(|it| it.0).collect(), has_blanks },
    )
}

/// A feature for each common choice, if the cells are lists such as `^a^,^b^` or `a; b`.
fn choices(column: &Column) -> Option<Vec<Binned>> {
    let is_multi_select =
        column.share(|value| value.text.starts_with('^') && value.text.ends_with('^')) >= MOSTLY;
    let is_separator = |&separator: &&str| column.share(|value| value.text.contains(separator)) >= 0.1;
    let separator =
        if is_multi_select { None } else { Some([";", "|", ","].into_iter().find(is_separator)?) };
    let mut by_choice: BTreeMap<String, (&str, u64, Vec<usize>)> = BTreeMap::new();
    for (position, value) in column.values.iter().enumerate() {
        for choice in value.text.trim_matches('^').split(separator.unwrap_or("^,^")).map(str::trim) {
            let (_, leads, positions) = by_choice.entry(fold(choice)).or_insert((choice, 0, Vec::new()));
            *leads += value.tally.leads;
            positions.push(position);
        }
    }
    by_choice.remove("");
    // Lists repeat a few choices in many combinations. Addresses and sentences do not.
    if !is_multi_select && by_choice.len() >= (column.values.len() - 1).min(4 * MAX_CHOICES) {
        return None;
    }
    let mut common: Vec<_> =
        by_choice.into_values().filter(|&(_, leads, _)| leads >= MIN_CATEGORY_LEADS).collect();
    common.sort_by_key(|&(_, leads, _)| std::cmp::Reverse(leads));
    let feature = |(choice, _, positions): (&str, u64, Vec<usize>)| {
        let mut bins = vec![UNMATCHED; column.values.len()];
        positions.into_iter().for_each(|position| bins[position] = 1);
        binned(column, &bins, 2, Kind::Choice { choice: choice.to_owned(), separator })
    };
    Some(common.into_iter().take(MAX_CHOICES).map(feature).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

/// `bins` has the bin of each of the column's values.
fn binned(column: &Column, bins: &[u8], width: usize, kind: Kind) -> Binned {
    let is_ordered = matches!(kind, Kind::Numbers { .. } | Kind::Ages { .. });
    let feature =
        Feature { bins: column.codes.iter().map(|&code| bins[code as usize]).collect(), width, is_ordered };
    Binned { feature, meaning: Meaning { column: column.name.to_owned(), kind } }
}
