//! Decides where in a folded message a quote may start and end without changing what was said.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::{
    rules::mentions::NegatedSpans,
    values::text::{is_word_character, strip_accents},
};

/// Negators that stand directly before or after a quote and that the word lists of `mentions` do not cover.
const NEGATING_PREFIXES: [&str; 4] = ["non-", "un-", "no-", "anti-"];
const UNSPACED_NEGATORS_BEFORE: [&str; 6] = ["不", "没", "沒", "别", "別", "ไม่"];
const UNSPACED_NEGATORS_AFTER: [&str; 2] = ["ない", "ません"];

/// English negates these from behind: "I will not".
#[rustfmt::skip]
const AUXILIARIES: [&str; 21] = [
    "am", "is", "are", "was", "were", "do", "does", "did", "have", "has", "can", "could", "will", "would", "should",
    "may", "might", "i'm", "we're", "i'll", "i'd",
];

/// Vietnamese negates from behind with one word of each list: "đóng không nổi". Without accents.
const NEGATORS_AFTER: [&str; 7] = ["khong", "ko", "k", "kg", "hong", "chua", "chang"];
const ABILITY_WORDS: [&str; 4] = ["duoc", "dc", "noi", "kip"];

/// A negator before one of these denies the rest of the clause: "I don't think I can pay". Without accents.
const BELIEF_WORDS: [&str; 9] = ["think", "believe", "sure", "say", "said", "promise", "nghi", "chac", "hua"];
const CLAUSE_ENDS: [&str; 8] = [", ", ". ", ";", "!", "?", " but ", " nhưng ", " nhung "];

pub(super) struct QuoteEdges {
    negated: Vec<Range<usize>>,
    refused: Vec<Range<usize>>,
}

impl QuoteEdges {
    pub(super) fn of(message: &str, folded: &str) -> Self {
        let NegatedSpans { forward, backward } = NegatedSpans::of(message);
        let negated = forward.into_iter().map(|span| with_denied_clause(span, folded)).collect();
        Self { negated, refused: backward }
    }

    pub(super) fn may_start(&self, folded: &str, at: usize) -> bool {
        let before = &folded[..at];
        let last_word = before.rsplit(' ').next().unwrap_or_default();
        is_edge(folded, at)
            && !self.negated.iter().any(|span| span.start < at && at < span.end)
            && !NEGATING_PREFIXES.contains(&last_word)
            && !UNSPACED_NEGATORS_BEFORE.iter().any(|negator| before.ends_with(negator))
    }

    pub(super) fn may_end(&self, folded: &str, at: usize) -> bool {
        is_edge(folded, at)
            && !self.refused.iter().any(|span| span.start < at && at < span.end)
            && !is_negated_from_behind(&folded[..at], &folded[at..])
    }
}

fn with_denied_clause(negated: Range<usize>, folded: &str) -> Range<usize> {
    if !strip_accents(&folded[negated.clone()]).split(' ').any(|word| BELIEF_WORDS.contains(&word)) {
        return negated;
    }
    let rest = &folded[negated.end..];
    negated.start
        ..negated.end + CLAUSE_ENDS.iter().filter_map(|end| rest.find(end)).min().unwrap_or(rest.len())
}

fn is_negated_from_behind(before: &str, after: &str) -> bool {
    let Some(after) = after.strip_prefix(' ').filter(|_| before.ends_with(is_word_character)) else {
        return UNSPACED_NEGATORS_AFTER.iter().any(|negator| after.starts_with(negator));
    };
    let last = before.rsplit(' ').next().unwrap_or_default();
    let mut words = after.split(' ').map(strip_accents);
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let bare = |word| str::trim_end_matches(word, |c| !is_word_character(c));
    (AUXILIARIES.contains(&last) && ["not", "never"].contains(&bare(&first)))
        || (NEGATORS_AFTER.contains(&first.as_str()) && ABILITY_WORDS.contains(&bare(&second)))
}

/// Returns true unless `at` is inside a word, such as "can't", or inside a number, such as "1.500.000".
fn is_edge(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else { return true };
    let is_spaced_letter = |c| is_word_character(c) && !is_written_without_spaces(c);
    !(is_combining_mark(next)
        || (is_spaced_letter(last) && is_spaced_letter(next))
        || joins(before, next, &after[next.len_utf8()..])
        || joins(&before[..at - last.len_utf8()], last, after))
}

/// Returns true if `sign` makes one word or number of what stands on both sides of it.
fn joins(before: &str, sign: char, after: &str) -> bool {
    let follows_digit = before.ends_with(|c: char| c.is_ascii_digit());
    let digits_after = after.bytes().take(4).take_while(u8::is_ascii_digit).count();
    match sign {
        '\'' => before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic),
        '.' | ',' | ':' | '/' | '-' => follows_digit && digits_after > 0,
        ' ' => follows_digit && digits_after == 3,
        _ => false,
    }
}

/// Thai, Lao, Burmese, Khmer, Japanese and Chinese. Finding their words takes a dictionary, so a quote may start
/// or end at any of their characters.
fn is_written_without_spaces(c: char) -> bool {
    matches!(
        c,
        '\u{e00}'..='\u{eff}'
            | '\u{1000}'..='\u{109f}'
            | '\u{1780}'..='\u{17ff}'
            | '\u{3000}'..='\u{9fff}'
            | '\u{f900}'..='\u{faff}'
            | '\u{20000}'..='\u{3ffff}'
    )
}
