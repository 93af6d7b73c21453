//! Writing out shorthand: `ko` as `không`, `hp` as `học phí`, `don't` as `do not`.

use std::sync::LazyLock;

use super::{
    word::{self, Word},
    word_list::{self, WordList},
};
use crate::values::text::fold;

static FULL_FORMS: LazyLock<WordList<Vec<Word>>> = LazyLock::new(|| {
    let entries = word_list::entries(include_str!("../../../words/shorthand.txt"));
    entries.map(|(full_form, shorthand)| (shorthand, word::split(&fold(full_form)))).collect()
});

pub(super) fn write_out(typed: Vec<Word>) -> Vec<Word> {
    let mut words = Vec::with_capacity(typed.len());
    let mut rest = typed.into_iter();
    loop {
        let found =
            FULL_FORMS.at_start_of(rest.as_slice()).filter(|it| it.is_exact).max_by_key(|it| it.word_count);
        let Some(first) = rest.next() else { return words };
        let Some(found) = found.filter(|_| !is_unit(&first, words.last())) else {
            words.push(first);
            continue;
        };
        let end =
            rest.by_ref().take(found.word_count - 1).last().map_or(first.span.end, |last| last.span.end);
        words.extend(found.meaning.iter().enumerate().map(|(position, word)| Word {
            span: first.span.start..end,
            starts_line: first.starts_line && position == 0,
            is_contracted: found.meaning.get(position + 1).is_some_and(|next| next.spelling == "not"),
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
