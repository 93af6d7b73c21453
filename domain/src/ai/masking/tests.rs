use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn masked(text: &str) -> String {
    SentText::new(text, true, None).into_text().into_owned()
}

/// Each contact is replaced whole, alone and inside a sentence.
fn assert_masked(placeholder: &str, contacts: &[&str]) {
    for contact in contacts {
        assert_eq!(masked(contact), placeholder, "{contact}");
        assert_eq!(masked(&format!("Dạ, {contact} nhé.")), format!("Dạ, {placeholder} nhé."), "{contact}");
    }
}

#[test]
fn phone_numbers_are_masked_however_they_are_typed() {
    #[rustfmt::skip]
    assert_masked("[phone]", &[
        "0901234567", "0901 234 567", "090 123 4567", "090.123.4567", "0901-234-567", "09 01 23 45 67",
        "0 9 0 1 2 3 4 5 6 7", "0901 - 234 - 567", "0901,234,567", "0912.000.000", "0901\u{a0}234\u{200b}567",
        "+84901234567", "+84 90 123 4567", "(+84) 901 234 567", "+84 (0) 901 234 567", "84901234567",
        "0084901234567", "+84.901.234.000", "(028) 3822 1234", "024.3826.1234", "01681234567", "o9o1234567",
        "O901 234 567", "０９０１２３４５６７", "0️⃣9️⃣0️⃣1️⃣2️⃣3️⃣4️⃣5️⃣6️⃣7️⃣", "không chín không một 234 567",
        "+1 (415) 555-0134", "+81 90 1234 5678", "(415) 555-0134", "1-415-555-0134", "090-1234-5678",
        "0912/000/111", "0912 / 000 / 111", "09/12/00/01/11", "0912*000*111", "0912|000|111", "0912~000~111",
        "0912, 000, 111", "0912–000–111", "0912❤000❤111", "0912+000+111", "0912 chấm 000 chấm 111", "+84/912/000/111",
        "09.15.08.1995", "09 15 08 1995", "+84 9.15.08.1995", "khong chin mot hai 000 111", "0912%20000%20111",
        "%2B84912000111",
    ]);
}

#[test]
fn e_mail_addresses_are_masked() {
    #[rustfmt::skip]
    assert_masked("[email]", &[
        "lan@example.com", "Lan.Anh_9+x@mail.example.edu.vn", "lan@example.io", "lan@gmail", "lan @ gmail.com",
        "lan(at)example.com", "lan a còng gmail.com", "lan&#64;example.com", "0901234567@example.com",
        "hương@example.vn", "o'neil@example.com", "lan.mau%40example.com", "lan.mau%2540example.com",
        "lan%2Emau%40example%2Ecom", "lan.mau at gmail.com", "lan.mau gmail.com", "lan{at}example.com", "lan@example",
    ]);
}

#[test]
fn id_numbers_are_masked() {
    #[rustfmt::skip]
    assert_masked("[id number]", &[
        "079123456789", "079 123 456 789", "0791 2345 6789", "001.203.004.567", "023456789", "273456789", "C1234567",
        "079/123/456/789", "4111 1111 1111 1111", "9704000000000018",
    ]);
}

#[test]
fn only_the_contact_is_replaced() {
    for (text, expected) in [
        ("sđt0901234567nha", "sđt[phone]nha"),
        ("zalo0901234567", "zalo[phone]"),
        ("0901234567 2 bé, 5tr", "[phone] 2 bé, 5tr"),
        ("lớp 5 0901 234 567 k nghe máy", "lớp 5 [phone] k nghe máy"),
        ("0901.234.567/091.234.5678 - 0987654321", "[phone]/[phone] - [phone]"),
        ("25/09 0901234567 được không", "25/09 [phone] được không"),
        ("09.00 - 10.30 0901234567", "09.00 - 10.30 [phone]"),
        ("(0901234567)", "([phone])"),
        ("SĐT của em là 901.234.567", "SĐT của em là [phone]"),
        ("CMND: 273.456.789, cấp 05.09.2016", "CMND: [id number], cấp 05.09.2016"),
        ("cmnd 273456700 học phí 15000000", "cmnd [id number] học phí 15000000"),
        ("+84912000111 đồng ý cho bé học thử", "[phone] đồng ý cho bé học thử"),
        ("84912000111 dong y nhe", "[phone] dong y nhe"),
        ("sđt 912000111 d nhé", "sđt [phone] d nhé"),
        ("079123456789nha", "[id number]nha"),
        ("sđt của anh 09 15.08.1995 nhé", "sđt của anh [phone] nhé"),
        ("SĐT2:091 200 0111", "SĐT2:[phone]"),
        ("SĐT 2: 38221234", "SĐT 2: [phone]"),
        ("1.091.200.0111 2.09 12 00 01 12", "1.[phone] 2.[phone]"),
        ("bé lớp 5,091 200 0111", "bé lớp 5,[phone]"),
        ("giảm 10%0912000111", "giảm 10%[phone]"),
        (
            "https://example.com/thanks?email=lan.mau%40example.com&x=1",
            "https://example.com/thanks?email=[email]&x=1",
        ),
        ("Mail:lan@example.com. Gửi nhé", "Mail:[email]. Gửi nhé"),
    ] {
        assert_eq!(masked(text), expected);
    }
}

