//! Finds e-mail addresses in folded text.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;

/// The sign, and what people and programs write in its place.
const AT_SIGNS: [&str; 10] =
    ["@", "(at)", "[at]", "{at}", "(a)", "[a]", "a còng", "a cong", "a móc", "\\u0040"];

/// These are ordinary text too, so they stand for the sign only before a mail host.
const WEAK_SIGNS: [(&str, &str); 3] = [(" at ", "gmail"), (" at ", "yahoo"), (" ", "gmail.com")];

/// After one of these, an address needs no dot: people write "name@gmail" and "name@gmail chấm com".
const MAIL_HOSTS: [&str; 5] = ["gmail", "yahoo", "outlook", "hotmail", "icloud"];

/// With spaces around the sign, only these endings tell an address from a mention such as "hi @lan.anh".
const COMMON_ENDINGS: [&str; 5] = ["com", "vn", "net", "org", "edu"];

/// Finds each of [`AT_SIGNS`], and then each of [`WEAK_SIGNS`] with its host, in one pass.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let weak = WEAK_SIGNS.map(|(sign, host)| format!("{sign}{host}"));
    AhoCorasick::new(AT_SIGNS.into_iter().chain(weak.iter().map(String::as_str))).expect("the signs are few")
});

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    SIGNS.find_overlapping_iter(text).filter_map(|found| {
        let weak = found.pattern().as_usize().checked_sub(AT_SIGNS.len());
        let length = weak.map_or(found.len(), |position| WEAK_SIGNS[position].0.len());
        address_around(text, found.start()..found.start() + length)
    })
}

fn address_around(text: &str, sign: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (text[..sign.start].trim_end(), text[sign.end..].trim_start());
    let start = before.trim_end_matches(|c| is_name_character(c) || "_+'".contains(c)).len();
    let start = before.len() - before[start..].trim_start_matches(['.', '-', '\'']).len();
    let domain =
        after[..after.find(|c| !is_name_character(c)).unwrap_or(after.len())].trim_end_matches(['.', '-']);

    let ending = domain.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_spaced = before.len() + sign.len() + after.len() < text.len();
    let is_domain = MAIL_HOSTS.iter().any(|host| domain.starts_with(host))
        || COMMON_ENDINGS.contains(&ending)
        || (!is_spaced && ending.len() >= 2 && ending.chars().all(char::is_alphabetic))
        || (&text[sign.clone()] == "@" && !is_spaced && domain.starts_with(char::is_alphabetic));
    (is_domain && start < before.len()).then(|| start..text.len() - after.len() + domain.len())
}

/// Latin letters count with their accents, which a Vietnamese keyboard adds to addresses unasked.
fn is_name_character(c: char) -> bool {
    (c.is_alphanumeric() && matches!(c, '0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}')) || c == '.' || c == '-'
}
