//! Yes and no, in English, in Vietnamese and as programs write them.

use super::plain_number;

pub(super) fn read(folded: &str) -> Option<bool> {
    // `Dạ có ạ.` is a polite `có`.
    let answer = folded.trim_end_matches(['.', '!']).trim_start_matches("dạ ").trim_end_matches(" ạ");
    match answer {
        "true" | "t" | "1" | "yes" | "y" | "on" | "yeah" | "yep" | "ok" | "checked" => Some(true),
        "false" | "f" | "0" | "no" | "n" | "off" | "nope" | "not yet" | "unchecked" => Some(false),
        "x" | "✓" | "✔" | "☑" | "☒" | "✅" => Some(true),
        "☐" | "❌" => Some(false),
        "có" | "co" | "rồi" | "roi" | "đúng" | "vâng" | "đã" | "đã có" | "có rồi" | "đồng ý" => {
            Some(true)
        }
        "không" | "khong" | "ko" | "k" | "chưa" | "chua" | "sai" | "không có" | "chưa có"
        | "không đồng ý" => Some(false),
        // Rails writes a decimal column as `1.0`.
        decimal if decimal.contains(['.', ',']) => {
            match plain_number(&decimal.replace(',', "."))?.to_integer()? {
                1 => Some(true),
                0 => Some(false),
                _ => None,
            }
        }
        _ => None,
    }
}