#[test]
fn amounts_dates_and_times_stay() {
    #[rustfmt::skip]
    let texts = [
        "11.500.000đ", "1.090.123.456", "150000000", "900000000", "1500000000", "123456789đ", "123.456.789",
        "12000000.000000", "125500501.000000", "84.901.234.567 đồng", "84500000000", "1 500 000 000", "+1.500.000.000",
        "học phí 123456789", "10.000.000 - 15.000.000", "được không 350.000.000", "ngày 03 12.000.000",
        "zalo báo 15.000.000", "25/09/2026", "05.09.2026 10:30", "05-09-2026 10 giờ", "2026-09-26 02:15:00",
        "2026-09-05T09:15:00.123456Z", "01.09.2026 - 05.09.2026", "07.30-09.00-10.30", "lớp 03, 04, 05, 06, 07",
        "IELTS 6.5, lớp 2-4-6", "1790000000", "hẹn @ 5.30pm", "chào @lan.anh", "2 khóa@5.5tr",
        "09.00 - 10.30 12/10", "ca 07.30-09.00 15 bé", "25/09 10.30 - 11.45", "05/09/2026 10:30", "650/700/750",
        "09:00-10:30 12/10", "1.090.123.456 2 bé", "300.000/500.000", "giảm 20%40 suất", "150000000 đồng nhé",
        "123456789 VND nhé", "35000000 45000000", "1790000123456789", "look at example.com", "09/10, 08/11, 12/12",
    ];
    for text in texts {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn the_name_of_a_field_says_what_its_number_is() {
    for (field, value, expected) in [
        ("phone_mobile", "38221234", "[phone]"),
        ("mobilephone", "4155550134", "[phone]"),
        ("sodienthoai", "38221234", "[phone]"),
        ("PHONENUMBER2", "555-0134", "[phone]"),
        ("phone_at_work", "38221234", "[phone]"),
        ("contact_number", "912340000", "[phone]"),
        ("socccd", "79123456789", "[id number]"),
        ("idCard", "273456700", "[id number]"),
        ("Số CCCD", "79123456789", "[id number]"),
        ("budget", "123456789", "123456789"),
        ("budget", "0901234567", "[phone]"),
        ("phone_verified_at", "1790000123", "1790000123"),
        ("passport_expiry", "2030-01-02", "2030-01-02"),
    ] {
        assert_eq!(SentText::new(value, true, Label::of_field(field)).as_str(), expected, "{field}");
    }
}

#[test]
fn a_part_of_the_sent_text_leads_back_to_its_original() {
    let text = SentText::new("Gọi 0901 234 567 hoặc lan@example.com nhé", true, None);
    for (part, original) in [
        ("Gọi", "Gọi"),
        ("phone", "0901 234 567"),
        (" hoặc ", " hoặc "),
        ("[email] nhé", "lan@example.com nhé"),
    ] {
        let start = text.as_str().find(part).unwrap();
        assert_eq!(text.original(start..start + part.len()), original);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_panics_and_the_whole_leads_back_to_the_whole(
        text in "(09|84|[0-9]{1,4}|[ .,()+@o/%-]|%40|%2|gmail|gmail.com|sđt|ba|c|ệ|&#48;|\u{20e3}|\u{200b}|½){1,30}",
    ) {
        let sent = SentText::new(&text, true, None);
        prop_assert_eq!(sent.original(0..sent.as_str().len()), &text);
    }

    #[test]
    fn a_mobile_number_is_masked_in_any_grouping(
        number in "0[35789][0-9]{7}[1-9]",
        cuts in prop::collection::btree_set(3..9_usize, 0..3),
        separator in "[ ./*_-]",
    ) {
        let mut typed = number;
        cuts.iter().rev().for_each(|&at| typed.insert_str(at, &separator));
        prop_assert_eq!(masked(&format!("gọi {typed} nhé")), "gọi [phone] nhé");
    }
}
