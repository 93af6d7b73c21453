//! Writing out shorthand: `ko` as `không`, `hp` as `học phí`, `don't` as `do not`.

use std::sync::LazyLock;

use super::{
    message::Typed,
    word::{self, Word},
    word_list::{self, WordList},
};
use crate::values::text::fold;

struct FullForm {
    words: Vec<Word>,
    /// True if the shorthand has this meaning only in capitals: `KH` is the customer, and `kh` is `không`.
    needs_capitals: bool,
}

static FULL_FORMS: LazyLock<WordList<FullForm>> = LazyLock::new(|| {
    let entries = word_list::entries(include_str!("../../../words/shorthand.txt"));
    let read = |(full_form, shorthand): (&str, &'static str)| {
        let needs_capitals = shorthand.contains(char::is_uppercase);
        (shorthand, FullForm { words: word::split(&fold(full_form)), needs_capitals })
    };
    entries.map(read).collect()
});

pub(super) fn write_out(short: Vec<Word>, typed: &Typed) -> Vec<Word> {
    let mut words = Vec::with_capacity(short.len());
    let mut rest = short.into_iter();
    loop {
        let is_abbreviation = || typed.is_abbreviation(&rest.as_slice()[0], words.last());
        let found = (FULL_FORMS.at_start_of(rest.as_slice()))
            .filter(|it| it.is_exact && (!it.meaning.needs_capitals || is_abbreviation()))
            .max_by_key(|it| (it.word_count, it.meaning.needs_capitals));
        let Some(first) = rest.next() else { return words };
        let Some(found) = found.filter(|_| !is_unit(&first, words.last())) else {
            words.push(first);
            continue;
        };
        let end =
            rest.by_ref().take(found.word_count - 1).last().map_or(first.span.end, |last| last.span.end);
        let full_form = &found.meaning.words;
        words.extend(full_form.iter().enumerate().map(|(position, word)| Word {
            span: first.span.start..end,
            starts_line: first.starts_line && position == 0,
            is_contracted: full_form.get(position + 1).is_some_and(|next| next.spelling == "not"),
            ..word.clone()
        }));
    }
}

/// Returns true for the unit in `500 k` and `5 km`. After a small number, as in `lớp 9 k học`, `k` is still `không`.
fn is_unit(word: &Word, previous: Option<&Word>) -> bool {
    let Some(number) = previous.filter(|it| it.starts_with_digit() && !word.starts_line) else {
        return false;
    };
    // Without its separator `1.500` is large, and the band `6.5` is not.
    match (word.spelling.as_str(), number.spelling.replace('.', "").parse::<u64>()) {
        ("k", Ok(digits)) => digits >= if number.spelling.contains('.') { 1000 } else { 20 },
        ("kg" | "km", Ok(_)) => true,
        _ => false,
    }
}
