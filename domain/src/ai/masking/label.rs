//! Reads what the words before a number, or the name of its field, say that it is.

use std::{collections::HashMap, sync::LazyLock};

use crate::values::text::{fold, strip_accents};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ai) enum Label {
    Phone,
    IdNumber,
    /// An amount or a time.
    Quantity,
}

/// The phrases are folded, have no accents, and are one or two words long.
#[rustfmt::skip]
const LABELS: [(Label, &[&str]); 3] = [
    (Label::Phone, &[
        "sdt", "dt", "dien thoai", "di dong", "zalo", "phone", "phones", "telephone", "tel", "mobile", "fax",
        "whatsapp", "viber", "hotline", "cell", "mob", "msisdn", "contact number", "contact no", "lien he", "lien lac",
        "so may",
    ]),
    (Label::IdNumber, &[
        "cmnd", "cmt", "cmtnd", "cccd", "can cuoc", "chung minh", "dinh danh", "ho chieu", "mst", "so thue", "bhxh",
        "stk", "passport", "id number", "id no", "id card", "national id", "citizen id", "identity", "tax code",
        "tax id", "ssn", "tai khoan", "account number", "bank account", "iban",
    ]),
    (Label::Quantity, &[
        "gia", "phi", "tien", "ngan sach", "tong", "luong", "budget", "price", "fee", "cost", "amount", "total",
        "revenue", "salary", "income", "balance", "paid",
    ]),
];

static PHRASES: LazyLock<HashMap<&str, Label>> = LazyLock::new(|| {
    LABELS.iter().flat_map(|&(label, phrases)| phrases.iter().map(move |&phrase| (phrase, label))).collect()
});

/// A field's name may run its words together, as `mobilephone` does. These count anywhere inside a word.
#[rustfmt::skip]
const WORD_PARTS: [(Label, &[&str]); 2] = [
    (Label::Phone, &["phone", "mobile", "dienthoai", "didong", "sdt", "zalo", "whatsapp", "fax", "contactn", "telno"]),
    (Label::IdNumber, &["cccd", "cmnd", "cancuoc", "passport", "idcard", "idnumber", "nationalid", "taxcode", "taxid"]),
];

/// These make a field a time whatever else its name says, as in `phone_added_date`. So does a final "at".
const TIME_WORDS: [&str; 4] = ["date", "time", "timestamp", "ngay"];

/// A label may stand this far before its number, as in "căn cước công dân của em là".
const REACH_CHARS: usize = 30;

impl Label {
    /// Reads a name such as `phone_mobile`, `idCard`, `homephone` or `Số CCCD`.
    pub(in crate::ai) fn of_field(name: &str) -> Option<Self> {
        let (mut spaced, mut after_lower_case) = (String::with_capacity(name.len()), false);
        for c in name.chars() {
            spaced.extend((after_lower_case && c.is_uppercase()).then_some(' '));
            spaced.push(c);
            after_lower_case = c.is_lowercase();
        }
        let words = bare_words(&fold(&spaced));
        if words.ends_with(" at") || words.split(' ').any(|word| TIME_WORDS.contains(&word)) {
            return Some(Self::Quantity);
        }
        let by_part = || WORD_PARTS.iter().find(|(_, parts)| parts.iter().any(|part| words.contains(part)));
        last_in(&words).or_else(|| Some(by_part()?.0))
    }

    /// Reads the end of the folded text before a number. A label does not reach past another number, except for the one
    /// digit that numbers it, as in "SĐT 2:".
    pub(super) fn before(text: &str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let without_index = text.trim_end_matches([' ', ':', '.', ')', '-', '/', '=']).strip_suffix(is_digit);
        let text = without_index.unwrap_or(text);
        let near = text.char_indices().rev().take(REACH_CHARS).take_while(|&(_, c)| !is_digit(c));
        last_in(&bare_words(&text[near.last()?.0..]))
    }

    pub(super) fn is_contact(label: Option<Self>) -> bool {
        matches!(label, Some(Self::Phone | Self::IdNumber))
    }
}

/// Returns the words without accents, with one space between them.
fn bare_words(folded: &str) -> String {
    let bare = strip_accents(folded);
    bare.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn last_in(mut words: &str) -> Option<Label> {
    loop {
        let mut starts = words.rmatch_indices(' ').map(|(at, _)| at + 1).chain([0]).take(2);
        if let Some(&label) = starts.find_map(|start| PHRASES.get(&words[start..])) {
            return Some(label);
        }
        words = words.rsplit_once(' ')?.0;
    }
}
