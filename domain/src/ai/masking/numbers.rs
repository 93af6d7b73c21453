//! Tells phone and ID numbers from amounts and dates, in folded text.

use std::ops::Range;

use super::{
    Contact, Label,
    digits::{DigitGroup, digit_groups},
};

/// The longest international phone number.
const MAX_DIGITS: usize = 15;
const CURRENCIES: [&str; 7] = ["đ", "d", "vnd", "vnđ", "đồng", "dong", "usd"];

/// `field_label` applies to each number that has no label of its own in the text.
pub(super) fn find(text: &str, field_label: Option<Label>) -> Vec<(Range<usize>, Contact)> {
    let groups = digit_groups(text);
    let (mut found, mut next, mut follows_contact) = (Vec::new(), 0, false);
    while next < groups.len() {
        let mut candidates = NumberCandidate::all_from(text, &groups[next..]);
        candidates.retain(|it| it.is_possible() && (follows_contact || !it.starts_inside_a_number()));
        let contact = candidates.first().and_then(|first| {
            let label = Label::before(first.before).or(field_label);
            let by_shape = candidates.iter().find_map(|it| Some((it, it.by_shape(label)?)));
            by_shape.or_else(|| candidates.iter().rev().find_map(|it| Some((it, it.by_label(label)?))))
        });
        follows_contact = contact.is_some();
        next += contact.map_or(1, |(candidate, _)| candidate.groups.len());
        found.extend(contact.map(|(candidate, contact)| (candidate.range_with_prefix(), contact)));
    }
    found
}

/// Neighbouring groups of digits that may be one number.
struct NumberCandidate<'a> {
    groups: &'a [DigitGroup],
    digits: String,
    before: &'a str,
    written: &'a str,
    after: &'a str,
}

impl<'a> NumberCandidate<'a> {
    /// Returns each run of groups that starts with the first and has enough digits, the shortest first.
    fn all_from(text: &'a str, groups: &'a [DigitGroup]) -> Vec<Self> {
        let (mut candidates, mut digits) = (Vec::new(), String::new());
        for (index, group) in groups.iter().enumerate() {
            let is_joined = index == 0 || groups[index - 1].continues_with(group, text);
            if !is_joined || digits.len() + group.digits.len() > MAX_DIGITS {
                break;
            }
            digits += &group.digits;
            if digits.len() >= 7 {
                let (before, rest) = text.split_at(groups[0].range.start);
                let (written, after) = rest.split_at(group.range.end - before.len());
                candidates.push(Self {
                    groups: &groups[..=index],
                    digits: digits.clone(),
                    before,
                    written,
                    after,
                });
            }
        }
        candidates
    }

    fn is_possible(&self) -> bool {
        // One or two number words beside digits are ordinary words: "không" also means "no", and "năm" "year".
        let spelled = self.groups.iter().filter(|group| group.is_spelled).count();
        let ends_inside_a_number = self.groups.len() > 1 && continues_as_number(self.after, &['.', ':']);
        let is_a_time = self.holds_a_date() || self.starts_with_a_time_range();
        !matches!(spelled, 1 | 2) && !ends_inside_a_number && !is_a_time && !self.is_amount()
    }

