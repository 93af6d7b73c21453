//! The plain forms of characters that editors, phones and CRMs put in place of the ones that were meant.

use std::borrow::Cow;

use html_escape::decode_html_entities;
use smol_str::SmolStrBuilder;
use unicode_normalization::char::decompose_compatible;

use super::is_common_accented_letter;

/// The length of the longest HTML entity, with its `&` and `;`.
const MAX_ENTITY_BYTES: usize = 33;

/// Decodes HTML entities, drops invisible characters, and replaces typographic and styled ones. Case and spacing stay,
/// but the only whitespace left is space, tab, `\r` and `\n`.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| c != ';' && is_plain(c)) {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for next in text.chars() {
        push(&mut plain, next);
    }
    Cow::Owned(plain)
}

/// Appends the plain form of `next`, and returns how many bytes of `plain` stayed as they were.
///
/// An entity is decoded when its `;` arrives. That also decodes text that a CRM escaped twice, such as `&amp;amp;`.
pub(super) fn push(plain: &mut String, next: char) -> usize {
    let mut unchanged = plain.len();
    push_plain_form(plain, next);
    while plain.len() > unchanged
        && let Some((start, decoded)) = final_entity(plain)
    {
        plain.truncate(start);
        unchanged = start;
        decoded.chars().for_each(|c| push_plain_form(plain, c));
    }
    unchanged
}

/// If `text` ends with an entity, returns where that starts and what it stands for.
fn final_entity(text: &str) -> Option<(usize, String)> {
    let before = text.strip_suffix(';')?.bytes().rev().take(MAX_ENTITY_BYTES);
    let name_len = before.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let start = text.len().checked_sub(name_len + 2)?;
    let entity = text.get(start..).filter(|entity| entity.starts_with('&'))?;
    let decode = |entity: &str| Some(decode_html_entities(entity).into_owned()).filter(|it| it != entity);
    // Case does not count in a comparison, so `&NBSP;` must fold as `&nbsp;` does.
    Some((start, decode(entity).or_else(|| decode(&entity.to_ascii_lowercase()))?))
}

fn is_plain(c: char) -> bool {
    matches!(c, ' '..='~' | '\t' | '\n' | '\r') || is_common_accented_letter(c)
}

/// NFKC would do much of this, but it also turns `10²` into `102` and joins `™` to the word before it.
fn push_plain_form(plain: &mut String, c: char) {
    match c {
        _ if is_plain(c) => plain.push(c),
        '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push('\n'),
        // The empty Braille pattern is how people post a blank.
        _ if c.is_whitespace() || c == '\u{2800}' => plain.push(' '),
        _ if is_invisible(c) => {}
        '‘' | '’' | '‚' | '‛' | '‹' | '›' | '′' | 'ʼ' | '´' | '\u{1ffd}' => plain.push('\''),
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' => plain.push('"'),
        '\u{2010}'..='\u{2015}' | '−' | '﹘' | '﹣' => plain.push('-'),
        '\u{d0}' | '\u{189}' => plain.push('Đ'),
        '\u{f0}' | '\u{256}' | 'ᴆ' => plain.push('đ'),
        // The ellipsis, the Greek question mark, ligatures, and full-width and mathematical characters.
        '…' | '\u{37e}' | 'ﬀ'..='ﬆ' | '！'..='～' | '￠'..='￦' | '\u{1d400}'..='\u{1d7ff}' => {
            decompose_compatible(c, |part| plain.push(part));
        }
        _ => plain.push(styled_letter(c).unwrap_or(c)),
    }
}

/// Control characters, Unicode's default ignorable code points, and the marks that underline or strike out a letter.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(
            u32::from(c),
            0xad | 0x332 | 0x333 | 0x335..=0x337 | 0x34f | 0x61c | 0x115f | 0x1160 | 0x17b4 | 0x17b5
                | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x3164
                | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3
                | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
        )
}

/// Returns the Latin letter behind a circled, squared, raised or small capital one.
fn styled_letter(c: char) -> Option<char> {
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
    let nth_letter = |first: char| ('A'..='Z').nth(c as usize - first as usize);
    match c {
        '🅐'..='🅩' => nth_letter('🅐'),
        '🅰'..='🆉' => nth_letter('🅰'),
        // The ordinal signs of `1º` and `1ª` are not letters of a word.
        'º' | 'ª' => None,
        _ => {
            let mut parts = SmolStrBuilder::new();
            decompose_compatible(c, |part| parts.push(part));
            let letter = parts.finish().parse().ok().filter(char::is_ascii_alphabetic);
            let lower = c.to_lowercase().next()?;
            letter.or_else(|| Some(SMALL_CAPITALS.chars().zip('a'..='z').find(|it| it.0 == lower)?.1))
        }
    }
}
