//! Which columns must not be learned from, judged by their names in English and Vietnamese and by their values.

use chrono::{DateTime, Utc};
use domain::values::notation::Notation;

use super::{
    bins::{self, Binned},
    column::{Column, Value},
    conditions::Kind,
    fixed_dates, leaks,
    sample::LeadSample,
};
use crate::{
    learn::UNMATCHED,
    wording::{bare_words, has_phrase, is_phrase},
};

/// Each attribute, with the words that name it and the values that reveal it under any name.
const SENSITIVE: [(&str, &str, &str); 5] = [
    (
        "gender",
        "gender, sex, gioi tinh, gioitinh, salutation, honorific, pronoun, pronouns, danh xung, xung ho, male, female",
        "male, female, m, f, man, woman, men, women, boy, girl, nam, nu, mr, mrs, ms, miss, anh, chi, ong, ba",
    ),
    (
        "religion",
        "religion, religious, faith, ton giao, tongiao, tin nguong",
        "christian, catholic, protestant, muslim, islam, buddhist, buddhism, hindu, jewish, phat giao, cong giao, \
         thien chua, tin lanh, cao dai, hoa hao",
    ),
    (
        "ethnicity",
        "ethnic, ethnicity, race, racial, caste, dan toc, dantoc, sac toc, chung toc",
        "white, black, asian, caucasian, hispanic, latino, african american, kinh, tay, nung, muong, khmer, h mong",
    ),
    (
        "health",
        "health, medical, disability, disabilities, disabled, diagnosis, disease, illness, pregnant, pregnancy, \
         allergy, allergies, hiv, diabetes, bmi, blood type, special needs, suc khoe, suckhoe, benh, khuyet tat, di ung",
        "diabetes, asthma, hypertension, cancer, depression",
    ),
    ("sexual orientation", "sexual, sexuality, lgbt", "heterosexual, homosexual, bisexual, gay, lesbian"),
];
/// These measure a business, not a person.
const NOT_SENSITIVE: &str = "health score, account health, lead health, deal health, customer health";

/// A name is a person's if its words are only these. `Campaign Name` is a category.
const NAME_WORDS: &str = "name, ten, surname, firstname, lastname, fullname, hoten, nickname";
const PERSON_WORDS: &str = "full, first, last, middle, given, family, customer, client, lead, contact, student, parent, \
    child, person, user, display, s, of, ho, va, dem, khach, hang, kh, hoc, vien, sinh, hv, phu, huynh, be, lien, he, \
    nguoi, ph, hs, bo, me, cha, con, mother, father, guardian";
const COMMON_SURNAMES: &str =
    "nguyen, tran, le, pham, hoang, huynh, phan, vu, vo, dang, bui, do, ho, ngo, duong, ly";
const CONTACT_WORDS: &str = "email, e mail, phone, mobile, telephone, tel, cell, fax, whatsapp, zalo, skype, linkedin, \
    address, street, ip, sdt, dien thoai, di dong, dia chi";
const ID_WORDS: &str = "id, uuid, guid, code, zip, zipcode, postcode, postal, ma, stt";
const TEXT_WORDS: &str = "note, notes, comment, comments, description, remark, remarks, message, feedback, summary, ghi chu, noi dung, mo ta";

