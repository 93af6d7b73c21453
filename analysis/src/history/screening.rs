//! Which columns must not be learned from, judged by their names in English and Vietnamese and by their values.

use domain::{rules::Field, values::key::loosen};

use super::{Column, Content, History, Leak, Value, late::NewLeads, leaks};
use crate::{
    sheet::is_birth_date,
    words::{bare_words, has_phrase, is_phrase},
};

/// Each attribute, with the words that name it and the values that reveal it under any name.
const SENSITIVE: [(Sensitive, &str, &str); 5] = [
    (
        Sensitive::Gender,
        "gender, sex, gioi tinh, gioitinh, salutation, honorific, pronoun, pronouns, danh xung, xung ho, male, female",
        "male, female, m, f, man, woman, men, women, boy, girl, nam, nu, mr, mrs, ms, miss, anh, chi, ong, ba",
    ),
    (
        Sensitive::Religion,
        "religion, religious, faith, ton giao, tongiao, tin nguong",
        "christian, catholic, protestant, muslim, islam, buddhist, buddhism, hindu, jewish, phat giao, cong giao, \
         thien chua, tin lanh, cao dai, hoa hao",
    ),
    (
        Sensitive::Ethnicity,
        "ethnic, ethnicity, race, racial, caste, dan toc, dantoc, sac toc, chung toc",
        "white, black, asian, caucasian, hispanic, latino, african american, kinh, tay, nung, muong, khmer, h mong",
    ),
    (
        Sensitive::Health,
        "health, medical, disability, disabilities, disabled, diagnosis, disease, illness, pregnant, pregnancy, \
         allergy, allergies, hiv, diabetes, bmi, blood type, special needs, suc khoe, suckhoe, benh, khuyet tat, di ung",
        "diabetes, asthma, hypertension, cancer, depression",
    ),
    (
        Sensitive::SexualOrientation,
        "sexual, sexuality, lgbt",
        "heterosexual, homosexual, bisexual, gay, lesbian",
    ),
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
const STAFF_WORDS: &str = "deal owner, lead owner, contact owner, record owner, owner name, owner id, assigned, assignee, \
    sales rep, sales agent, salesperson, counsellor, counselor, phu trach, tu van vien, nhan vien, tvv";
const SUBJECT_FIELD: &str = "ems_lead_id";
/// A value that fewer leads share is rare.
const MIN_COMMON_LEADS: u64 = 3;

/// What the user says about columns, by their names.
#[derive(Default)]
pub struct Choices {
    pub ignore: Vec<String>,
    /// These are learned from although they would be left out.
    pub keep: Vec<String>,
}

pub struct Screening {
    /// The positions of the history's columns that may be learned from.
    pub usable: Vec<usize>,
    /// The positions of the kept columns of free text, whose phrases are learned from.
    pub free_text: Vec<usize>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug)]
pub struct LeftOut {
    pub column: String,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Ignored,
    NoNameOfItsOwn,
    Empty,
    Constant,
    /// A lead's dates tell how long it has had to convert, and when it was last worked on.
    Dates,
    UnclearDates,
    UnclearNumbers,
    Id,
    Name,
    Contact,
    FreeText,
    /// A lead is often given to someone else as it nears the sale.
    Staff,
    TooVaried,
    Sensitive(Sensitive),
    Leak(Leak),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sensitive {
    Gender,
    Religion,
    Ethnicity,
    Health,
    SexualOrientation,
}

impl Choices {
    pub(super) fn keeps(&self, column: &Column) -> bool {
        is_among(column.name(), &self.keep)
    }
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|other| loosen(other) == loosen(name))
}

impl Screening {
    pub fn new(history: &History, choices: &Choices) -> Self {
        let new_leads = NewLeads::of(history);
        let mut screening = Self { usable: Vec::new(), free_text: Vec::new(), left_out: Vec::new() };
        for (position, column) in history.columns().iter().enumerate() {
            let reason = match column {
                _ if is_among(column.name(), &choices.ignore) => Some(Reason::Ignored),
                _ if choices.keeps(column) || column.field.activity().is_some() => unreadable(column),
                // A leak is the more useful reason to know of, since it may be in other rule sets too.
                _ => personal_data(column)
                    .or_else(|| leaks::find_among(column, history, &new_leads).map(Reason::Leak))
                    .or_else(|| unsuitable(column))
                    .or_else(|| unreadable(column)),
            };
            match reason {
                Some(reason) => screening.left_out.push(LeftOut { column: column.name().to_owned(), reason }),
                None if choices.keeps(column) && is_free_text(column) => screening.free_text.push(position),
                None => screening.usable.push(position),
            }
        }
        screening
    }

    /// Every profile of a snapshot repeats its lead's `subject_ref`, which is never learned from.
    pub fn of_snapshots(history: &History, choices: &Choices) -> Self {
        let mut screening = Self::new(history, choices);
        screening.usable.retain(|&column| history.columns()[column].name() != SUBJECT_FIELD);
        // Nobody sent the figures of activity, so nobody needs to hear that one is the same for all leads.
        screening.left_out.retain(|it| it.column != SUBJECT_FIELD && !it.column.starts_with("activity."));
        screening
    }

    /// Returns true if these leads have another value in `field` than they had when they were new, as far as is known.
    pub fn hides(&self, field: &Field) -> bool {
        let name = loosen(field.profile_path().unwrap_or(field.as_str()));
        let is_hindsight =
            |it: &&LeftOut| matches!(it.reason, Reason::Ignored | Reason::Dates | Reason::Leak(_));
        self.left_out.iter().filter(is_hindsight).any(|it| loosen(&it.column) == name)
    }
}

