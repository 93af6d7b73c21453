//! Neighbouring groups of digits that may be one number, and what their spelling shows: a phone, a date or an amount.

use std::ops::Range;

use super::digits::{DigitGroup, Joint};

/// A bank card has this many digits, and the longest phone number one fewer.
const MAX_DIGITS: usize = 16;
const MIN_DIGITS: usize = 7;
const CURRENCIES: [&str; 3] = ["vnd", "vnđ", "usd"];
/// These also start ordinary words, as in "đồng ý", or are shorthand for one.
const AMBIGUOUS_CURRENCIES: [&str; 4] = ["đ", "d", "đồng", "dong"];

pub(super) struct NumberCandidate<'a> {
    pub groups: &'a [DigitGroup],
    pub digits: String,
    pub before: &'a str,
    pub written: &'a str,
    pub after: &'a str,
    /// True if a mark that more often separates two numbers, such as a slash, joins any of its groups.
    pub is_loosely_joined: bool,
    pub has_one_separator: bool,
}

impl<'a> NumberCandidate<'a> {
    /// Returns each run of groups that starts with the first and has enough digits, the shortest first.
    pub fn all_from(text: &'a str, groups: &'a [DigitGroup]) -> Vec<Self> {
        let (mut candidates, mut digits) = (Vec::new(), String::new());
        let (mut is_loosely_joined, mut has_one_separator) = (false, true);
        for (index, group) in groups.iter().enumerate() {
            if let Some(previous) = groups[..index].last() {
                let gap = previous.gap_to(group, text);
                let Some(joint) = previous.joint(gap) else { break };
                is_loosely_joined |= joint == Joint::Loose;
                has_one_separator &= gap == groups[0].gap_to(&groups[1], text);
            }
            digits += &group.digits;
            if digits.len() > MAX_DIGITS {
                break;
            }
            if digits.len() >= MIN_DIGITS {
                let (before, rest) = text.split_at(groups[0].range.start);
                let (written, after) = rest.split_at(group.range.end - before.len());
                let (groups, digits) = (&groups[..=index], digits.clone());
                candidates.push(Self {
                    groups,
                    digits,
                    before,
                    written,
                    after,
                    is_loosely_joined,
                    has_one_separator,
                });
            }
        }
        candidates
    }

    pub fn group_lengths(&self) -> Vec<usize> {
        self.groups.iter().map(|group| group.digits.len()).collect()
    }

    /// Returns the mark that ties this number to a digit before it, as in the 09 of 2026-09-26.
    pub fn mark_after_a_digit(&self) -> Option<char> {
        let mut before = self.before.chars().rev();
        before
            .next()
            .filter(|&mark| ".,:/-".contains(mark) && before.next().is_some_and(|c| c.is_ascii_digit()))
    }

    pub fn continues_after(&self, marks: &[char]) -> bool {
        self.after.strip_prefix(marks).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Returns true if another group of three digits follows, as after the first nine digits of 079 123 456 789.
    pub fn is_part_of_longer(&self) -> bool {
        let next = self.after.strip_prefix([' ', '.', '-', '/']).unwrap_or_default();
        self.groups.len() > 1 && next.bytes().take_while(u8::is_ascii_digit).count() == 3
    }

    /// Returns true if letters and then more digits follow with no space, as in a hash or a product code.
    pub fn is_part_of_a_code(&self) -> bool {
        self.after.chars().take_while(|c| c.is_alphanumeric()).any(|c| c.is_ascii_digit())
    }

    pub fn holds_a_date(&self) -> bool {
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
    pub fn starts_with_a_time_range(&self) -> bool {
        let Some((from, rest)) = self.written.split_once('-') else { return false };
        is_time_of_day(from.trim_end()) && rest.split_whitespace().next().is_some_and(is_time_of_day)
    }

    pub fn is_amount(&self) -> bool {
        let ends_in_thousands = self.written.ends_with(".000") || self.written.ends_with(",000");
        if self.digits.starts_with('0') {
            // No amount starts with 0, but one can follow a day, as in "03 12.000.000".
            return ends_in_thousands && self.written.contains(' ');
        }
        (ends_in_thousands || self.has_currency()) && !(self.has_plus() && self.is_vietnamese_phone())
    }

    fn has_currency(&self) -> bool {
        let after = self.after.trim_start();
        let (unit, rest) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let starts_a_phrase = self.after.starts_with(' ')
            && rest.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_alphabetic));
        CURRENCIES.contains(&unit)
            || (AMBIGUOUS_CURRENCIES.contains(&unit) && (!starts_a_phrase || self.digits.ends_with("000")))
            || after.starts_with(['₫', '$'])
            || self.before.ends_with(['₫', '$'])
    }

    pub fn has_plus(&self) -> bool {
        self.before.trim_end_matches([' ', '(']).ends_with('+')
    }

    pub fn is_vietnamese_phone(&self) -> bool {
        let digits = self.digits.as_str();
        let national =
            ["00840", "0084", "840", "84", "0"].iter().find_map(|prefix| digits.strip_prefix(prefix));
        match national.unwrap_or_default().as_bytes() {
            mobile @ [b'3' | b'5' | b'7' | b'8' | b'9', ..] => mobile.len() == 9,
            // These are landlines, and mobile numbers from before 2018.
            long @ ([b'2', ..] | [b'1', b'2' | b'6' | b'8' | b'9', ..]) => long.len() == 10,
            _ => false,
        }
    }

    /// Recognises the groupings of North America, Japan and Korea, such as (415) 555-0134 and 090-1234-5678.
    pub fn is_grouped_as_a_foreign_phone(&self) -> bool {
        let is_grouped = matches!(
            (self.digits.as_bytes(), &self.group_lengths()[..]),
            ([b'2'..=b'9', ..], [3, 3, 4])
                | ([b'1', b'2'..=b'9', ..], [1, 3, 3, 4])
                | ([b'0', ..], [3, 4, 4])
        );
        is_grouped && !self.digits.ends_with("000")
    }

    /// Returns true if a single letter stands before the digits, as in the passport number C1234567.
    pub fn has_series_letter(&self) -> bool {
        let before_letter = self.before.strip_suffix(|c: char| c.is_ascii_lowercase());
        before_letter.is_some_and(|it| !it.ends_with(char::is_alphanumeric))
    }

    /// The range takes in a passport's letter, a plus sign, and a bracket that the number itself closes.
    pub fn range_with_prefix(&self) -> Range<usize> {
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
