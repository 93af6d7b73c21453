//! The cases and their outcomes are model-labelled.

use proptest::prelude::*;

use super::*;
use crate::{
    testing::{seeded, untidy_text},
    values::text,
};

fn mentions(texts: &[&str], phrase: &str) -> bool {
    let phrases = vec![Phrase::new(phrase, false).unwrap()];
    WordIndex::new(texts).find(&Mentions { phrases, unless_later: Vec::new() }).stands()
}

/// Each case is a phrase, the messages that mention it and those that do not, with `|` between two messages.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (phrase, yes, no) in cases {
        for (messages, expected) in [(yes, true), (no, false)] {
            let misread = messages.split_terminator('|').filter(|it| mentions(&[it], phrase) != expected);
            wrong.extend(misread.map(|message| format!("{phrase:?} in {message:?} should be {expected}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_whole_words_match() {
    check(&[
        ("học phí", "HỌC\nPHÍ?|*học phí*|học-phí|(học phí)|học phí😀", "học, phí|học. Phí|phí học|học phích"),
        ("5 triệu", "tầm 5 triệu.", "15 triệu|1,5 triệu|2.5 triệu"),
        ("6.5", "cần 6.5.|ielts 6,5", "16.5|6.55|6 5"),
        ("c++", "học C++ không", "học c"),
        ("👍", "ok👍🏻|👍👍", "👎"),
        ("kid", "my kid's class", "kids"),
        ("I can", "I can pay", "I can't|I cannot pay"),
        ("学费", "请问学费多少", "学生"),
    ]);
    assert!(!mentions(&["đi học", "phí quá"], "học phí"));
}

#[test]
fn accents_count_where_they_were_typed() {
    check(&[
        ("giá", "gia sao em|gía|gia 500.000đ ha|gia bn, dc ko", "già rồi|gia đình|muốn tham gia"),
        ("thi thử", "thi thu|thi thu được không|thi thử", "thì thử xem|thi thư"),
        ("gia", "giá|già|tham gia", "giao"),
        ("ưu đãi", "uu dai|ưu đãiii|ưuuu đãi", "u dai|ư đãi"),
    ]);
    assert!(mentions(&["chào em", "gia sao"], "giá"));
}

#[test]
fn spellings_of_one_word_match() {
    check(&[
        ("kĩ năng", "kỹ năng|ky nang", "kỳ năng"),
        ("quý", "quí|qúy", "quỳ"),
        ("tay", "tayyy", "tai"),
        ("đắt", "đắtttt|đắắắt|đắtt quá|đắăăt|dattt", "đặtttt"),
        ("giá", "giáa|giaaaá|giáááá|giaa", "giàaaa"),
        ("ok", "okk|okkkk|oke|okieee|ooook", "book"),
        ("good", "goood|gooooodddd", "god"),
        ("fee", "feeee", "fe"),
        ("to", "tooooo", "too"),
        ("cứ", "cứ", "cứu"),
        ("100", "100", "1000|10"),
    ]);
}

#[test]
fn shorthand_is_its_full_form_on_both_sides() {
    check(&[
        ("số điện thoại", "sđt em đây|SDT: 090|số đt|so dt", ""),
        ("điện thoại", "sđt", ""),
        ("hp", "học phí|hoc phi|HP", "php"),
        ("đăng ký", "dk luon|đki|đkkkk|đ/k", "ko đk|k dk dau"),
        ("ko quan tâm", "không quan tâm|hông quan tâm|kooo qtam", "quan tâm"),
        ("bao nhiêu", "hp bn|bao nhiu", "bn ơi"),
        ("don't call", "do not call|dont call|no don’t call", "do call"),
        ("not interested", "she isn't interested|no not interested", "interested"),
        ("khuyến mãi", "có km gì", "cách 5 km"),
    ]);
}

/// An entry such as `ttâm` would be read as the stretched `tâm`, and so rewrite an ordinary word.
#[test]
fn no_shorthand_looks_like_a_stretched_word() {
    for (_, shorthand) in word_list::entries(include_str!("../../../words/shorthand.txt")) {
        for word in word::split(shorthand) {
            assert_eq!(word.spelling.chars().count(), shorthand[word.span].chars().count(), "{shorthand}");
        }
    }
}

#[test]
fn a_vietnamese_negator_reaches_across_links() {
    check(&[
        (
            "đăng ký",
            "",
            "chẳng muốn đăng ký|chả cần đăng ký|chưa có ý định đăng ký|không thể đăng ký|khôngggg đăng ký",
        ),
        (
            "đăng ký",
            "",
            "không có nhu cầu đăng ký|chua muon dang ky|em khong đăng ký|chưa đủ tiền để đăng ký",
        ),
        (
            "đăng ký",
            "",
            "em đâu có đăng ký|lớp 9 k đăng ký|mình không\nđăng ký|không \"đăng ký\"|ko muon đăng ký",
        ),
        (
            "đăng ký",
            "đừng quên đăng ký|không biết đăng ký sao|không, đăng ký đi|không em đăng ký|không thể không đăng ký",
            "",
        ),
        (
            "đăng ký",
            "500 k đăng ký|1.500 k đăng ký|kkk đăng ký|chị Dung đăng ký|không cần\nđăng ký luôn|cho no dang ky",
            "",
        ),
        ("đăng ký", "không 😀 đăng ký|không - đăng ký|không... đăng ký|ở đâu có đăng ký|không a đăng ký", ""),
        (
            "gọi",
            "cứ gọi|cho goi lai",
            "dung goi nua|em dung goi|xin đừng gọi|khỏi gọi|thôi khỏi cần gọi|đừng có gọi",
        ),
        ("trả góp", "co ap dung tra gop|không chỉ trả góp", "không cần phải trả góp"),
        (
            "học thử",
            "có lớp không cho bé học thử với",
            "chưa muốn cho bé học thử|mình có lịch khác không cần học thử",
        ),
        ("học thử", "có giảm không muốn học thử luôn", "co oi ko hoc thu|ok không học thử"),
        ("nhu cầu", "có nhu cầu", "mình hết nhu cầu rồi|chưa có nhu cầu"),
        ("bao nhiêu", "hết bao nhiêu", ""),
        ("đắt", "không rẻ mà đắt", "không đắt|không quá đắt|không hề đắt"),
        ("không cần", "không không cần", ""),
    ]);
}

#[test]
fn the_last_word_of_a_question_negates_nothing() {
    check(&[
        (
            "đăng ký",
            "có giảm không đăng ký luôn|được không đăng ký luôn|co lop toi k dk luon|còn chỗ ko đăng ký với",
            "",
        ),
        (
            "đăng ký",
            "có lớp cho bé không đăng ký ở đâu|có lớp chưa đăng ký được không|giảm không\nđăng ký luôn",
            "",
        ),
        ("đăng ký", "đăng ký được không|có cần đăng ký không|giảm không? đăng ký luôn", ""),
        (
            "đăng ký",
            "",
            "có con nhỏ nên không đăng ký|có lớp khác chị không đăng ký|có con nhỏ không đăng ký được",
        ),
        (
            "đăng ký",
            "",
            "có thể không đăng ký|nhà có việc không đăng ký|không có tiền không đăng ký|ok không đăng ký nữa",
        ),
    ]);
}

#[test]
fn an_english_negator_reaches_across_links() {
    check(&[
        (
            "enrol",
            "",
            "I won't be able to enrol|can't afford to enrol|no plans to enrol|unable to enrol|dont wanna enrol",
        ),
        (
            "enrol",
            "",
            "never going to enrol|I'm not ready to enroll|I am not\ngoing to enrol|no need to enrol",
        ),
        (
            "enrol",
            "can't wait to enrol|why not enrol|no I want to enrol|don't know how to enrol|not now. Enrol me later",
            "",
        ),
        ("trial", "not only a trial", "I don't want the trial|not interested in a trial|without a trial"),
        ("price", "I don't have the price|didn't get the price", ""),
        (
            "expensive",
            "isn't it expensive",
            "not too expensive|not even remotely expensive|not that expensive",
        ),
    ]);
}

#[test]
fn a_negated_span_runs_from_the_negator_to_the_word_it_negates() {
    let spans = |message| {
        let folded = text::fold(message);
        NegatedSpans::of(message).forward.into_iter().map(|span| folded[span].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(spans("Chị  KO muốn đăng ký, I can’t pay"), ["ko muốn đăng ký", "can't pay"]);
    assert_eq!(spans("có giảm không đăng ký luôn"), ["không"]);
}

#[test]
fn a_phrase_is_found_across_the_blocks_of_the_index() {
    for padding in 60..66 {
        assert!(mentions(&[&("x ".repeat(padding) + "kiểm tra đầu vào")], "kiểm tra đầu vào"), "{padding}");
        let refusal = "x ".repeat(padding) + "không kiểm tra đầu vào";
        assert!(!mentions(&["kiểm tra đầu vào", &refusal], "kiểm tra đầu vào"), "{padding}");
        let long = "y ".repeat(padding + 1);
        assert!(mentions(&[&long], &long) && !mentions(&[&format!("không {long}")], &long), "{padding}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, ..seeded() })]

    #[test]
    fn any_text_mentions_itself_and_has_spans_within_it(text in untidy_text()) {
        let folded = text::fold(&text);
        let NegatedSpans { forward, backward } = NegatedSpans::of(&text);
        prop_assert!(forward.into_iter().chain(backward).all(|span| folded.get(span).is_some()));
        prop_assert!(Phrase::new(&text, false).is_none() || mentions(&[&text], &text));
    }
}
