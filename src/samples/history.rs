//! A made-up centre's past leads with their outcomes, as a study takes them. They are the same each time.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const FIRST_LEAD_AT: DateTime<Utc> = DateTime::from_timestamp_nanos(1_736_128_800_000_000_000);
const CONVERSION_PERCENT: u64 = 30;

/// What a parent may write on the first day, with the percentage of buyers and of the others who do.
const TOPICS: [(&[&str], u64, u64); 8] = [
    (
        &[
            "Bên mình có lớp cuối tuần không em?",
            "Chị cần lớp cuối tuần cho bé",
            "Lớp cuối tuần còn chỗ chứ?",
        ],
        55,
        10,
    ),
    (&["Bé sắp thi chuyển cấp rồi", "Con chị chuẩn bị thi chuyển cấp", "Cháu cần ôn thi chuyển cấp"], 45, 8),
    (&["Cho bé học thử một buổi nhé", "Có được học thử không em?"], 40, 15),
    (&["Học phí bao nhiêu vậy em?", "Cho chị xin bảng học phí"], 60, 55),
    (&["Giáo viên là người nước nào?", "Một lớp có mấy bạn?", "Trung tâm dùng giáo trình gì?"], 50, 50),
    (&["Nhà chị hơi xa trung tâm", "Chỗ em hơi xa, đưa đón vất vả", "Đi lại hơi xa nhỉ"], 5, 35),
    (&["Để chị hỏi ông xã đã", "Chị phải bàn với ông xã"], 8, 35),
    (&["Cảm ơn em", "Ok em", "Ừ em"], 60, 60),
];
const OPENINGS: [&str; 3] = ["Chào em", "Tư vấn giúp chị khóa tiếng Anh", "Alo trung tâm ơi"];
const ANSWERS: [&str; 3] = ["Dạ vâng ạ", "Dạ em gửi chị thông tin ạ", "Dạ chị chờ em chút ạ"];
/// A buyer writes this on the sixth day, when a score is no longer of use. No study may learn it.
const AFTER_THE_SALE: &str = "Chị chuyển khoản rồi nhé";

pub fn past_leads(count: u16) -> Vec<Value> {
    (0..count).map(lead).collect()
}

fn lead(number: u16) -> Value {
    let mut draws = (0_u8..=u8::MAX).map(|draw| Sha256::digest(format!("{number} {draw}")));
    let mut percent =
        || draws.next().map_or(0, |hash| u64::from(u16::from_be_bytes([hash[0], hash[1]])) % 100);
    let converted = percent() < CONVERSION_PERCENT;
    let source = if percent() < if converted { 35 } else { 10 } { "referral" } else { "facebook" };

    let mut chat = vec![("lead", pick(&OPENINGS, percent()))];
    for (texts, of_buyers, of_others) in TOPICS {
        if percent() < if converted { of_buyers } else { of_others } {
            chat.extend([("agent", pick(&ANSWERS, percent())), ("lead", pick(texts, percent()))]);
        }
    }
    let began = FIRST_LEAD_AT + TimeDelta::hours(7 * i64::from(number));
    let decided = began + TimeDelta::days(5);
    let first_day =
        (0..).zip(chat).map(|(turn, (sender, text))| (sender, text, began + TimeDelta::minutes(4 * turn)));
    let messages = first_day.chain(converted.then_some(("lead", AFTER_THE_SALE, decided))).zip(1..).map(
        |((sender, content, sent_at), id)| json!({"id": id, "sender": sender, "sent_at": sent_at, "content": content}),
    );

    let subject_ref = format!("P-{number:05}");
    json!({
        "subject_ref": subject_ref,
        "outcome": if converted { "converted" } else { "lost" },
        "outcome_at": decided,
        "snapshot": {
            "captured_at": began + TimeDelta::days(7),
            "lead_profile": {"ems_lead_id": subject_ref, "source": source},
            "conversations": [{"id": 1, "channel": "zalo", "messages": messages.collect::<Vec<_>>()}],
        },
    })
}

fn pick(texts: &[&'static str], draw: u64) -> &'static str {
    texts[draw as usize % texts.len()]
}
