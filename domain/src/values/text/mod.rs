//! The form in which text is compared.
//!
//! [`plain`] undoes what editors, phones and CRMs do to characters. [`fold`] goes on to remove the differences of
//! case, spacing and Unicode form. Folding text that is already folded changes nothing.

mod accents;
mod folded;
mod plain;

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, char::is_combining_mark, is_nfc_quick};

pub use self::{
    accents::{bare_letter, bare_letters, strip_accents},
    folded::Folded,
    plain::plain,
};

/// Returns the text in plain characters, lower case and NFC, trimmed, with one space for each run of whitespace and
/// each Vietnamese tone in one agreed place.
pub fn fold(text: &str) -> String {
    let folded = fold_keeping_lines(text);
    if folded.contains('\n') { folded.replace('\n', " ") } else { folded }
}

/// Works like [`fold`], and with the same byte offsets, but whitespace that holds a line break becomes `\n`.
pub(crate) fn fold_keeping_lines(text: &str) -> String {
    let plain = plain(text);
    let mut folded = String::with_capacity(plain.len() + 8);
    let mut push = |next| push_folded(&mut folded, next);
    // Text that was already plain has only ASCII and common letters, which are NFC and have simple lower cases.
    if let Cow::Borrowed(text) = plain {
        for c in text.trim_ascii().chars() {
            if c.is_ascii() { push(c.to_ascii_lowercase()) } else { c.to_lowercase().for_each(&mut push) }
        }
        return folded;
    }
    let lower = plain.trim().to_lowercase();
    match is_nfc_quick(lower.chars()) {
        IsNormalized::Yes => lower.chars().for_each(push),
        _ => lower.nfc().for_each(push),
    }
    folded
}

/// Appends one lower-case NFC character. It adds exactly one character, except that whitespace joins the whitespace
/// before it.
fn push_folded(folded: &mut String, next: char) {
    match next {
        ' ' | '\t' if folded.ends_with([' ', '\n']) => {}
        ' ' | '\t' => folded.push(' '),
        '\n' | '\r' => {
            folded.truncate(folded.trim_end().len());
            folded.push('\n');
        }
        // Greek has a second small sigma for the end of a word.
        'ς' => folded.push('σ'),
        _ if folded.as_bytes().last().is_none_or(u8::is_ascii) => folded.push(next),
        _ => accents::push_moving_tone(folded, next),
    }
}

/// Returns true if the text shows nothing: it has only whitespace and invisible characters.
pub fn is_blank(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_alphanumeric()) && plain(text).trim_start().is_empty()
}

pub fn is_letter(c: char) -> bool {
    is_common_accented_letter(c) || c.is_alphabetic()
}

/// Returns true for a letter, a digit or a mark on one.
pub fn is_word_character(c: char) -> bool {
    is_common_accented_letter(c) || c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Covers Vietnamese, so that its letters skip the slow search of Unicode's tables.
fn is_common_accented_letter(c: char) -> bool {
    matches!(c, 'À'..='Ï' | 'Ñ'..='Ö' | 'Ø'..='ï' | 'ñ'..='ö' | 'ø'..='ũ' | 'Ơ' | 'ơ' | 'Ư' | 'ư' | 'Ạ'..='ỹ')
}

/// Returns the first `max_chars` characters, followed by `…` if there were more.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    text.char_indices()
        .nth(max_chars)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

#[cfg(test)]
mod tests;
