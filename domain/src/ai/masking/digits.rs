//! Splits folded text into groups of digits, also where people disguise them to get past a chat filter.

use std::ops::Range;

use crate::values::text::is_letter;

/// Returns the digit that a word spells, in Vietnamese with or without accents, or in English.
fn spelled_digit(word: &str) -> Option<char> {
    Some(match word {
        "không" | "khong" | "zero" => '0',
        "một" | "mốt" | "mot" | "one" => '1',
        "hai" | "two" => '2',
        "ba" | "three" => '3',
        "bốn" | "tư" | "bon" | "four" => '4',
        "năm" | "lăm" | "nam" | "five" => '5',
        "sáu" | "sau" | "six" => '6',
        "bảy" | "bẩy" | "bay" | "seven" => '7',
        "tám" | "tam" | "eight" => '8',
        "chín" | "chin" | "nine" => '9',
        _ => return None,
    })
}

/// People write these words for a dot or a dash between digits.
const SPELLED_MARKS: [&str; 6] = ["chấm", "cham", "gạch", "gach", "dot", "dash"];

/// A digit emoji leaves this character after its digit.
const KEYCAP: char = '\u{20e3}';

/// An unbroken run of digits, or one digit spelled as a word.
pub(super) struct DigitGroup {
    pub(super) range: Range<usize>,
    pub(super) digits: String,
    pub(super) is_spelled: bool,
}

/// The letter o counts as zero where it touches a digit and no other letter, as in "o9o1".
pub(super) fn digit_groups(text: &str) -> Vec<DigitGroup> {
    let mut groups: Vec<DigitGroup> = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let class_of = |c: char| (c.is_ascii_digit(), is_letter(c));
        let class = class_of(first);
        let end = text[start..].find(|c| class_of(c) != class).map_or(text.len(), |length| start + length);
        let (run, range) = (&text[start..end], start..end);
        let is_digit = |c: char| c.is_ascii_digit();
        let touches_digit = text[..start].ends_with(is_digit) || text[end..].starts_with(is_digit);
        if first.is_ascii_digit() || (touches_digit && run.bytes().all(|byte| byte == b'o')) {
            let digits = run.replace('o', "0");
            let end = if text[end..].starts_with(KEYCAP) { end + KEYCAP.len_utf8() } else { end };
            match groups.last_mut().filter(|last| last.range.end == start && !last.is_spelled) {
                Some(last) => {
                    last.range.end = end;
                    last.digits += &digits;
                }
                None => groups.push(DigitGroup { range: start..end, digits, is_spelled: false }),
            }
        } else if let Some(digit) = spelled_digit(run) {
            groups.push(DigitGroup { range, digits: digit.to_string(), is_spelled: true });
        }
        start = end;
    }
    groups
}

/// How the text between two groups ties them into one number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joint {
    /// A space, a dot, a dash or a bracket.
    Usual,
    /// Any other short run of marks, such as a slash, a star or an emoji.
    Loose,
}

impl DigitGroup {
    pub(super) fn gap_to<'a>(&self, next: &Self, text: &'a str) -> &'a str {
        &text[self.range.end..next.range.start]
    }

    /// Returns `None` if a number cannot go on across `gap`, which follows this group.
    pub(super) fn joint(&self, gap: &str) -> Option<Joint> {
        let is_short = gap.chars().nth(3).is_none();
        // Between shorter groups, a comma makes a list of days or classes.
        if (gap == "," && self.digits.len() >= 3) || (is_short && gap.chars().all(|c| " .-_()".contains(c))) {
            return Some(Joint::Usual);
        }
        let is_mark =
            (is_short && !gap.contains(char::is_alphanumeric)) || SPELLED_MARKS.contains(&gap.trim());
        is_mark.then_some(Joint::Loose)
    }
}
