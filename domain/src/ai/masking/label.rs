//! Reads what the words before a number, or the name of its field, say that it is.

use crate::values::text::{fold, strip_accents};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ai) enum Label {
    Phone,
    IdNumber,
    /// An amount or a time.
    Quantity,
}

/// Folded and without accents.
#[rustfmt::skip]
const LABELS: [(Label, &[&str]); 3] = [
    (Label::Phone, &[
        "sdt", "dt", "dien thoai", "di dong", "zalo", "phone", "phones", "telephone", "tel", "mobile", "fax",
        "whatsapp", "viber", "hotline",
    ]),
    (Label::IdNumber, &[
        "cmnd", "cmt", "cmtnd", "cccd", "can cuoc", "chung minh", "dinh danh", "ho chieu", "mst", "so thue", "bhxh",
        "stk", "passport", "id number", "id no", "id card", "national id", "citizen id", "identity", "tax code",
        "tax id", "ssn",
    ]),
    (Label::Quantity, &[
        "gia", "phi", "tien", "ngan sach", "tong", "luong", "budget", "price", "fee", "cost", "amount", "total",
        "revenue", "salary", "income", "balance", "paid",
    ]),
];

/// These make a field a time whatever else its name says, as in `phone_verified_at`.
const TIME_WORDS: [&str; 5] = ["at", "date", "time", "timestamp", "ngay"];

/// How far before a number its label may stand, as in "căn cước công dân của em là".
const REACH_CHARS: usize = 30;

impl Label {
    /// Reads a name such as `phone_mobile`, `idCard` or `Số CCCD`.
    pub(in crate::ai) fn of_field(name: &str) -> Option<Self> {
        let (mut spaced, mut after_lower_case) = (String::new(), false);
        for c in name.chars() {
            spaced.extend((after_lower_case && c.is_uppercase()).then_some(' '));
            spaced.push(c);
            after_lower_case = c.is_lowercase();
        }
        let words = spaced_words(&fold(&spaced));
        if words.split(' ').any(|word| TIME_WORDS.contains(&word)) {
            return Some(Self::Quantity);
        }
        last_in(&words)
    }

    /// Reads the end of the folded text before a number. A label does not reach past another number.
    pub(super) fn before(text: &str) -> Option<Self> {
        let near = text.char_indices().rev().take(REACH_CHARS).take_while(|(_, c)| !c.is_ascii_digit());
        last_in(&spaced_words(&text[near.last()?.0..]))
    }
}

/// Returns the words without accents, each with one space on both sides.
fn spaced_words(folded: &str) -> String {
    let bare = strip_accents(folded);
    let words = bare.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |text, word| text + word + " ")
}

fn last_in(words: &str) -> Option<Label> {
    let place = |phrase: &str| {
        let is_whole =
            |&at: &usize| words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ');
        words.rmatch_indices(phrase).map(|(at, _)| at).find(is_whole)
    };
    let found = LABELS
        .iter()
        .filter_map(|(label, phrases)| Some((phrases.iter().filter_map(|it| place(it)).max()?, *label)));
    found.max_by_key(|&(at, _)| at).map(|(_, label)| label)
}
