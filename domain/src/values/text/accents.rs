//! Accents: where a Vietnamese tone stands, and text without them.

use std::{ops::RangeInclusive, sync::LazyLock};

use unicode_normalization::{UnicodeNormalization, char::decompose_canonical};

/// Appends `next`, and moves the tone of the vowel before it onto it in `oa`, `oe`, `uy`, `gi-` and `qu-`.
///
/// Keyboards differ in this: `khóa` and `khoá` are one word, and so are `gía` and `giá`.
pub(super) fn push_moving_tone(folded: &mut String, next: char) {
    let mut before = folded.chars().rev();
    let is_toneless_vowel = || "aăâeêioôơuưy".contains(next);
    let bare = match before.next() {
        Some('ò' | 'ó' | 'ỏ' | 'õ' | 'ọ') if matches!(next, 'a' | 'e') => 'o',
        Some('ù' | 'ú' | 'ủ' | 'ũ' | 'ụ') if next == 'y' => 'u',
        Some('ù' | 'ú' | 'ủ' | 'ũ' | 'ụ') if is_toneless_vowel() && before.next() == Some('q') => 'u',
        Some('ì' | 'í' | 'ỉ' | 'ĩ' | 'ị') if is_toneless_vowel() && before.next() == Some('g') => 'i',
        _ => return folded.push(next),
    };
    let tone = folded.pop().into_iter().nfd().last();
    push_moving_tone(folded, bare);
    folded.extend([next].into_iter().chain(tone).nfc());
}

/// Returns folded text without its accents, and with `đ` as `d`. The vowel signs of other scripts are kept.
pub fn strip_accents(folded: &str) -> String {
    let mut stripped = String::with_capacity(folded.len());
    stripped.extend(bare_letters(folded));
    stripped
}

/// Returns the characters of [`strip_accents`].
pub fn bare_letters(folded: &str) -> impl Iterator<Item = char> {
    folded.chars().filter(|&c| !is_accent(c)).map(bare_letter)
}

/// Returns a lower-case letter without its accents.
pub fn bare_letter(letter: char) -> char {
    // Decomposing is slow, so it is done once for the blocks that Vietnamese uses.
    const BLOCKS: [RangeInclusive<char>; 2] = ['à'..='ư', 'ạ'..='ỹ'];
    static BARE: LazyLock<[Vec<char>; 2]> = LazyLock::new(|| BLOCKS.map(|it| it.map(base_letter).collect()));
    if letter.is_ascii() {
        return letter;
    }
    match BLOCKS.iter().position(|block| block.contains(&letter)) {
        Some(block) => BARE[block][letter as usize - *BLOCKS[block].start() as usize],
        None => base_letter(letter),
    }
}

fn base_letter(letter: char) -> char {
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
