//! Choosing the `locale` and `thousands_separator` under which a sheet's numbers can be read.

use std::collections::BTreeSet;

use domain::values::notation::{Locale, Notation, ThousandsSeparator};

use super::sample::LeadSample;
use crate::wording::excerpt;

/// Of each column.
const TRIED_LEADS: usize = 1_000;

/// Takes the plainest notation that reads the most. Returns a note if that is not the `given` one.
pub fn choose(sample: &LeadSample, columns: &[usize], given: Notation) -> (Notation, Option<String>) {
    use ThousandsSeparator::{Comma, Dot};
    let options = [
        (None, None),
        (None, Some(Dot)),
        (None, Some(Comma)),
        (Some(Locale::Vi), None),
        (Some(Locale::Vi), Some(Comma)),
        (Some(Locale::EnUs), None),
        (Some(Locale::EnGb), None),
    ];
    let notations = options.map(|(locale, thousands_separator)| Notation {
        locale: given.locale.or(locale),
        thousands_separator,
        ..given
    });
    let columns: Vec<BTreeSet<&str>> = columns
        .iter()
        .map(|&column| texts(sample, column))
        .filter(|it| holds_numbers(it, &notations))
        .collect();
    let readable =
        |notation: &&Notation| columns.iter().map(|texts| count_readable(texts, **notation)).sum::<usize>();
    let best = notations.iter().rev().max_by_key(readable).copied().unwrap_or(given);

    let example =
        columns.iter().flatten().find(|text| given.number(text).is_err() && best.number(text).is_ok());
    let note = example.and_then(|text| {
        let locale = best.locale.filter(|_| given.locale.is_none()).map(|locale| format!("locale {locale}"));
        let separator = best
            .thousands_separator
            .map(|it| format!("thousands_separator \"{}\"", if it == Dot { '.' } else { ',' }));
        let set = locale.into_iter().chain(separator).collect::<Vec<_>>().join(" and ");
        Some(format!(
            "the rules set {set}, which reads \"{}\" as {}. If that is wrong, give --locale",
            excerpt(text),
            best.number(text).ok()?
        ))
    });
    (if note.is_some() { best } else { given }, note)
}

fn texts(sample: &LeadSample, column: usize) -> BTreeSet<&str> {
    let rows = sample
        .rows
        .iter()
        .step_by(1 + sample.rows.len() / TRIED_LEADS)
        .filter(|(row, _)| !row.is_number(column));
    rows.map(|(row, _)| row.cell(column).trim())
        .filter(|text| text.contains(|c: char| c.is_ascii_digit()))
        .collect()
}

/// A class called `5K` or a phone number in groups says nothing about how amounts are written.
fn holds_numbers(texts: &BTreeSet<&str>, notations: &[Notation]) -> bool {
    let is_number = |text: &&&str| {
        !text.starts_with('+') && notations.iter().any(|notation| notation.number(text).is_ok())
    };
    let tried = texts.iter().step_by(1 + texts.len() / 50);
    2 * tried.clone().filter(is_number).count() > tried.count()
}

fn count_readable(texts: &BTreeSet<&str>, notation: Notation) -> usize {
    // In a column that has `0.25` or `12.5`, `1.250` is no thousand.
    let is_fraction = |text: &&str| {
        text.parse::<f64>().is_ok()
            && text
                .split_once('.')
                .is_some_and(|(whole, rest)| rest.len() != 3 || whole == "0" || whole.len() > 3)
    };
    let has_decimal_points = texts.iter().any(is_fraction);
    let is_read = |text: &&&str| match (notation.number(text).ok(), text.parse::<f64>()) {
        (Some(read), Ok(plain)) if has_decimal_points => read.to_string().parse() == Ok(plain),
        (read, _) => read.is_some(),
    };
    texts.iter().filter(is_read).count()
}
