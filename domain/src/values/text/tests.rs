use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::testing::{seeded, untidy_text};

#[test]
fn what_people_and_crms_write_folds_to_its_plain_form() {
    for (written, folded) in [
        (" Học \t\r\n\u{a0}\u{3000}PHÍ\u{200b} ", "học phí"),
        ("a \u{200b} b\u{ad}c\u{feff}\u{2066}\0", "a bc"),
        ("“don’t” «5–10» — −1…", "\"don't\" \"5-10\" - -1..."),
        (
            "ＩＥＬＴＳ ６．５ 𝐡𝐨\u{323}𝐜 𝓅𝒽𝒾 ℎ 𝟕 ⓞⓚ 🅾🅚 ʜᴏ\u{323}ᴄ o\u{332}k\u{332} oﬀer",
            "ielts 6.5 học phi h 7 ok ok học ok offer",
        ),
        ("Ðồng ðồng Ɖồng ɖồng", "đồng đồng đồng đồng"),
        ("gía GỈAM gìơ gĩư gịêt qúa qủan qúôc qụêt", "giá giảm giờ giữ giệt quá quản quốc quệt"),
        ("gì gìn mía của nghĩa", "gì gìn mía của nghĩa"),
        ("Q&amp;A &#039;&#x1EA1;&Eacute;&nbsp;&quot; &amp;amp;#39; &NBSP;x", "q&a 'ạé \" ' x"),
        ("R&D; &copy &#xD800; &#99999999999; &;", "r&d; &copy &#xd800; &#99999999999; &;"),
        ("10² IELTS™ ½ ❤\u{fe0f}", "10² ielts™ ½ ❤"),
    ] {
        assert_eq!(fold(written), folded);
    }
}

#[test]
fn text_that_shows_nothing_is_blank() {
    for text in ["", " \n", "\u{200b}", "\u{202a} \u{202c}", "&nbsp;", "\u{3164}", "\u{2800}", "\u{fe0f}"] {
        assert!(is_blank(text), "{text:?}");
    }
    assert!(!is_blank("\u{200b}.") && !is_blank("&nbsp"));
}

#[test]
fn a_match_maps_back_to_the_original_spelling() {
    let folded = Folded::new("\u{200b} KHÓA\r\n ho\u{323}c Q&amp;A, gía ５tr ");
    let original =
        |part: &str| folded.original(folded.as_str().find(part).map(|at| at..at + part.len()).unwrap());
    assert_eq!(["khoá học", "q&", "giá 5"].map(original), ["KHÓA\r\n ho\u{323}c", "Q&amp;", "gía ５"]);
    assert_eq!((folded.original(0..0), folded.original(0..999)), ("", ""));
}

#[test]
fn a_chain_of_entities_needs_no_recursion() {
    assert_eq!(fold(&("&semi".repeat(20_000) + ";")), ";");
}

#[test]
fn folding_any_single_character_is_stable() {
    for c in
        ('\0'..='\u{33ff}').chain('\u{a640}'..='\u{abff}').chain('\u{fb00}'..='\u{ffff}').chain('𝐀'..='𝟿')
    {
        let folded = fold(&format!("a{c}b"));
        assert_eq!(fold(&folded), folded, "{c:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, ..seeded() })]

    #[test]
    fn folding_is_stable_and_mapped_folding_agrees(text in untidy_text()) {
        let (folded, mapped) = (fold(&text), Folded::new(&text));
        prop_assert_eq!(&fold(&folded), &folded);
        prop_assert_eq!(mapped.as_str(), &folded);
        prop_assert_eq!(&fold(mapped.original(0..folded.len())), &folded);
        prop_assert_eq!(is_blank(&text), folded.is_empty());
    }

    #[test]
    fn the_unicode_form_does_not_count(letters in vec(select(&["g", "q", "í", "ụ", "ó", "ê", "a", "y", "Ư", " "][..]), 0..8)) {
        let text = letters.concat();
        prop_assert_eq!(fold(&text.nfd().collect::<String>()), fold(&text));
    }
}
