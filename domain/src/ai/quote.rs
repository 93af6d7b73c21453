//! Finds a model's quote in a message, and gives it back as the message spells it.

use std::ops::Range;

use crate::values::text::fold;

/// A message, folded as rule text is and with one space between words.
pub(super) struct Quotable<'a> {
    original: &'a str,
    folded: String,
    words: Vec<Word>,
}

/// Where one word lies in each spelling.
struct Word {
    original: Range<usize>,
    folded_start: usize,
}

impl<'a> Quotable<'a> {
    pub(super) fn new(original: &'a str) -> Self {
        let mut message = Self { original, folded: String::new(), words: Vec::new() };
        let mut start = 0;
        for piece in original.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            if !word.is_empty() {
                if !message.words.is_empty() {
                    message.folded.push(' ');
                }
                message
                    .words
                    .push(Word { original: start..start + word.len(), folded_start: message.folded.len() });
                message.folded.push_str(&fold(word));
            }
            start += piece.len();
        }
        message
    }

    /// `None` where the quote is blank or is not in the message.
    pub(super) fn find(&self, quote: &str) -> Option<&'a str> {
        let quote = Quotable::new(quote).folded;
        let start = self.folded.find(&quote).filter(|_| !quote.is_empty())?;
        self.original
            .get(self.unfold(start)..self.unfold(start + quote.len()))
            .filter(|found| !found.is_empty())
    }

    /// The place in the original that matches a place in the folded text. Folding composes letters and moves tones,
    /// so the two agree only on how many characters the word has up to there, once folded.
    fn unfold(&self, offset: usize) -> usize {
        let word = &self.words[self.words.partition_point(|word| word.folded_start <= offset) - 1];
        let wanted = self.folded[word.folded_start..offset].chars().count();
        let text = &self.original[word.original.clone()];
        let cuts: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let fitting = cuts.partition_point(|&cut| fold(&text[..cut]).chars().count() <= wanted);
        word.original.start + cuts[fitting - 1]
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    fn find<'a>(message: &'a str, quote: &str) -> Option<&'a str> {
        Quotable::new(message).find(quote)
    }

    #[test]
    fn a_quote_comes_back_as_the_message_spells_it() {
        let message = "  Cho em hỏi,\n\nKHOÁ  học\u{a0}Thuỷ dạy (giá bao nhiêu)?";
        assert_eq!(find(message, "hỏi, khóa học thủy"), Some("hỏi,\n\nKHOÁ  học\u{a0}Thuỷ"));
        assert_eq!(find(message, " Giá bao\tnhiêu "), Some("giá bao nhiêu"));
        assert_eq!(find("我想今天就买这个", "今天就买"), Some("今天就买"));
    }

    #[test]
    fn decomposed_letters_keep_their_marks() {
        let decomposed = |text: &str| text.nfd().collect::<String>();
        let message = decomposed("ừ,ổn thì đăng ký.");
        assert_eq!(find(&message, "ổn thì đăng ký"), Some(decomposed("ổn thì đăng ký").as_str()));
    }

    #[test]
    fn an_altered_or_blank_quote_is_not_found() {
        for quote in ["hoc phi", "học... nhiêu", "học phí bao nhiêu vậy", " \n", ""] {
            assert_eq!(find("học phí bao nhiêu", quote), None, "{quote}");
        }
        assert_eq!(find(" ", ""), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn any_run_of_words_is_found_and_no_cut_panics(
            words in prop::collection::vec("[oaeuyOÁóủỷđİΣß\u{301}\u{323}\u{1100}\u{1161}😀.]{1,5}", 1..6),
            skip in 0..5_usize,
        ) {
            let message = words.join(" \n");
            let quote = words[skip.min(words.len() - 1)..].join(" ");
            prop_assert!(find(&message, &quote).is_some());
            find(&message, &message.chars().skip(skip).take(4).collect::<String>());
        }
    }
}