/// No rule can be made of such a column, even where it is kept.
fn unreadable(column: &Column) -> Option<Reason> {
    match &column.content {
        _ if column.filled().leads == 0 => Some(Reason::Empty),
        _ if column.values.iter().filter(|value| value.tally.leads > 0).count() < 2 => Some(Reason::Constant),
        Content::Dates { moments, .. } if 2 * moments.iter().flatten().count() < moments.len() - 1 => {
            Some(Reason::UnclearDates)
        }
        Content::UnclearNumbers => Some(Reason::UnclearNumbers),
        _ => None,
    }
}

fn unsuitable(column: &Column) -> Option<Reason> {
    let is_named_as_contact = has_phrase(&column.words, CONTACT_WORDS);
    match column.content {
        _ if column.filled().leads == 0 => None,
        Content::Dates { .. } => (!is_birth_date(column.name())).then_some(Reason::Dates),
        _ if has_phrase(&column.words, STAFF_WORDS) || column.words == "owner" => Some(Reason::Staff),
        Content::Numbers(_) if is_serial_number(column) => Some(Reason::Id),
        Content::Numbers(_) if column.share(is_long_code) >= 0.9 => Some(Reason::Id),
        Content::Numbers(_) if is_named_as_contact && column.share(has_phone_digits) >= 0.5 => {
            Some(Reason::Contact)
        }
        Content::Text => unsuitable_text(column),
        Content::Lists { .. } if is_named_as_text(column) => Some(Reason::FreeText),
        _ => None,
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
        let is_telling = |value: &Value| is_phrase(&bare_words(&value.text()), values);
        // One such value, like the size M, is no proof.
        let by_values = column.values.len() <= 60
            && column.filled_values().filter(|it| is_telling(it)).count() >= 2
            && column.share(is_telling) >= 0.6;
        by_values || (has_phrase(words, names) && !has_phrase(words, NOT_SENSITIVE))
    });
    let names_a_person = has_phrase(words, NAME_WORDS)
        && words.split(' ').all(|word| is_phrase(word, NAME_WORDS) || is_phrase(word, PERSON_WORDS));
    match sensitive {
        Some((attribute, ..)) => Some(Reason::Sensitive(*attribute)),
        None if names_a_person || (column.values.len() > 50 && column.share(is_vietnamese_name) >= 0.7) => {
            Some(Reason::Name)
        }
        None => (column.share(|value| is_email(&value.text()) || is_phone(&value.text())) >= 0.5)
            .then_some(Reason::Contact),
    }
}

fn is_vietnamese_name(value: &Value) -> bool {
    let is_short_phrase = (1..=4).contains(&value.text().matches(' ').count())
        && !value.text().contains(|c: char| c.is_ascii_digit());
    is_short_phrase
        && bare_words(&value.text()).split(' ').next().is_some_and(|first| is_phrase(first, COMMON_SURNAMES))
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
    value.text().bytes().filter(u8::is_ascii_digit).count() >= 7
}

/// No amount has so many digits.
fn is_long_code(value: &Value) -> bool {
    value.text().bytes().take_while(u8::is_ascii_digit).count() >= 15
}

fn is_unique(column: &Column) -> bool {
    column.filled_values().count() as f64 >= 0.9 * column.filled().leads as f64
}

/// Whole numbers that differ for each lead, and are close together, in order, or all of one great length.
fn is_serial_number(column: &Column) -> bool {
    let numbers: Vec<f64> = column.filled_values().filter_map(|value| value.text().parse().ok()).collect();
    let (low, high) =
        numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let is_dense = high - low < 3.0 * numbers.len() as f64;
    let never_repeats = numbers.len() as u64 == column.filled().leads;
    let is_in_order = never_repeats && (numbers.is_sorted() || numbers.iter().rev().is_sorted());
    let is_of_one_length = never_repeats && low >= 1e8 && low.log10().floor() == high.log10().floor();
    numbers.len() >= 20
        && numbers.iter().all(|it| it.fract() == 0.0)
        && is_unique(column)
        && (is_dense || is_in_order || is_of_one_length)
}

fn is_free_text(column: &Column) -> bool {
    let has_sentences = column.share(|value| value.text().split_whitespace().count() >= 3) >= 0.5;
    let is_varied = column.share(|value| value.tally.leads < 2 * MIN_COMMON_LEADS) >= 0.5;
    matches!(column.content, Content::Text | Content::Lists { .. })
        && (is_named_as_text(column) || (has_sentences && is_varied))
}

fn is_named_as_text(column: &Column) -> bool {
    has_phrase(&column.words, TEXT_WORDS)
        && column.share(|value| value.text().split_whitespace().count() >= 3) >= 0.5
}

fn unsuitable_text(column: &Column) -> Option<Reason> {
    let common = column.share(|value| value.tally.leads >= MIN_COMMON_LEADS);
    let is_prose = column.share(|value| value.text().split_whitespace().count() >= 5) >= 0.5;
    let is_varied = column.share(|value| value.tally.leads < 2 * MIN_COMMON_LEADS) >= 0.5;
    let reasons = [
        (is_named_as_text(column) || (is_prose && is_varied), Reason::FreeText),
        (is_varied && has_phrase(&column.words, CONTACT_WORDS), Reason::Contact),
        (is_varied && has_phrase(&column.words, NAME_WORDS) && is_unique(column), Reason::Name),
        (column.filled().leads >= 20 && is_unique(column), Reason::Id),
        (common < 0.15, Reason::TooVaried),
    ];
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}
