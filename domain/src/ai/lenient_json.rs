//! Parses JSON with two faults that models make inside strings: a raw line break, and half of an emoji's
//! surrogate pair. Neither changes what the answer means. Any other fault is an error.

use std::fmt::Write;

use serde_json::Value;

/// Parses a text that holds one object or list and nothing else.
pub(super) fn parse(text: &str) -> Option<Value> {
    if let Ok(value @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
        return Some(value);
    }
    let (value, rest) = parse_prefix(text.trim_start())?;
    rest.trim().is_empty().then_some(value)
}

/// Parses the object or list that `text` starts with, and returns it with the text that follows.
pub(super) fn parse_prefix(text: &str) -> Option<(Value, &str)> {
    let (mut repaired, mut rest, mut depth) = (String::new(), text, 0_usize);
    loop {
        let next = take_char(&mut rest)?;
        repaired.push(next);
        match next {
            '"' => copy_string(&mut rest, &mut repaired)?,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return Some((serde_json::from_str(&repaired).ok()?, rest));
        }
    }
}

/// Copies the rest of a string, with its closing quote. Returns `None` if it has none.
fn copy_string(rest: &mut &str, repaired: &mut String) -> Option<()> {
    loop {
        let mut units = Vec::new();
        while let Some(unit) = take_unicode_escape(rest) {
            units.push(unit);
        }
        for unit in String::from_utf16_lossy(&units).encode_utf16() {
            write!(repaired, "\\u{unit:04x}").ok()?;
        }
        match take_char(rest)? {
            '\\' => repaired.extend(['\\', take_char(rest)?]),
            control @ '\0'..' ' => write!(repaired, "\\u{:04x}", u32::from(control)).ok()?,
            '"' => {
                repaired.push('"');
                return Some(());
            }
            other => repaired.push(other),
        }
    }
}

fn take_unicode_escape(rest: &mut &str) -> Option<u16> {
    let (digits, after) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
    let unit = u16::from_str_radix(digits, 16).ok()?;
    *rest = after;
    Some(unit)
}

fn take_char(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let next = chars.next()?;
    *rest = chars.as_str();
    Some(next)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_raw_line_break_and_half_an_emoji_are_read() {
        assert_eq!(parse("[\"a\r\n\tb\"]"), Some(json!(["a\r\n\tb"])));
        assert_eq!(parse(r#"["a\ud83d", "\ude00\ud83d\ude00"]"#), Some(json!(["a\u{fffd}", "\u{fffd}😀"])));
    }

    #[test]
    fn valid_json_keeps_its_meaning() {
        let text = r#" {"a": ["}\"]\\", "\\ud83d", "\u0022\u1ec7"], "b": {}} "#;
        assert_eq!(parse(text), Some(serde_json::from_str(text).unwrap()));
    }

    #[test]
    fn any_other_fault_is_an_error() {
        for text in ["", "}", r#"{"a": 1"#, r#"{"a": "b}"#, r#"{"a": 1,}"#, r#"["\u12"]"#, "{} {}"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
