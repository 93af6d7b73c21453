//! Finds a model's quote in a message, and returns it as the message spells it.

use std::ops::Range;

use super::{masking::SentText, quote_edges::QuoteEdges};
use crate::{
    lead::OwnText,
    values::text::{Folded, fold},
};

const MAX_QUOTE_CHARS: usize = 300;

/// A message, prepared for looking up quotes. As for rules, only the sender's own text counts, and it is folded.
pub(super) struct Quotable<'a, 'message> {
    text: &'a SentText<'message>,
    own: OwnText<'a>,
    folded: String,
    /// For each byte of `folded`, the bytes of `text` that its character came from.
    sources: Vec<Range<usize>>,
    edges: QuoteEdges,
}

pub(super) struct FoundQuote<'a, 'message> {
    /// Where it is in the folded message.
    pub(super) range: Range<usize>,
    /// The quote as the provider got it, with any placeholders.
    pub(super) sent: &'a str,
    pub(super) original: &'message str,
}

impl<'a, 'message> Quotable<'a, 'message> {
    pub(super) fn new(text: &'a SentText<'message>) -> Self {
        let own = OwnText::of(text.as_str());
        let mapped = Folded::new(own.as_str());
        let folded = mapped.as_str().to_owned();
        let sources = (0..folded.len()).map(|at| mapped.original_range(at..at + 1)).collect();
        Self { text, edges: QuoteEdges::of(own.as_str(), &folded), own, folded, sources }
    }

    /// Returns the first occurrence that is a fair quote, shortened to the limit if it is longer.
    pub(super) fn find(&self, quote: &str) -> Option<FoundQuote<'a, 'message>> {
        // The replacement character is what remains of an emoji that the model cut in half.
        let quote = fold(OwnText::of(quote.trim().trim_matches(char::REPLACEMENT_CHARACTER)).as_str());
        if quote.chars().all(|c| c.is_ascii_punctuation() || c == ' ') {
            return None;
        }
        let message = self.folded.as_str();
        let start = message.char_indices().map(|(at, _)| at).find(|&at| {
            message[at..].starts_with(&quote)
                && self.edges.may_start(message, at)
                && self.edges.may_end(message, at + quote.len())
        })?;
        let ends = quote.char_indices().take(MAX_QUOTE_CHARS).filter(|&(_, c)| c != ' ');
        let ends: Vec<_> = ends.map(|(at, c)| start + at + c.len_utf8()).collect();
        ends.into_iter()
            .rev()
            .filter(|&end| self.edges.may_end(message, end))
            .filter_map(|end| self.part(start..end))
            .find(|found| found.original.chars().count() <= MAX_QUOTE_CHARS)
    }

