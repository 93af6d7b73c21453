//! A place in folded text, for the readers of amounts and dates.

use std::ops::RangeInclusive;

/// Holds the text that is still to be read. Each method skips one space before what it reads.
#[derive(Clone, Copy)]
pub(super) struct TextCursor<'a>(pub &'a str);

impl<'a> TextCursor<'a> {
    pub fn is_at_end(self) -> bool {
        self.0.is_empty()
    }

    /// Runs `read`, and goes back to where it started if that fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = read(&mut ahead)?;
        *self = ahead;
        Some(value)
    }

    /// Reads the first of `options` that comes next, so a longer option must be listed before its own beginning.
    pub fn one_of<'o>(&mut self, options: &[&'o str]) -> Option<&'o str> {
        let rest = self.0.trim_start();
        let option = options.iter().find(|option| rest.starts_with(**option))?;
        self.0 = &rest[option.len()..];
        Some(option)
    }

    /// Reads all the characters that are `wanted`, and fails if there is none.
    pub fn run_of(&mut self, wanted: impl Fn(char) -> bool) -> Option<&'a str> {
        let rest = self.0.trim_start();
        let (run, after) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
        (!run.is_empty()).then(|| {
            self.0 = after;
            run
        })
    }

    pub fn digits(&mut self, count: RangeInclusive<usize>) -> Option<&'a str> {
        self.attempt(|text| text.run_of(|c| c.is_ascii_digit()).filter(|run| count.contains(&run.len())))
    }

    pub fn integer(&mut self, digit_count: RangeInclusive<usize>) -> Option<u32> {
        self.digits(digit_count)?.parse().ok()
    }
}
