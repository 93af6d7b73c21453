//! The words by which reports mark their totals, groups and footers.

use domain::values::text::fold;

use crate::words::{bare_words, has_phrase, is_phrase};

/// These keep their accents, because without them `Tổng` and `Cộng` are the names Tòng and Công.
const TOTALS: &str = "total, totals, grand total, grand totals, subtotal, sub total, total leads, total records, \
    total rows, total count, tổng, cộng, tổng cộng, tổng số, tổng kết, tổng tiền, tổng số lead, tổng số dòng, \
    tong cong, tong so";
const SUMMARIES: &str = "average, avg, mean, count, trung bình";
const NAMES_LIKE_TOTALS: &str = "sum, tong, cong";
/// These start the names of companies and communities.
const NOT_TOTALS: [&str; 3] = ["tổng công ", "tổng đài", "cộng đồng"];

const FOOTER_STARTS: &str = "exported, generated, printed, copyright, confidential, report, end of, note, source, \
    filters, applied filters, prepared by, nguoi lap, nguoi xuat, ngay xuat, ngay in, xuat boi, xuat luc, xuat ngay, \
    xuat tu, ghi chu, ke toan truong";
const HEADING_STARTS: &str = "page, trang, thang, tuan, quy, khoi, nhom";
const COLUMN_WORDS: &str =
    "phone, email, e mail, date, budget, amount, dien thoai, sdt, ngay tao, ngay sinh, ngan sach";
const COUNTER_NAMES: &str = ", stt, tt, no, so tt, so thu tu";
const MAX_LABEL_BYTES: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum TotalLabel {
    /// It says nothing but "total", as `Tổng cộng:` and `Total (300)` do.
    Plain,
    /// It could also be a name, as `Facebook Total` and `Tổng tháng 9` could.
    Possible,
    /// There is none, or it is as likely a name as `Tong` is.
    Weak,
}

pub fn total_label(text: &str) -> Option<TotalLabel> {
    let folded = Some(text).filter(|text| text.len() <= MAX_LABEL_BYTES).map(fold)?;
    let label = folded.split(|c: char| matches!(c, ':' | '(') || c.is_ascii_digit()).next()?;
    let label = label.trim_matches(|c: char| !c.is_alphabetic()).replace('-', " ");
    let has_word = ["total ", "subtotal ", "tổng ", "cộng "].iter().any(|word| label.starts_with(word))
        || label.ends_with(" total");
    let is_possible = has_word && !NOT_TOTALS.iter().any(|start| label.starts_with(start));
    if is_phrase(&label, TOTALS) {
        Some(TotalLabel::Plain)
    } else if is_possible || is_phrase(&label, SUMMARIES) {
        Some(TotalLabel::Possible)
    } else {
        is_phrase(&label, NAMES_LIKE_TOTALS).then_some(TotalLabel::Weak)
    }
}

/// A report may say beside a total's label how it was made.
pub fn is_function_name(cell: &str) -> bool {
    ["sum", "count", "avg"].iter().any(|name| cell.eq_ignore_ascii_case(name))
}

/// Returns the 2 of `New (2)`, which is how Odoo heads a group of two leads.
pub fn group_size(text: &str) -> Option<u64> {
    text.strip_suffix(')')?.rsplit_once(" (")?.1.parse().ok()
}

/// Returns true for `Exported by admin`, `(300 rows)` and `Hà Nội, ngày 30 tháng 9 năm 2026`.
pub fn starts_footer(text: &str, is_alone: bool) -> bool {
    if !text.contains([' ', ':']) {
        return false;
    }
    let words = bare_words(text) + " ";
    let starts_with =
        |start: &str| words.strip_prefix(start.trim()).is_some_and(|rest| rest.starts_with(' '));
    // Beside other cells, these could be a lead's name or date.
    let is_remark = text.starts_with(['#', '©', '*'])
        || (text.starts_with('(') && text.ends_with(')'))
        || ["ngay", "thang", "nam"].iter().all(|word| has_phrase(&words, word));
    (is_alone && is_remark) || FOOTER_STARTS.split(',').any(starts_with)
}

/// Returns true for `Nguồn: Facebook`, `Tháng 9` and `Page 2 of 3`.
pub fn is_heading(text: &str) -> bool {
    let words = bare_words(text);
    let mut parts = words.split(' ');
    let (first, second) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    // A longer number is the phone of someone called Trang.
    let is_numbered = second.len() <= 2 && second.parse::<u8>().is_ok();
    (is_numbered && is_phrase(first, HEADING_STARTS)) || text.ends_with(':') || text.contains(": ")
}

/// Returns true for a unit such as `(VND)`, and for the dashes that a database's client draws under a header.
pub fn is_unit(cell: &str) -> bool {
    (cell.starts_with(['(', '['])
        && cell.ends_with([')', ']'])
        && !cell.contains(|c: char| c.is_ascii_digit()))
        || cell.chars().all(|c| matches!(c, '-' | '+' | '='))
        || matches!(fold(cell).as_str(), "%" | "$" | "đ" | "₫" | "vnd" | "vnđ" | "usd")
}

pub fn names_a_column(text: &str) -> bool {
    has_phrase(&bare_words(text), COLUMN_WORDS) && !has_phrase(&bare_words(text), "khong, chua, ko, no, not")
}

/// Returns true for `STT`, `No.` and `#`, whose column only counts the rows.
pub fn is_counter(column: &str) -> bool {
    !column.is_empty() && is_phrase(&bare_words(column), COUNTER_NAMES)
}
