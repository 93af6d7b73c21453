use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::{
    testing::{seeded, untidy_text},
    values::text::fold_keeping_lines,
};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (message, own) in cases {
        assert_eq!(fold_keeping_lines(OwnText::of(message).as_str()), *own, "{message}");
    }
}

#[test]
fn tags_are_not_words() {
    check(&[
        ("<p>Chị <B>không</B> đ<span lang=VI>ăng</span> ký</p><p>ạ<o:p></o:p></p>", "chị không đăng ký\nạ"),
        ("a<br/>b<br />c\nd", "a\nb\nc\nd"),
        ("<div>one\r\nline</div>", "one line"),
        ("<div><pre>two\nlines</pre></div>", "two\nlines"),
        ("<!DOCTYPE html><head><title>x</title><style>p {}</style></head><!-- <b>y</b> -->z", "z"),
        ("<a href=\"https://example.com/đăng-ký\">đây</a>", "đây"),
    ]);
}

#[test]
fn what_only_looks_like_markup_or_history_stays() {
    for message in [
        "bé <6 tuổi, phí >5tr <3",
        "<học thử> <a ơi> <lan@example.com>",
        "> đăng ký",
        "ngân sách\n> 5 triệu\n>.<",
        "bé rảnh\ntừ: 18h\nđến: 20h\nngày: thứ 7",
        "from: lan\ndate: 28/9/2026\nsubject: học thử",
        "on monday you wrote: pay by friday",
        "cô giáo đã viết: bé cần học thêm",
    ] {
        check(&[(message, message)]);
    }
}

#[test]
fn quoted_history_is_hidden() {
    check(&[
        ("Ok\n\nOn Mon, Sep 28, 2026 at 9:15 AM Centre <\nhi@example.com> wrote:\n\n> 5% off\n>> Old", "ok"),
        ("Vào thứ 7 nhé\nVào 09:15, Th 2, 28 thg 9, 2026 Trung tâm đã viết:\nCọc đi", "vào thứ 7 nhé"),
        ("Ok. On 28/9/26, Centre wrote: > Pay", "ok."),
        ("Ok\nCentre <hi@example.com> wrote:\n&gt; Pay", "ok"),
        ("Ok\n-----Original Message-----\nPay", "ok"),
        ("Ok\n---------- Thư đã chuyển tiếp ---------\nCọc đi", "ok"),
        ("Ok\n*Từ:* Trung tâm\n*Đã gửi:* Thứ Hai\n*Chủ đề:* Hè\nCọc đi", "ok"),
        (
            "<p>Ok</p><hr><div><b>From:</b> Centre<br><b>Sent:</b> Monday<br><b>To:</b> Lan</div><p>Pay</p>",
            "ok",
        ),
    ]);
}

#[test]
fn an_answer_between_or_below_marked_lines_is_the_senders() {
    check(&[
        ("On 28 Sep 2026, Centre wrote:\n> Trial?\nYes\n> Deposit?\nNo", "yes\nno"),
        ("On 28 Sep 2026, Centre wrote:<blockquote>A<blockquote>B</blockquote>C</blockquote>Yes", "yes"),
    ]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, ..seeded() })]

    #[test]
    fn hiding_moves_nothing(pieces in vec(prop_oneof![untidy_text(), marker()], 0..8)) {
        let message = pieces.concat();
        let own = OwnText::of(&message);
        prop_assert_eq!(own.as_str().len(), message.len());
        prop_assert!(own.as_str().bytes().zip(message.bytes()).all(|(a, b)| a == b || b"\0\n >".contains(&a)));
    }
}

fn marker() -> impl Strategy<Value = String> {
    const MARKERS: &str =
        "<|>|\n>|\n|<p>|</b>|<!--|<style>|<blockquote>|</blockquote>|On 2026 |wrote:|\nFrom: @\nTo:";
    select(MARKERS.split('|').map(str::to_owned).collect::<Vec<_>>())
}
