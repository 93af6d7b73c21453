use proptest::{collection::vec, prelude::*, sample::select};

use super::{Locale::*, *};

fn in_vietnam(locale: Option<Locale>) -> Notation {
    Notation { locale, timezone: Tz::Asia__Ho_Chi_Minh, ..Notation::default() }
}

/// Each of `texts`, which `|` parts, reads as `expected`. An empty one stands for unreadable.
#[track_caller]
fn assert_reads<T: ToString>(read: impl Fn(&str) -> Option<T>, cases: &[(&str, &str)]) {
    for (expected, texts) in cases {
        for text in texts.split('|') {
            assert_eq!(read(text).map(|it| it.to_string()).unwrap_or_default(), *expected, "{text}");
        }
    }
}

#[test]
fn vietnamese_amounts() {
    assert_reads(
        |text| in_vietnam(Some(Vi)).number(text),
        &[
            (
                "1500000",
                "1.500.000|1.500.000đ|1.500.000 VNĐ|1.500.000d|₫1.500.000|VND 1.500.000|1\u{a0}500\u{a0}000 ₫",
            ),
            (
                "1500000",
                "1.500.000,00 đồng|1500000.000000|1,5 Triệu|1.5tr|1,5trđ|1tr5|1tr500|1tr500k|1 triệu 5|1.500k",
            ),
            ("1500000", "1 triệu rưỡi|1 trieu 500 ngan|1,5 triệu đồng|1500K|1,5 củ|１，５ triệu"),
            ("1050000", "1tr05|1tr050|1 triệu 50 nghìn"),
            ("2300000000", "2,3 tỷ|2 tỉ 3|2ty3|2 tỷ 300 triệu|2 tỷ 3 trăm triệu"),
            ("500000", "500.000|500k|500 nghìn|5 trăm ngàn|0,5tr"),
            ("-2500", "-2k5|-2.500đ|−2,5k"),
            ("1.5", "1,5|1.5|1,500"),
            (
                "",
                "5-10 triệu|5tr-10tr|5tr 10tr|5 đến 10 triệu|trên 5 triệu|5tr+|5tr/tháng|>5tr|5%|triệu|đ|D5|5 trẻ",
            ),
            (
                "",
                "$500|500 usd|5m|500,000|1,500đ|1,500,000|1.50.000|1,5tr5|1tr5000|5 10|090 123 456|--5|5 kg|1k 2tr",
            ),
        ],
    );
}

#[test]
fn english_amounts() {
    assert_reads(
        |text| in_vietnam(Some(EnUs)).number(text),
        &[
            ("1250.5", "$1,250.50|US$ 1250.5|1,250.50 USD|$1,250.50 USD|1 250.50|1.2505k"),
            ("1500000", "1.5M|$1.5 million|1,500K|1 million 500 thousand"),
            ("-5", "-$5|$-5"),
            ("", "£5|5đ|5 triệu|1m5|1,5|$5-$10|about $5|€5|A$5"),
        ],
    );
    assert_reads(
        |text| in_vietnam(Some(EnGb)).number(text),
        &[("2000000000", "£2bn|2 billion GBP"), ("", "$5")],
    );
}

#[test]
fn the_separator_outranks_the_locale() {
    let notation = Notation { thousands_separator: Some(ThousandsSeparator::Comma), ..in_vietnam(Some(Vi)) };
    assert_reads(
        |text| notation.number(text),
        &[("500000", "500,000|500,000đ|0.5tr"), ("", "1.500.000|1,5 triệu")],
    );
}

#[test]
fn year_first_times_need_no_locale() {
    assert_reads(
        |text| in_vietnam(None).moment(text),
        &[
            ("2026-09-05", "2026-09-05|2026/09/05|2026/9/5|\u{200e}2026‐09‐05 "),
            (
                "2026-09-05T07:30:00Z",
                "2026-09-05 07:30|2026-09-05T07:30|2026/09/05  7:30:00|2026-09-05 07:30:00.000",
            ),
            (
                "2026-09-05T07:30:00Z",
                "2026-09-05T07:30Z|2026-09-05 07:30:00 UTC|2026-09-05 14:30:00+07|2026-09-05 14:30 +0700",
            ),
            (
                "2026-09-05T07:30:00Z",
                "2026/09/05 14:30:00 +07:00|2026-09-05 2:30 PM GMT+7|2026-09-05T02:00-0530",
            ),
            ("2026-09-05T07:30:00.123456789Z", "2026-09-05 07:30:00.1234567891"),
            (
                "",
                "2026-09|2026-09/05|2026-02-30|2026-09-05 07|2026-09-05 24:30|2026-09-05 07:30 +0760|26-09-05|05/09/2026",
            ),
            ("", "2026-09-05 09:00 - 10:00|2026-09-05 07:30 EST|2026-09-05 or later|20260905|5 Sep 2026"),
        ],
    );
}