    /// Returns true for a later part of an amount, a date or a time, such as the 09 of 2026-09-26.
    fn starts_inside_a_number(&self) -> bool {
        let before = self.before.strip_suffix(['.', ',', ':', '/', '-']);
        self.groups[0].digits.len() < 4 && before.is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()))
    }

    fn holds_a_date(&self) -> bool {
        let within = |group: &DigitGroup, limit: u8| {
            group.digits.len() <= 2 && group.digits.parse().is_ok_and(|number| (1..=limit).contains(&number))
        };
        let is_year =
            |group: &DigitGroup| group.digits.len() == 4 && matches!(&group.digits[..2], "19" | "20");
        let is_day = |a, b| (within(a, 31) && within(b, 12)) || (within(a, 12) && within(b, 31));
        self.groups.windows(3).any(|it| {
            (is_day(&it[0], &it[1]) && is_year(&it[2])) || (is_year(&it[0]) && is_day(&it[1], &it[2]))
        })
    }

    /// A class's hours and its day, such as 09.00 - 10.30 12/10, have the ten digits of a mobile number.
    fn starts_with_a_time_range(&self) -> bool {
        let Some((from, rest)) = self.written.split_once('-') else { return false };
        is_time_of_day(from.trim_end()) && rest.split_whitespace().next().is_some_and(is_time_of_day)
    }

    fn is_amount(&self) -> bool {
        let ends_in_thousands = self.written.ends_with(".000") || self.written.ends_with(",000");
        if self.digits.starts_with('0') {
            // No amount starts with 0, but one can follow a day, as in "03 12.000.000".
            return ends_in_thousands && self.written.contains(' ');
        }
        let after = self.after.trim_start();
        let unit = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        (ends_in_thousands && !(self.has_plus() && self.is_vietnamese_phone()))
            || CURRENCIES.contains(&unit)
            || after.starts_with(['₫', '$'])
            || self.before.ends_with(['₫', '$'])
    }

    fn has_plus(&self) -> bool {
        self.before.trim_end_matches([' ', '(']).ends_with('+')
    }

    fn is_vietnamese_phone(&self) -> bool {
        let digits = self.digits.as_str();
        let national =
            ["00840", "0084", "840", "84", "0"].iter().find_map(|prefix| digits.strip_prefix(prefix));
        match national.unwrap_or_default().as_bytes() {
            mobile @ [b'3' | b'5' | b'7' | b'8' | b'9', ..] => mobile.len() == 9,
            // Landlines, and mobile numbers from before 2018.
            long @ ([b'2', ..] | [b'1', b'2' | b'6' | b'8' | b'9', ..]) => long.len() == 10,
            _ => false,
        }
    }

    /// The letter of a passport number, such as C1234567.
    fn has_series_letter(&self) -> bool {
        let before_letter = self.before.strip_suffix(|c: char| c.is_ascii_lowercase());
        before_letter.is_some_and(|it| !it.ends_with(char::is_alphanumeric))
    }

    /// Recognises the numbers that need no label.
    fn by_shape(&self, label: Option<Label>) -> Option<Contact> {
        let (digits, length) = (self.digits.as_str(), self.digits.len());
        let is_round = digits.ends_with("00");
        let is_quantity = !digits.starts_with('0') && !self.has_plus() && label == Some(Label::Quantity);
        if self.is_vietnamese_phone() {
            let is_billions = !digits.starts_with('0') && !self.has_plus() && digits.ends_with("0000");
            let is_amount = is_billions || (is_quantity && is_round);
            return (!is_amount).then_some(Contact::Phone);
        }
        if is_quantity || self.after.starts_with(char::is_alphabetic) {
            return None;
        }
        let is_whole = self.groups.len() == 1;
        let is_evenly_grouped = self
            .groups
            .iter()
            .all(|it| it.digits.len() * self.groups.len() == length && it.digits.len() >= 3);
        let has_leading_zero = digits.starts_with('0') && !digits.starts_with("000");
        let is_number = match length {
            7 | 8 => return (is_whole && self.has_series_letter() && !is_round).then_some(Contact::IdNumber),
            // An old ID card, or a mobile number whose 0 a spreadsheet has dropped.
            9 if !has_leading_zero => {
                let has_fraction = continues_as_number(self.after, &['.', ',']);
                is_evenly_grouped
                    && !is_round
                    && !has_fraction
                    && !self.written.contains(['.', ','])
                    && !self.is_part_of_longer()
            }
            // A citizen's ID, a tax code, or a mistyped phone number.
            9..=13 => has_leading_zero && is_evenly_grouped && !self.is_part_of_longer(),
            _ => false,
        };
        is_number.then_some(if label == Some(Label::Phone) { Contact::Phone } else { Contact::IdNumber })
    }

    /// Returns true if another group of three digits follows, as after the first nine digits of 079 123 456 789.
    fn is_part_of_longer(&self) -> bool {
        let next = self.after.strip_prefix([' ', '.', '-']).unwrap_or_default();
        self.groups.len() > 1 && next.bytes().take_while(u8::is_ascii_digit).count() == 3
    }

    /// Recognises a number of any shape by what stands before it.
    fn by_label(&self, label: Option<Label>) -> Option<Contact> {
        let is_round = !self.digits.starts_with('0') && self.digits.ends_with("0000");
        match label {
            _ if self.digits.len() < 8 || is_round => None,
            Some(Label::IdNumber) => Some(Contact::IdNumber),
            Some(Label::Phone) => Some(Contact::Phone),
            _ => (self.has_plus() && self.digits.len() >= 10).then_some(Contact::Phone),
        }
    }

    /// Takes in a passport's letter, a plus sign, and a bracket that the number itself closes.
    fn range_with_prefix(&self) -> Range<usize> {
        let mut before = self.before;
        if self.digits.len() <= 8 && self.has_series_letter() {
            before = &before[..before.len() - 1];
        }
        before = before.strip_suffix('+').unwrap_or(before);
        if self.written.contains(')') && !self.written.contains('(') {
            before = before.strip_suffix('(').unwrap_or(before);
        }
        before.len()..self.before.len() + self.written.len()
    }
}

fn is_time_of_day(text: &str) -> bool {
    let is_below = |part: &str, limit: u8| part.len() == 2 && part.parse::<u8>().is_ok_and(|it| it < limit);
    text.split_once('.').is_some_and(|(hours, minutes)| is_below(hours, 24) && is_below(minutes, 60))
}

fn continues_as_number(after: &str, separators: &[char]) -> bool {
    after.strip_prefix(separators).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
