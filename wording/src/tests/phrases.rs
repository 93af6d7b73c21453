use super::*;
use crate::{Conjunction, quote};

#[test]
fn numbers_and_dates_follow_the_language() {
    assert_eq!(in_both(|it| it.decimal(-123_456.78, 1)), ["-123,456.8", "-123.456,8"]);
    assert_eq!(in_both(|it| it.percent(0.125, 1)), ["12.5%", "12,5%"]);
    assert_eq!(in_both(|it| say!(it, "list-more", count = 1_200)), ["1,200 more", "1.200 mục khác"]);
    assert_eq!(in_both(|it| it.date("2026-09-05".parse().unwrap())), ["5 Sep 2026", "05/09/2026"]);
    assert_eq!([0.5, 0.001, -0.001].map(|it| Language::default().signed(it, 2)), ["+0.50", "0.00", "0.00"]);
}

#[test]
fn a_long_list_counts_what_it_does_not_name() {
    let list = |length: u8| Language::default().list((1..=length).map(|it| it.to_string()), Conjunction::Or);
    assert_eq!([1, 3, 11].map(list), ["1", "1, 2 or 3", "1, 2, 3, 4, 5, 6, 7, 8 or 3 more"]);
}

#[test]
fn quoted_words_stay_one_line_of_text() {
    assert_eq!(quote(" a\n\u{1b}[2Jb\u{202e}c { $x } and on", 16), "“a [2Jb c { $x } …”");
}

#[test]
fn a_condition_reads_as_a_clause() {
    let request = parse(&example());
    let words = |rule: usize| in_both(|it| it.condition(&request.scoring_config.rules()[rule].condition));
    assert_eq!(words(4), ["budget is at least 10,000,000", "budget từ 10.000.000 trở lên"]);
    assert_eq!(
        words(6),
        ["the lead mentions “học phí” or “trả góp”", "khách nhắc đến “học phí” hoặc “trả góp”"]
    );
    assert_eq!(
        words(11)[0],
        "the lead's last message is more than 14 days ago or \
         (the lead's last message is blank and date_entered is more than 14 days ago)"
    );
}

#[test]
fn an_unknown_language_is_refused_with_the_known_ones() {
    assert_eq!("fr".parse::<Language>().unwrap_err().to_string(), "expected one of en, vi");
}