#[derive(Debug, thiserror::Error)]
pub enum Reason {
    #[error("ignored with --ignore")]
    Ignored,
    #[error("it has no name of its own for a rule to read it by")]
    NoNameOfItsOwn,
    #[error("it is blank for every lead")]
    Empty,
    #[error("it is the same for every lead")]
    Constant,
    #[error("its dates cannot be read: {0}")]
    UnclearDates(String),
    #[error("it has dates, such as \"{0}\", but too few are readable as ages. Export them as YYYY-MM-DD")]
    FixedDates(String),
    #[error("an id, unique to each lead")]
    Id,
    #[error("a person's name")]
    Name,
    #[error("contact details")]
    Contact,
    #[error("free text")]
    FreeText,
    #[error("too few leads share a value to learn from it")]
    TooVaried,
    #[error("a sensitive attribute: {0}")]
    Sensitive(&'static str),
    #[error("a likely leak: {0}")]
    Leak(String),
}

/// The column's features, or why it is left out.
pub fn screen(
    column: &Column,
    notation: Notation,
    as_of: DateTime<Utc>,
    sample: &LeadSample,
) -> Result<Vec<Binned>, Reason> {
    if let Some(reason) = personal_data(column) {
        return Err(reason);
    }
    let binned = bins::bin(column, notation, as_of)?;
    let unusable = match &binned[0].meaning.kind {
        Kind::Numbers { is_whole: true, .. } if is_serial_number(column) => Some(Reason::Id),
        Kind::Numbers { .. }
            if has_phrase(&column.words, CONTACT_WORDS) && column.share(has_phone_digits) >= 0.5 =>
        {
            Some(Reason::Contact)
        }
        Kind::Categories { .. } => unusable_text(column, &binned[0]),
        Kind::Choice { .. } if is_named_as_text(column) => Some(Reason::FreeText),
        _ => None,
    };
    let unusable =
        fixed_dates::find(column, &binned[0].meaning.kind, as_of).map(Reason::FixedDates).or(unusable);
    // A leak is the more useful reason to know of, since it may be in other rule sets too.
    match leaks::find(column, &binned, sample).map(Reason::Leak).or(unusable) {
        Some(reason) => Err(reason),
        None => Ok(binned),
    }
}

pub fn is_named_as_id(column: &Column) -> bool {
    has_phrase(&column.words, ID_WORDS)
        || column.words.ends_with(" no")
        || is_phrase(&column.words, "lead number, customer number, record number")
}

fn personal_data(column: &Column) -> Option<Reason> {
    let words = &column.words;
    let sensitive = SENSITIVE.iter().find(|(_, names, values)| {
        let is_telling = |value: &Value| is_phrase(&bare_words(value.text), values);
        // One such value, like the size M, is no proof.
        let by_values = column.values.len() <= 60
            && column.real_values().filter(|it| is_telling(it)).count() >= 2
            && column.share(is_telling) >= 0.6;
        by_values || (has_phrase(words, names) && !has_phrase(words, NOT_SENSITIVE))
    });
    let names_a_person = has_phrase(words, NAME_WORDS)
        && words.split(' ').all(|word| is_phrase(word, NAME_WORDS) || is_phrase(word, PERSON_WORDS));
    match sensitive {
        Some((attribute, ..)) => Some(Reason::Sensitive(attribute)),
        None if names_a_person || (column.values.len() > 50 && column.share(is_vietnamese_name) >= 0.7) => {
            Some(Reason::Name)
        }
        None => (column.share(|value| is_email(value.text) || is_phone(value.text)) >= 0.5)
            .then_some(Reason::Contact),
    }
}

fn is_vietnamese_name(value: &Value) -> bool {
    let is_short_phrase = (1..=4).contains(&value.text.matches(' ').count())
        && !value.text.contains(|c: char| c.is_ascii_digit());
    is_short_phrase
        && bare_words(value.text).split(' ').next().is_some_and(|first| is_phrase(first, COMMON_SURNAMES))
}

fn is_email(text: &str) -> bool {
    text.split_once('@')
        .is_some_and(|(user, host)| !user.is_empty() && host.contains('.') && !host.contains(' '))
}

/// Amounts and dates have as many digits, but do not start as a phone number does.
fn is_phone(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_fraction = text.starts_with("0.");
    let starts_as_phone =
        (text.starts_with(['+', '0', '(']) && !is_fraction) || text.split('-').map(str::len).eq([3, 3, 4]);
    starts_as_phone
        && (9..=15).contains(&digits)
        && text.chars().all(|c| c.is_ascii_digit() || " +-.()".contains(c))
}

/// A spreadsheet drops the leading 0 of a phone number.
fn has_phone_digits(value: &Value) -> bool {
    value.text.bytes().filter(u8::is_ascii_digit).count() >= 7
}

fn is_unique(column: &Column) -> bool {
    column.real_values().count() as f64 >= 0.9 * column.filled() as f64
}

/// Whole numbers that differ for each lead, and are close together, in order, or all of one great length.
fn is_serial_number(column: &Column) -> bool {
    let numbers: Vec<f64> = column.real_values().filter_map(|value| value.text.parse().ok()).collect();
    let (low, high) =
        numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let is_dense = high - low < 3.0 * numbers.len() as f64;
    let never_repeats = numbers.len() as u64 == column.filled();
    let is_in_order = never_repeats && (numbers.is_sorted() || numbers.iter().rev().is_sorted());
    let is_long_code = never_repeats && low >= 1e8 && low.log10().floor() == high.log10().floor();
    numbers.len() >= 20 && is_unique(column) && (is_dense || is_in_order || is_long_code)
}

fn is_named_as_text(column: &Column) -> bool {
    has_phrase(&column.words, TEXT_WORDS)
        && column.share(|value| value.text.split_whitespace().count() >= 3) >= 0.5
}

fn unusable_text(column: &Column, binned: &Binned) -> Option<Reason> {
    let bins = binned.feature.bins.iter().zip(&column.codes);
    let listed = bins
        .filter(|&(&bin, &code)| bin != UNMATCHED && !column.values[code as usize].is_placeholder)
        .count();
    let listed_share = listed as f64 / column.filled().max(1) as f64;
    let is_prose = column.share(|value| value.text.split_whitespace().count() >= 5) >= 0.5;
    let is_varied = column.share(|value| value.tally.leads < bins::MIN_CATEGORY_LEADS) >= 0.5;
    let reasons = [
        (is_named_as_text(column) || (is_prose && is_varied), Reason::FreeText),
        (is_varied && has_phrase(&column.words, CONTACT_WORDS), Reason::Contact),
        (is_varied && has_phrase(&column.words, NAME_WORDS) && is_unique(column), Reason::Name),
        (column.filled() >= 20 && is_unique(column), Reason::Id),
        (listed_share < 0.05, Reason::TooVaried),
    ];
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}
