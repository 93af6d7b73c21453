//! Splits folded text into groups of digits, also where people disguise them to get past a chat filter.

use std::ops::Range;

const DIGIT_WORDS: [&str; 10] = ["không", "một", "hai", "ba", "bốn", "năm", "sáu", "bảy", "tám", "chín"];

/// What a digit emoji leaves after its digit.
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
        let is_alike = |c: char| {
            (c.is_ascii_digit(), c.is_alphabetic()) == (first.is_ascii_digit(), first.is_alphabetic())
        };
        let end = text[start..].find(|c| !is_alike(c)).map_or(text.len(), |length| start + length);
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
        } else if let Some(digit) = DIGIT_WORDS.iter().position(|&word| word == run) {
            groups.push(DigitGroup { range, digits: digit.to_string(), is_spelled: true });
        }
        start = end;
    }
    groups
}

impl DigitGroup {
    /// Returns true if only a short separator stands between this group and `next`, so both may be one number.
    pub(super) fn continues_with(&self, next: &Self, text: &str) -> bool {
        match &text[self.range.end..next.range.start] {
            // Between shorter groups, a comma makes a list of days or classes.
            "," => self.digits.len() >= 3,
            gap => gap.len() <= 3 && gap.chars().all(|c| " .-_()".contains(c)),
        }
    }
}
