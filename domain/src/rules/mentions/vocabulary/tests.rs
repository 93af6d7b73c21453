use super::*;
use crate::rules::mentions::Mentions;

/// Each text is said by as many leads as its number says.
fn gather(texts: &[(usize, &str)]) -> Vocabulary {
    Vocabulary::gather(texts.iter().flat_map(|&(leads, text)| vec![vec![text.to_owned()]; leads]), 10)
}

fn phrases(texts: &[(usize, &str)]) -> Vec<String> {
    let mut phrases: Vec<String> = gather(texts).phrases().map(str::to_owned).collect();
    phrases.sort();
    phrases
}

#[test]
fn phrases_are_whole_words_without_bare_filler() {
    let texts =
        [(20, "Dạ em nhiệt tình ạ"), (12, "bạn tận tình nhé"), (3, "nhiệt huyết"), (30, "vâng ạ, ok em")];
    assert_eq!(phrases(&texts), ["nhiệt tình", "tận tình"]);
}

#[test]
fn a_syllable_is_a_phrase_only_if_it_also_stands_alone_and_finds_itself() {
    let found = phrases(&[
        (60, "cô vui vẻ"),
        (6, "thế thì vui lắm"),
        (6, "em vui ạ"),
        (40, "giáo viên"),
        (6, "có giao không"),
        (6, "em giao nhé"),
    ]);
    assert!(found.contains(&"vui".into()), "{found:?}");
    assert!(["vẻ", "giáo", "giao"].iter().all(|&half| !found.contains(&half.into())), "{found:?}");
}

#[test]
fn a_phrase_that_always_goes_on_in_one_way_gives_way_to_the_longer_one() {
    let found =
        phrases(&[(12, "Bé thi chuyển cấp rồi"), (12, "Con thi chuyển cấp"), (12, "Cháu thi chuyển cấp")]);
    assert!(found.contains(&"thi chuyển cấp".into()) && !found.contains(&"thi chuyển".into()), "{found:?}");
}

#[test]
fn a_phrase_has_its_commonest_spelling_and_needs_ten_leads() {
    let texts = [
        (20, "đăng ký"),
        (5, "đăng kí"),
        (11, "dang ky"),
        (30, "hp"),
        (1, "học phí"),
        (9, "trả góp, trả góp"),
    ];
    assert_eq!(phrases(&texts), ["học phí", "đăng ký"]);
}

#[test]
fn no_phrase_holds_a_contact_a_name_or_a_date() {
    for private in [
        "0901234567",
        "hoaian@example.com",
        "facebook.com/mebong",
        "cô Zelda",
        "cô lan",
        "bé minh khang",
        "nguyễn văn hùng",
        "tên là zelda",
        "15/9",
        "thứ bảy",
        "September",
    ] {
        assert_eq!(phrases(&[(20, &format!("học phí, {private} ạ"))]), ["học phí"], "{private}");
    }
}

#[test]
fn a_lead_mentions_exactly_what_the_operator_finds() {
    let vocabulary =
        gather(&[(10, "học thử"), (10, "không đăng ký"), (20, "đăng ký"), (10, "good"), (10, "giá")]);
    assert!(vocabulary.phrases().len() >= 5);
    let chats: [&[&str]; 6] = [
        &["cho be hoc thu", "goood"],
        &["chị ko đăng kí đâu"],
        &["đăng ký học thử", "thôi không học thử nữa"],
        &["muốn tham gia"],
        &["gia sao em"],
        &["học", "thử"],
    ];
    for chat in chats {
        let index = WordIndex::new(chat);
        let stands = |phrase: &Phrase| {
            index.find(&Mentions { phrases: vec![phrase.clone()], unless_later: Vec::new() }).stands()
        };
        let live: Vec<usize> =
            (0..vocabulary.phrases.len()).filter(|&it| stands(&vocabulary.phrases[it].1)).collect();
        let texts: Vec<String> = chat.iter().map(|&text| text.to_owned()).collect();
        assert_eq!(vocabulary.mentioned_in(&texts), live, "{chat:?}");
    }
}