    /// Returns `None` if quoted history lies within it, which the sender did not write.
    fn part(&self, range: Range<usize>) -> Option<FoundQuote<'a, 'message>> {
        let sent = self.sources[range.start].start..self.sources[range.end - 1].end;
        if self.own.has_history_in(&sent) {
            return None;
        }
        Some(FoundQuote {
            range,
            sent: &self.text.as_str()[sent.clone()],
            original: self.text.original(sent),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    fn find<'a>(message: &'a str, quote: &str) -> Option<&'a str> {
        Quotable::new(&SentText::new(message, false, None)).find(quote).map(|found| found.original)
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

    #[test]
    fn a_part_of_a_word_or_number_is_not_a_quote() {
        for (message, quote) in [
            ("I am unable to pay", "able to pay"),
            ("I can't come", "I can"),
            ("I can’t come", "I can"),
            ("I can't come", "t come"),
            ("ngân sách 15 triệu", "5 triệu"),
            ("ngân sách 1,5 triệu", "5 triệu"),
            ("tầm 5-7 triệu", "7 triệu"),
            ("giá 1.500.000", "500.000"),
            ("giá 1.500.000", ".500.000"),
            ("giá 1.500.000", "giá 1.500"),
            ("giá 1 500 000", "500 000"),
            ("hẹn 12/10", "hẹn 12"),
            ("1tr5 thôi", "1tr"),
            ("Sao vậy?", "?"),
        ] {
            assert_eq!(find(message, quote), None, "{quote} in {message}");
        }
    }

    #[test]
    fn a_quote_is_never_cut_off_from_its_negator() {
        for (message, quote) in [
            ("Chị không quan tâm", "quan tâm"),
            ("chi ko muon dang ky dau", "dang ky"),
            ("Em chưa có nhu cầu", "có nhu cầu"),
            ("I am not able to pay", "able to pay"),
            ("I don't want to enrol", "want to enrol"),
            ("I don't think I can pay this month", "I can pay"),
            ("Chị không nghĩ là chị sẽ đăng ký", "chị sẽ đăng ký"),
            ("It is non-refundable", "refundable"),
            ("I will not pay", "I will"),
            ("Em đóng học phí không nổi.", "Em đóng học phí"),
            ("我不想买", "想买"),
            ("Cho chị hủy đăng ký", "đăng ký"),
            ("Đăng ký thì thôi em ạ", "Đăng ký"),
            ("Không trả góp được hả em?", "trả góp được"),
            ("Chị <b>không</b> đăng ký nữa", "đăng ký nữa"),
        ] {
            assert_eq!(find(message, quote), None, "{quote} in {message}");
            assert_eq!(find(message, message), Some(message));
        }
    }

    #[test]
    fn a_negator_or_a_longer_number_elsewhere_does_not_matter() {
        for (message, quote) in [
            ("Có trả góp không? Chị đăng ký luôn", "Có trả góp"),
            ("Có trả góp không? Chị đăng ký luôn", "Chị đăng ký luôn"),
            ("Không, chị muốn học tối", "muốn học tối"),
            ("I'm not sure about Friday but I will enrol", "I will enrol"),
            ("I want mornings not evenings", "I want mornings"),
            ("Không phải 15 triệu, chỉ 5 triệu.", "5 triệu"),
            ("Học phí 1.500.000.", "1.500.000"),
            ("She said 'sign me up'", "sign me up"),
            ("อยากสมัครเรียน", "สมัคร"),
        ] {
            assert_eq!(find(message, quote), Some(quote), "{message}");
        }
    }

    #[test]
    fn what_folding_ignores_does_not_lose_a_quote() {
        assert_eq!(find("I&#039;m in &amp; paying", "I'm in & paying"), Some("I&#039;m in &amp; paying"));
        assert_eq!(find("I’ll pa\u{200b}y now", "I'll pay"), Some("I’ll pa\u{200b}y"));
        assert_eq!(find("Chốt nhé 😀", "Chốt nhé \u{fffd}"), Some("Chốt nhé"));
    }

    #[test]
    fn markup_and_quoted_history_are_not_quoted() {
        let reply = "Để chị xem.\nVào T2, 28 thg 9, 2026 Trung tâm đã viết:\n> Chị đặt cọc nhé\nCảm ơn em";
        assert_eq!(find(reply, "Chị đặt cọc nhé"), None);
        assert_eq!(find(reply, "Cảm ơn em"), Some("Cảm ơn em"));
        assert_eq!(find(reply, reply), Some("Để chị xem."));

        let page = "<p class=\"hot\">Chị <b>đăng ký</b> nhé</p>";
        assert_eq!(find(page, "hot"), None);
        for quote in ["Chị đăng ký nhé", page] {
            assert_eq!(find(page, quote), Some("Chị <b>đăng ký</b> nhé"));
        }
    }

    #[test]
    fn a_long_quote_is_shortened_at_an_edge() {
        let start = "ệ ".repeat(146);
        for (end, kept) in [("giá 1.500.000", "giá"), ("I will not", "I")] {
            let message = format!("{start}{end}");
            assert_eq!(find(&message, &message), Some(format!("{start}{kept}").as_str()));
        }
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
            let starts_with_a_mark = quote.starts_with(['\u{301}', '\u{323}']);
            let is_quotable = quote.contains(char::is_alphabetic) && !starts_with_a_mark;
            prop_assert!(find(&message, &quote).is_some() || !is_quotable);
            find(&message, &message.chars().skip(skip).take(4).collect::<String>());
        }
    }
}
