//! Folded text that remembers where each part came from.

use std::ops::Range;

use unicode_normalization::{
    IsNormalized, UnicodeNormalization, char::canonical_combining_class, is_nfc_quick,
};

use super::{plain, push_folded};

/// The result of [`fold`](super::fold), from which a match can be mapped back to the original spelling.
pub struct Folded<'a> {
    original: &'a str,
    folded: String,
    /// For each byte of `folded`, the bytes of `original` that its character came from.
    sources: Vec<Range<usize>>,
}

impl<'a> Folded<'a> {
    pub fn new(original: &'a str) -> Self {
        let (plain, plain_sources) = plain_with_sources(original);
        let (mut folded, mut char_sources) = (String::new(), Vec::new());
        let mut start = plain.len() - plain.trim_start().len();
        let end = plain.trim_end().len();
        while start < end {
            // Normalising reorders and joins the characters of such a cluster, so they share one source.
            let rest = &plain[start..end];
            let len =
                rest.char_indices().skip(1).find(|&(_, c)| starts_cluster(c)).map_or(rest.len(), |it| it.0);
            for next in rest[..len].to_lowercase().nfc() {
                if !(next.is_whitespace() && folded.ends_with(' ')) {
                    push_folded(&mut folded, if next.is_whitespace() { ' ' } else { next });
                    char_sources.push(plain_sources[start].start..plain_sources[start + len - 1].end);
                }
            }
            start += len;
        }
        let for_each_byte = |(c, source): (char, Range<usize>)| std::iter::repeat_n(source, c.len_utf8());
        let sources = folded.chars().zip(char_sources).flat_map(for_each_byte).collect();
        Self { original, folded, sources }
    }

    pub fn as_str(&self) -> &str {
        &self.folded
    }

    /// Returns the original spelling of a range of [`as_str`](Self::as_str).
    pub fn original(&self, range: Range<usize>) -> &'a str {
        &self.original[self.original_range(range)]
    }

    /// Returns where a range of [`as_str`](Self::as_str) lies in the original, or `0..0` if it is empty or out of bounds.
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        let sources = self.sources.get(range).unwrap_or_default();
        sources.first().zip(sources.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }
}

/// Returns the plain text, and for each of its bytes the bytes of `original` that it came from.
fn plain_with_sources(original: &str) -> (String, Vec<Range<usize>>) {
    let (mut plain, mut sources) = (String::new(), Vec::<Range<usize>>::new());
    for (at, next) in original.char_indices() {
        let unchanged = plain::push(&mut plain, next);
        let start = sources.get(unchanged).map_or(at, |replaced| replaced.start);
        sources.truncate(unchanged);
        sources.resize(plain.len(), start..at + next.len_utf8());
    }
    (plain, sources)
}

/// Returns true if NFC never joins `c` to what precedes it.
fn starts_cluster(c: char) -> bool {
    canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) == IsNormalized::Yes
}