#[test]
fn local_times_are_in_the_time_zone_unless_they_have_an_offset() {
    let notation = Notation { local_times: true, ..in_vietnam(None) };
    assert_reads(
        |text| notation.moment(text),
        &[
            ("2026-09-05T07:30:00Z", "2026-09-05 14:30:00|2026-09-05T07:30:00Z|2026-09-05 07:30 UTC"),
            ("", "0000-01-01 00:00"),
        ],
    );
    // The clocks skip the first of these, and show the second twice.
    let london = Notation { timezone: Tz::Europe__London, ..notation };
    assert_reads(
        |text| london.moment(text),
        &[("2026-03-29T01:30:00Z", "2026-03-29 01:30"), ("2026-10-25T00:30:00Z", "2026-10-25 01:30")],
    );
}

#[test]
fn vietnamese_dates() {
    assert_reads(
        |text| in_vietnam(Some(Vi)).moment(text),
        &[
            (
                "2026-12-05",
                "05/12/2026|5-12-2026|5.12.2026|Ngày 5 tháng 12 năm 2026|5 thg 12, 2026|5 Th12 2026|05-Dec-2026",
            ),
            (
                "2026-12-05",
                "5 tháng Mười Hai 2026|Thứ Bảy, 05/12/2026|ngay 5 thang 12 nam 2026|thứ 7, ngày 5 tháng 12, 2026",
            ),
            ("2026-05-05", "5 tháng năm năm 2026|5 tháng 5/2026"),
            (
                "2026-12-05T07:30:00Z",
                "05/12/2026 14:30|14:30 05/12/2026|14:30:00, 5/12/2026|5/12/2026 14h30|5/12/2026 2:30 CH",
            ),
            (
                "2026-12-05T07:30:00Z",
                "14h30 ngày 5/12/2026|5/12/2026 lúc 2 giờ 30 chiều|14:30 - 05/12/2026|5/12/2026 07:30 UTC",
            ),
            ("2026-12-05T07:00:00Z", "14h 05/12/2026|05/12/2026 14h"),
            (
                "",
                "12/25/2026|05/12/26|5/12|12/2026|31/11/2026|tháng 12 năm 2026|5/12/2026 - 6/12/2026|5-6/12/2026|5/12/2026 14|5/12/2026 9:00-10:00",
            ),
        ],
    );
}

#[test]
fn english_dates() {
    assert_reads(
        |text| in_vietnam(Some(EnUs)).moment(text),
        &[
            (
                "2026-09-05",
                "9/5/2026|Sep 5, 2026|September 5th 2026|Sept. 5, 2026|Sat, 5 Sep 2026|5th of September, 2026",
            ),
            (
                "2026-09-05T05:00:00Z",
                "9/5/2026 12:00 PM|9/5/2026, 12:00:00\u{202f}PM|Saturday, September 5, 2026 at 12pm",
            ),
            ("2026-09-04T17:00:00Z", "9/5/2026 12:00 a.m."),
            ("", "25/9/2026|Sep 2026|Sep 5|5 Sep 26|5 Se 2026|5 tháng 9 2026|9/5/2026 13:00 AM"),
        ],
    );
}

#[test]
fn yes_and_no() {
    assert_reads(
        |text| in_vietnam(None).boolean(text),
        &[("true", "1.0|1.000000|\u{200b}Yes"), ("false", "0.00|0.0"), ("", "0.5|2.0|1.000|01|x|rồi|chưa")],
    );
    assert_reads(
        |text| in_vietnam(Some(Vi)).boolean(text),
        &[
            ("true", "Rồi|X|co|Đúng|yes|✔\u{fe0f}"),
            ("false", "CHƯA|khong|ko|Sai|0.0"),
            ("", "có thể|chưa rõ"),
        ],
    );
    assert_reads(|text| in_vietnam(Some(EnGb)).boolean(text), &[("false", "Not yet"), ("", "rồi")]);
}

const PIECES: &[&str] = &[
    "2026",
    "9",
    "12",
    "000",
    "99999999999999999999999999",
    "-",
    "/",
    ".",
    ",",
    ":",
    " ",
    "+",
    "tr",
    "k",
    "tỷ",
    "đ",
    "$",
    "h",
    "pm",
    "tháng",
    "sep",
    "rưỡi",
    "t",
    "é",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, ..crate::testing::seeded() })]

    #[test]
    fn a_locale_never_panics_and_keeps_the_meaning_of_a_year_first_time(
        start in select(&["", "2026-09-05", "2026-09-05 7:30", "5/9/2026 ", "1"][..]),
        pieces in vec(select(PIECES), 0..8),
        locale in select(<Locale as VariantArray>::VARIANTS),
    ) {
        let (text, notation) = (start.to_owned() + &pieces.concat(), in_vietnam(Some(locale)));
        let (_, _, moment) = (notation.number(&text), notation.boolean(&text), notation.moment(&text));
        prop_assert!(in_vietnam(None).moment(&text).is_none_or(|plain| moment == Some(plain)));
    }
}
