//! The `thousands_separator` and `locale` that rules need, to read one live value as its whole column was read.

use domain::values::{
    json::Json,
    notation::{DateOrder, Locale, Notation, ThousandsSeparator, Unreadable},
};

use super::{Column, Content, Value};

/// Adds to `given` what the columns settle. `columns` are those that rules may come to read.
pub fn settle(columns: &[&Column], given: Notation) -> Notation {
    let is_amounts =
        |column: &&Column| matches!(column.content, Content::Numbers(_) | Content::UnclearNumbers);
    let amounts: Vec<&Column> = columns.iter().copied().filter(is_amounts).collect();
    let is_ambiguous = |value: &Value| value.number(given) == Err(Unreadable::AmbiguousNumber);
    let unsettled = amounts.iter().filter(|column| column.values.iter().any(is_ambiguous));
    let shown = unsettled.flat_map(|column| &column.values).filter_map(separator_shown_by);
    let with_separator =
        Notation { thousands_separator: given.thousands_separator.or(unanimous(shown)), ..given };

    let orders = columns.iter().filter_map(|column| match column.content {
        Content::Dates { order, .. } => order,
        _ => None,
    });
    let locales: &[Locale] = match unanimous(orders).filter(|_| given.locale.is_none()) {
        Some(DateOrder::DayFirst) => &[Locale::Vi, Locale::EnGb],
        Some(DateOrder::MonthFirst) => &[Locale::EnUs],
        None => &[],
    };
    // A locale is also about amounts, so it must not change how any of those is read.
    let is_harmless = |notation: &Notation| {
        let mut values = amounts.iter().flat_map(|column| &column.values);
        values.all(|value| value.number(with_separator).ok() == value.number(*notation).ok())
    };
    let mut notations = locales.iter().map(|&locale| Notation { locale: Some(locale), ..with_separator });
    notations.find(is_harmless).unwrap_or(with_separator)
}

/// `17.000.000` shows that the dot parts thousands, and `12.5` that it does not.
fn separator_shown_by(value: &Value) -> Option<ThousandsSeparator> {
    use ThousandsSeparator::{Comma, Dot};
    let Json::Text(text) = &value.json else { return None };
    let read =
        |separator| value.number(Notation { thousands_separator: Some(separator), ..Notation::default() });
    if !text.bytes().all(|it| it.is_ascii_digit() || b".,".contains(&it))
        || read(Dot).ok()? != read(Comma).ok()?
    {
        return None;
    }
    let last_mark = text.chars().rfind(|c| !c.is_ascii_digit())?;
    let parts_thousands = text.matches(last_mark).count() > 1;
    Some(if parts_thousands == (last_mark == '.') { Dot } else { Comma })
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes.next().filter(|first| votes.all(|vote| vote == *first))
}
