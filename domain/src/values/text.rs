//! The form in which text is compared.

use unicode_normalization::{
    IsNormalized, UnicodeNormalization,
    char::{compose, decompose_canonical},
    is_nfc_quick,
};

/// Trimmed, lower-cased and in NFC, with the tone of `oa`, `oe` and `uy` on the second vowel.
pub fn fold(text: &str) -> String {
    let lower = text.trim().to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    let mut folded = String::with_capacity(lower.len() + 8);
    let push = |next| push_moving_tone(&mut folded, next);
    match is_nfc_quick(lower.chars()) {
        IsNormalized::Yes => lower.chars().for_each(push),
        _ => lower.nfc().for_each(push),
    }
    folded
}

/// Vietnamese has two conventions, `khóa` and `khoá`, and keyboards follow either.
fn push_moving_tone(folded: &mut String, next: char) {
    let moved = match (folded.chars().next_back(), next) {
        (Some(toned @ ('ò' | 'ó' | 'ỏ' | 'õ' | 'ọ')), 'a' | 'e') => Some(('o', toned)),
        (Some(toned @ ('ù' | 'ú' | 'ủ' | 'ũ' | 'ụ')), 'y') => Some(('u', toned)),
        _ => None,
    };
    match moved {
        Some((bare, toned)) => {
            let mut tone = toned;
            decompose_canonical(toned, |part| tone = part);
            folded.pop();
            folded.push(bare);
            folded.extend(compose(next, tone));
        }
        None => folded.push(next),
    }
}

/// Folded text without its accents, and with `đ` as `d`. The vowel signs of other scripts are no accents.
pub fn strip_accents(folded: &str) -> String {
    let mut stripped = String::with_capacity(folded.len());
    stripped.extend(folded.chars().filter(|&c| !is_accent(c)).map(bare_letter));
    stripped
}

fn bare_letter(letter: char) -> char {
    if letter == 'đ' {
        return 'd';
    }
    let (mut base, mut accented) = (None, false);
    decompose_canonical(letter, |part| {
        base.get_or_insert(part);
        accented |= is_accent(part);
    });
    base.filter(|_| accented).unwrap_or(letter)
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
