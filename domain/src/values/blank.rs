//! Text that stands where a value should be, and is none: placeholders and a spreadsheet's errors.

use super::text;

/// What people and programs write for "no value", in folded form.
const PLACEHOLDERS: &[&str] = &[
    "n/a",
    "n.a",
    "null",
    "nil",
    "none",
    "undefined",
    "unknown",
    "tbd",
    "select",
    "select one",
    "please select",
    "no value",
    "no data",
    "not set",
    "not applicable",
    "not available",
    "not provided",
    "not specified",
    "không có",
    "khong co",
    "ko có",
    "ko co",
    "chưa có",
    "chua co",
    "không rõ",
    "khong ro",
    "ko rõ",
    "chưa rõ",
    "chua ro",
    "không xác định",
    "chưa xác định",
    "chưa cập nhật",
    "đang cập nhật",
    "không có thông tin",
    "chưa có thông tin",
    "không có dữ liệu",
    "chưa chọn",
    "vui lòng chọn",
];
/// These are names or ordinary words, unless they stand in brackets or between dashes.
const PLACEHOLDERS_IN_BRACKETS: &[&str] = &["na", "blank", "empty", "chọn", "trống"];
/// These count only in this very case, because Na, Nan and Nat are names.
const PROGRAMS_PLACEHOLDERS: &[&str] = &["NA", "NaN", "nan", "NaT", "\\N"];
const MAX_PLACEHOLDER_BYTES: usize = 40;

/// The dates that MySQL, .NET, SQL Server, Excel and Unix write for "no date". Each is a year, and then its day and
/// month with the smaller first.
const ZERO_DATES: [(u16, u16, u16); 8] = [
    (0, 0, 0),
    (1, 1, 1),
    (1753, 1, 1),
    (1899, 12, 30),
    (1899, 12, 31),
    (1900, 0, 1),
    (1900, 1, 1),
    (1970, 1, 1),
];

/// The tags that an editor leaves behind when its text is deleted.
const LAYOUT_TAGS: &[&str] = &[
    "p", "br", "div", "span", "b", "i", "u", "strong", "em", "font", "ul", "ol", "li", "h1", "h2", "h3",
    "o:p", "html", "head", "body",
];

const ERRORS: &[&str] = &[
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#DIV/0!",
    "#NAME?",
    "#NULL!",
    "#NUM!",
    "#SPILL!",
    "#CALC!",
    "#FIELD!",
    "#BLOCKED!",
    "#CONNECT!",
    "#BUSY!",
    "#UNKNOWN!",
    "#GETTING_DATA",
    "#DATA!",
    "#ERROR!",
];

/// Returns true if the text shows nothing, or is a placeholder, a zero date or empty HTML.
pub fn is_blank(text: &str) -> bool {
    let plain = text::plain(text);
    let text = super::wrapper::unwrapped(plain.trim());
    text.is_empty() || is_placeholder(text)
}

/// Returns true for a placeholder, a zero date or empty HTML. `text` must be [plain](text::plain) and trimmed.
pub(crate) fn is_placeholder(text: &str) -> bool {
    match text.as_bytes() {
        [b'0'..=b'9', ..] => is_zero_date(text),
        [b'<', .., b'>'] if is_empty_html(text) => true,
        _ => text.len() <= MAX_PLACEHOLDER_BYTES && is_word_for_nothing(text),
    }
}

/// Returns true for what a spreadsheet shows in place of a value that it could not work out, such as `#REF!`.
pub fn is_error(text: &str) -> bool {
    match text.trim() {
        // A column that is too narrow is copied as a row of hashes.
        text if text.starts_with('#') => text.starts_with("####") || ERRORS.contains(&text),
        // LibreOffice numbers its errors.
        text => text.strip_prefix("Err:5").is_some_and(|code| code.parse::<u8>().is_ok()),
    }
}

fn is_word_for_nothing(text: &str) -> bool {
    let word = text.trim_matches(['-', '_', '.', '?', ' ']);
    let word = word.trim_start_matches(['(', '[', '<']).trim_end_matches([')', ']', '>']);
    if word.is_empty() || PROGRAMS_PLACEHOLDERS.contains(&text) {
        return true;
    }
    let folded = text::fold(word);
    PLACEHOLDERS.contains(&folded.as_str())
        || (text.starts_with(['(', '[', '<', '-']) && PLACEHOLDERS_IN_BRACKETS.contains(&folded.as_str()))
}

fn is_zero_date(text: &str) -> bool {
    let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, "0"));
    let mut parts = date.split(['-', '/', '.']);
    let (year, day_and_month) = match [parts.next(), parts.next(), parts.next(), parts.next()] {
        [Some(year), Some(a), Some(b), None] | [Some(a), Some(b), Some(year), None] if year.len() == 4 => {
            (year, (a, b))
        }
        _ => return false,
    };
    let (Ok(year), Ok(a), Ok(b)) = (year.parse(), day_and_month.0.parse::<u16>(), day_and_month.1.parse())
    else {
        return false;
    };
    ZERO_DATES.contains(&(year, a.min(b), a.max(b)))
        && text.len() <= MAX_PLACEHOLDER_BYTES
        && time.starts_with(|c: char| c.is_ascii_digit())
}

fn is_empty_html(text: &str) -> bool {
    text.split('<').skip(1).all(|piece| {
        let Some((tag, after)) = piece.split_once('>') else { return false };
        let name = tag.trim_start_matches('/').split([' ', '/', '\n']).next().unwrap_or_default();
        after.trim().is_empty() && LAYOUT_TAGS.iter().any(|known| name.eq_ignore_ascii_case(known))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_forms_and_databases_write_for_nothing_is_blank() {
        let blanks = r#"N/A| n/a |N.A.|NA|NaN|NULL|(null)|\N|None|-None-|--None--|<NA>|(blank)|(No value)|-- Chọn --|Select...|-|—|???|Không có|CHƯA RÕ|(trống)|=""|0000-00-00|0000-00-00 00:00:00|00/00/0000|0001-01-01T00:00:00|1/1/0001 12:00:00 AM|1970-01-01 07:00:00 +0700|01/01/1970|30/12/1899|00/01/1900|1753-01-01|<p><br></p>|<p>&nbsp;</p>|<DIV class="a"> <br/></DIV>|&lt;p&gt;&lt;/p&gt;"#;
        for text in blanks.split('|') {
            assert!(is_blank(text), "{text}");
        }
    }

    #[test]
    fn names_answers_and_real_dates_are_not_blank() {
        let values = r#"Na|na|Nan|Nat|Chọn|Trống|no|không|0|chưa biết|None of these|không có tiền|1970-01-02|01/01/1971|1970-01-01 là sinh nhật|<p>ok</p>|<a@example.com>|<img src="a">|<3|:)|#REF!"#;
        for text in values.split('|') {
            assert!(!is_blank(text), "{text}");
        }
    }

    #[test]
    fn an_error_is_told_from_a_hashtag() {
        assert_eq!(["#N/A", " #DIV/0! ", "########", "Err:502"].map(is_error), [true; 4]);
        assert_eq!(["#ielts", "#1", "#", "Err: none"].map(is_error), [false; 4]);
    }
}
