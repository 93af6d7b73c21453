use proptest::{collection::vec, prelude::*, sample::select};

use super::{Locale::*, *};

fn in_vietnam(locale: Option<Locale>) -> Notation {
    Notation { locale, timezone: Tz::Asia__Ho_Chi_Minh, ..Notation::default() }
}

/// Each of `texts`, which `|` parts, reads as `expected`, or is unreadable with that code.
#[track_caller]
fn assert_reads<T: ToString>(read: impl Fn(&str) -> Result<T, Unreadable>, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (expected, texts) in cases {
        for text in texts.split('|') {
            let found = read(text).map_or_else(|cause| cause.code().to_owned(), |it| it.to_string());
            if found != *expected {
                wrong.push(format!("{text} is {found}, not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_amount_with_one_reading_needs_no_option() {
    assert_reads(
        |text| in_vietnam(None).number(text),
        &[
            (
                "1500000",
                "1.500.000|1,500,000|1'500'000|1.500.000đ|1.500.000 VNĐ|1.500.000d|₫1.500.000|VND 1,500,000",
            ),
            (
                "1500000",
                "1\u{a0}500\u{a0}000 ₫|1.500.000,00 đồng|1500000.000000|1,5 Triệu|1.5tr|1,5trđ|1tr5|1tr500",
            ),
            (
                "1500000",
                "1tr500k|1 triệu 5|1 triệu rưỡi|1 trieu 500 ngan|1,5 triệu đồng|1500K|1,5 củ|１，５ triệu",
            ),
            ("1500000", "1.5M|$1.5 million|1 million 500 thousand|1.5E+06|1,5E+06|15e5"),
            ("1050000", "1tr05|1tr050|1 triệu 50 nghìn"),
            ("2300000000", "2,3 tỷ|2 tỉ 3|2ty3|2 tỷ 300 triệu|2 tỷ 3 trăm triệu|£2.3bn|$2.3B"),
            ("500000", "500k|500 nghìn|5 trăm ngàn|0,5tr|500.000đ|500,000 VND|$500,000|500 thousand"),
            ("1250.5", "$1,250.50|US$ 1250.5|1,250.50 USD|$1,250.50 USD|1 250.50|1.250,5 €|1250,500|1.2505k"),
            ("-2500", "-2k5|-2.500đ|−2,5k|-$2,500|$-2500|($2,500.00)|$(2,500)|(2.500) ₫|(2500)"),
            ("0", " $-   |- ₫|0%|0,0"),
            ("0.5", ".5|0,500|0.5 %"),
            ("12", "12%|12 tuổi|12,00"),
            ("1.313", "1.313|1.313%"),
            ("ambiguous_number", "12,500|500,000|500.000|-1.250|1.313k|1,500 triệu"),
            ("range", "5-10 triệu|5tr-10tr|5 đến 10 triệu|$5 to $10|5~10"),
            (
                "not_a_number",
                "5tr 10tr|trên 5 triệu|5tr+|5tr/tháng|>5tr|triệu|đ|D5|5B|5 trẻ|1m5|about $5|A$5|-|2026-09-25",
            ),
            (
                "not_a_number",
                "1.50.000|1,5tr5|1tr5000|5 10|090 123 456|--5|5 kg|1k 2tr|1,2,3|1.000.000.5|1e|5,-5%",
            ),
        ],
    );
}

#[test]
fn a_locale_settles_an_amount_with_two_readings_and_names_the_currency() {
    assert_reads(
        |text| in_vietnam(Some(Vi)).number(text),
        &[
            ("1500000", "1.500k|1,500,000|1.5M"),
            ("1313", "1.313|1,313đ"),
            ("1.5", "1,5|1.5"),
            ("ambiguous_number", "12,500|500,000"),
            ("other_currency", "$500|500 usd|€5"),
        ],
    );
    assert_reads(
        |text| in_vietnam(Some(EnUs)).number(text),
        &[
            ("1500000", "1,500K|1.500.000|1,5 triệu|0.0015B"),
            ("500", "500.000|$500"),
            ("other_currency", "£5|5đ"),
        ],
    );
}

#[test]
fn the_separator_outranks_the_locale() {
    let notation = Notation { thousands_separator: Some(ThousandsSeparator::Comma), ..in_vietnam(Some(Vi)) };
    assert_reads(|text| notation.number(text), &[("500000", "500,000|500.000đ|0.5tr"), ("500", "500.000")]);
}

#[test]
fn a_date_with_one_reading_needs_no_option() {
    assert_reads(
        |text| in_vietnam(None).moment(text),
        &[
            ("2026-09-05", "2026-09-05|2026/09/05|2026/9/5|\u{200e}2026‐09‐05 |2026-Sep-05|20260905|46270"),
            (
                "2026-09-05",
                "Sep 5, 2026|September 5th 2026|Sept. 5, 2026|Sat, 5 Sep 2026|5th of September, 2026|05-SEP-26|5Sep2026",
            ),
            (
                "2026-12-05",
                "Ngày 5 tháng 12 năm 2026|5 thg 12, 2026|5 Th12 2026|5 tháng Mười Hai 2026|Thứ Bảy, 05/12/2026",
            ),
            ("2026-12-05", "ngay 5 thang 12 nam 2026|thứ 7, ngày 5 tháng 12, 2026|ngày 05/12/2026"),
            ("2026-05-05", "5 tháng năm năm 2026|5 tháng 5/2026|05/05/2026|5/5/26"),
            ("2026-09-25", "25/09/2026|09/25/2026|25.9.2026|T6, 25-09-2026|9/25/26|09/25/26|25/9/26"),
            ("1985-09-25", "25/09/85|25-Sep-85"),
            ("ambiguous_date", "03/04/2026|3/4/26|25/09/26|26-09-25"),
            ("no_such_day", "2026-02-30|31/11/2026|13/13/2026"),
            (
                "not_a_time",
                "2026-09|2026-09/05|5/12|12/2026|tháng 12 năm 2026|Sep 2026|Sep 5|5 Se 2026|2026|202609|12000000",
            ),
            (
                "not_a_time",
                "5/12/2026 - 6/12/2026|5-6/12/2026|2026-09-05 or later|0901234567|84901234567|+84901234567|0|14:30",
            ),
        ],
    );
}

#[test]
fn a_time_is_in_the_time_zone_unless_it_has_an_offset() {
    assert_reads(
        |text| in_vietnam(None).moment(text),
        &[
            (
                "2026-09-25T07:30:00Z",
                "2026-09-25 14:30:00|2026-09-25T14:30|2026/09/25  14:30:00|2026-09-25 14:30:00.000",
            ),
            (
                "2026-09-25T07:30:00Z",
                "2026-09-25T07:30Z|2026-09-25 07:30:00 UTC|2026-09-25 14:30:00+07|2026-09-25 14:30 +0700",
            ),
            (
                "2026-09-25T07:30:00Z",
                "2026/09/25 2:30:00 PM GMT+7|2026-09-25T02:00-0530|2026-09-25T14:30+07:00[Asia/Ho_Chi_Minh]",
            ),
            (
                "2026-09-25T07:30:00Z",
                "25/09/2026 14:30|14:30 25/09/2026|14:30:00, 25/9/2026|25/9/2026 14h30|25/9/2026 2:30 CH",
            ),
            (
                "2026-09-25T07:30:00Z",
                "14h30 ngày 25/9/2026|25/9/2026 lúc 2 giờ 30 chiều|14:30 - 25/09/2026|9/25/26 14:30",
            ),
            (
                "2026-09-25T07:30:00Z",
                "9/25/2026, 2:30:00\u{202f}PM|Friday, September 25, 2026 at 2:30pm|Sep 25 2026  2:30PM",
            ),
            (
                "2026-09-25T07:30:00Z",
                "Fri Sep 25 2026 14:30:00 GMT+0700 (Giờ Đông Dương)|Fri Sep 25 14:30:00 ICT 2026",
            ),
            (
                "2026-09-25T07:30:00Z",
                "Fri, 25 Sep 2026 14:30:00.000000000 +07 +07:00|25-SEP-26 02.30.00.000000 PM",
            ),
            (
                "2026-09-25T07:30:00Z",
                "20260925T073000Z|20260925143000|202609251430|46290.60416667|46290,60416667",
            ),
            (
                "2026-09-25T07:30:00Z",
                "1790321400|1790321400.0|1790321400000|1790321400000000|/Date(1790321400000+0700)/",
            ),
            ("2026-09-25T07:00:00Z", "14h 25/09/2026|14h 25-09-2026|25/09/2026 14h|25 Sep 2026 2pm"),
            ("2026-09-24T17:00:00Z", "9/25/2026 12:00 a.m."),
            ("2026-09-05T00:30:00.123456789Z", "2026-09-05 07:30:00.1234567891"),
            (
                "not_a_time",
                "2026-09-05 07|2026-09-05 24:30|2026-09-05 07:30 +0760|2026-09-05 09:00 - 10:00|2026-09-05 07:30 EST",
            ),
            ("not_a_time", "25/12/2026 14|25/12/2026 9:00-10:00|9/25/2026 13:00 AM|0000-01-01 00:00"),
        ],
    );
    // The clocks skip the first of these, and show the second twice.
    let london = Notation { timezone: Tz::Europe__London, ..Notation::default() };
    assert_reads(
        |text| london.moment(text),
        &[("2026-03-29T01:30:00Z", "2026-03-29 01:30"), ("2026-10-25T00:30:00Z", "2026-10-25 01:30")],
    );
}

#[test]
fn without_local_times_only_a_year_first_time_is_in_utc() {
    let notation = Notation { local_times: false, ..in_vietnam(None) };
    let texts = "2026-09-25 07:30:00|2026/09/25 7:30|20260925073000|25/09/2026 14:30|25 Sep 2026 14:30";
    assert_reads(|text| notation.moment(text), &[("2026-09-25T07:30:00Z", texts)]);
}

#[test]
fn a_locale_or_a_column_settles_the_order_of_day_and_month() {
    assert_reads(
        |text| in_vietnam(Some(Vi)).moment(text),
        &[("2026-12-05", "05/12/2026|5.12.2026|05/12/26|05-12-26"), ("other_date_order", "12/25/2026")],
    );
    assert_reads(
        |text| in_vietnam(Some(EnUs)).moment(text),
        &[("2026-09-05", "9/5/2026|09/05/26"), ("other_date_order", "25/9/2026")],
    );
    let in_column = |locale| Notation { date_order: Some(DateOrder::DayFirst), ..in_vietnam(locale) };
    assert_reads(|text| in_column(Some(EnUs)).moment(text), &[("2026-05-09", "9/5/2026")]);
    assert_reads(
        |text| in_column(None).moment(text),
        &[("2026-09-25", "25/09/26"), ("ambiguous_date", "26-09-25")],
    );
}

#[test]
fn yes_and_no() {
    assert_reads(
        |text| in_vietnam(None).boolean(text),
        &[
            ("true", "1.0|1,00|1.000000|\u{200b}Yes|Rồi|X|co|Đúng|✔\u{fe0f}|T|Dạ có ạ.|checked"),
            ("false", "0.00|CHƯA|khong|ko|Sai|f|Not yet|chưa ạ|No."),
            ("not_a_boolean", "0.5|2.0|1.000|01|có thể|dạ|maybe"),
        ],
    );
}

const PIECES: &str =
    "2026|9|12|000|99999999999999999999999999|-|/|.|,|:| |+|tr|k|tỷ|đ|$|h|pm|tháng|sep|rưỡi|t|é|e|(|)|%";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, ..crate::testing::seeded() })]

    #[test]
    fn no_text_panics_and_a_locale_never_gives_a_readable_time_another_meaning(
        start in select(&["", "2026-09-05", "2026-09-05 7:30", "25/9/2026 ", "1"][..]),
        pieces in vec(select(PIECES.split('|').collect::<Vec<_>>()), 0..8),
        locale in select(&[Vi, EnGb][..]),
    ) {
        let (text, notation) = (start.to_owned() + &pieces.concat(), in_vietnam(Some(locale)));
        let (_, _, moment) = (notation.number(&text), notation.boolean(&text), notation.moment(&text));
        if let (Ok(settled), Ok(plain)) = (moment, in_vietnam(None).moment(&text)) {
            prop_assert!(settled == plain);
        }
    }
}
