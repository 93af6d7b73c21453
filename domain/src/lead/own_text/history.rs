//! Finding the earlier e-mails that a reply quotes, as Gmail, Outlook and Apple Mail write them in English and
//! Vietnamese. All of this reads folded text, so the markers are in lower case.

use std::ops::Range;

use crate::values::text::{Folded, fold_keeping_lines};

/// These end the line that introduces a quoted e-mail: "On 28 Sep 2026, the centre wrote:".
const ATTRIBUTION_ENDS: [&str; 4] = ["wrote:", "writes:", "viết:", "da viet:"];
const ATTRIBUTION_STARTS: [&str; 4] = ["on ", "vào ", "vao ", "at "];
/// An attribution is at most this long, and has its year within the second limit.
const MAX_ATTRIBUTION_BYTES: usize = 300;
const MAX_BYTES_BEFORE_YEAR: usize = 48;

/// Each of these stands on a line of its own, mostly between dashes, and all that follows is quoted.
const SEPARATORS: [&str; 11] = [
    "original message",
    "forwarded message",
    "begin forwarded message",
    "reply above this line",
    "thư gốc",
    "tin nhắn gốc",
    "thông điệp gốc",
    "thư được chuyển tiếp",
    "thư đã chuyển tiếp",
    "tin nhắn được chuyển tiếp",
    "tin nhắn đã chuyển tiếp",
];

/// Outlook starts a quoted e-mail with its headers: the sender, and on the next lines some of the others.
const SENDER_HEADERS: [&str; 3] = ["from", "từ", "người gửi"];
const OTHER_HEADERS: [&str; 13] = [
    "sent",
    "date",
    "to",
    "cc",
    "subject",
    "đã gửi",
    "gửi",
    "ngày",
    "ngày gửi",
    "đến",
    "tới",
    "chủ đề",
    "tiêu đề",
];
const HEADER_LINES: usize = 4;

/// Returns the bytes of `text` that are quoted, in order.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if !text.contains([':', '>', ';']) && !text.contains("--") {
        return Vec::new();
    }
    let quoted = in_folded(&fold_keeping_lines(text));
    if quoted.is_empty() {
        return quoted;
    }
    let folded = Folded::new(text);
    quoted.into_iter().map(|range| folded.original_range(range)).filter(|range| !range.is_empty()).collect()
}

fn in_folded(text: &str) -> Vec<Range<usize>> {
    let lines: Vec<&str> = text.split('\n').collect();
    let mut quoted: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for (number, line) in lines.iter().enumerate() {
        let (end, later_lines) = (start + line.len(), &lines[number + 1..]);
        let quoted_until = quoted.last().map(|last| last.end);
        let continues_quote = quoted_until.is_some_and(|until| until + 1 == start);
        if line.starts_with('>') && (continues_quote || (lines.len() > 1 && !is_greater_than(line))) {
            quoted.push(start..end);
        } else if let Some(attribution) = attribution(text, start..end, quoted_until.unwrap_or(0)) {
            // Where each quoted line is marked, the sender may have answered between or below them.
            let is_marked =
                attribution.end == end && later_lines.first().is_some_and(|it| it.starts_with('>'));
            quoted.push(attribution.start..if is_marked { end } else { text.len() });
        } else if is_separator(line) || (number > 0 && starts_headers(line, later_lines)) {
            // Headers on the first line are those of a web form's mail, and the text below them is the lead's.
            quoted.push(start..text.len());
        }
        if quoted.last().is_some_and(|last| last.end == text.len()) {
            break;
        }
        start = end + 1;
    }
    quoted
}

/// Returns true for `> 5 triệu`, `>= 6.5` and the face `>.<`.
fn is_greater_than(line: &str) -> bool {
    line[1..].trim_start().starts_with(|c: char| c.is_ascii_digit() || "=.<_$".contains(c))
}

/// Returns the attribution that ends in `line`. It may start on an earlier line, but not before `earliest`.
fn attribution(text: &str, line: Range<usize>, earliest: usize) -> Option<Range<usize>> {
    let end_of = |marker: &&str| Some(line.start + text[line.clone()].find(marker)? + marker.len());
    let end = ATTRIBUTION_ENDS.iter().filter_map(end_of).min()?;
    let earliest = text.ceil_char_boundary(end.saturating_sub(MAX_ATTRIBUTION_BYTES)).max(earliest);
    let starts_with_date = |&at: &usize| {
        let first_line = text[at..end].split('\n').next().unwrap_or_default();
        ATTRIBUTION_STARTS.iter().any(|start| first_line.starts_with(start))
            && has_year(&first_line[..first_line.floor_char_boundary(MAX_BYTES_BEFORE_YEAR)])
    };
    let word_starts = (earliest..end).filter(|&at| at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace());
    let start = word_starts.rev().find(starts_with_date).or_else(|| {
        let words = &text[line.start..end];
        let fills_line = end == line.end && ATTRIBUTION_STARTS.iter().any(|start| words.starts_with(start));
        (fills_line || words.contains('@') || words.contains("[email]") || has_year(words))
            .then_some(line.start)
    });
    Some(start?..end)
}

/// Returns true if the text has a year of this century, alone or as the end of `28/9/26`.
fn has_year(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '/');
    numbers.any(|number| number.matches('/').count() == 2 || (number.len() == 4 && number.starts_with("20")))
}

fn is_separator(line: &str) -> bool {
    let words = line.trim_matches(['-', '_', '=', '#', ':', ' ']);
    words.len() < line.len() && SEPARATORS.contains(&words)
}

/// The sender must be an address or a name, since a parent may well write "Từ: 18h" and "Đến: 20h".
fn starts_headers(line: &str, later_lines: &[&str]) -> bool {
    let is_header = |line: &str, names: &[&str]| {
        line.split_once(':').is_some_and(|(name, _)| names.contains(&name.trim_matches(['*', '_', '-', ' '])))
    };
    let others = later_lines.iter().take(HEADER_LINES).filter(|line| is_header(line, &OTHER_HEADERS));
    is_header(line, &SENDER_HEADERS)
        && others.count() >= if line.contains('@') { 1 } else { 2 }
        && !line
            .split_once(':')
            .is_some_and(|(_, sender)| sender.trim().starts_with(|c: char| c.is_ascii_digit()))
}
