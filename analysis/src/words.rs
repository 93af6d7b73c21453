//! Other people's text: matching its words, and showing it in a message.

use domain::{request::FieldError, values::text};

/// Returns enough of a cell to recognise it in a message.
pub fn excerpt(cell: &str) -> String {
    text::excerpt(cell.trim(), 40)
}

/// At most `limit` characters, the last of which is an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_some() { text::excerpt(text, limit - 1) } else { text.to_owned() }
}

/// The first few of `items`, each in quotes.
pub fn quoted_list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(8).map(|item| format!("\"{}\"", excerpt(item))).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The faults of a JSON document, on one line.
pub fn list_faults(faults: &[FieldError]) -> String {
    let describe = |fault: &FieldError| match fault.pointer.as_str() {
        "" => fault.detail.clone(),
        pointer => format!("{pointer}: {}", fault.detail),
    };
    faults.iter().map(describe).collect::<Vec<_>>().join(" | ")
}

/// Lower-case words without accents or punctuation, one space apart: `NgàySinh_2` is `ngay sinh 2`.
pub fn bare_words(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len());
    let mut previous = ' ';
    for next in name.chars() {
        if (previous.is_lowercase() && next.is_uppercase()) || (previous.is_alphabetic() && next.is_numeric())
        {
            spaced.push(' ');
        }
        spaced.push(next);
        previous = next;
    }
    let bare = text::strip_accents(&text::fold(&spaced));
    bare.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Returns true if `words`, from [`bare_words`], hold one of the comma-separated `phrases` as whole words.
pub fn has_phrase(words: &str, phrases: &str) -> bool {
    let padded = format!(" {words} ");
    phrases.split(',').any(|phrase| padded.contains(&format!(" {} ", phrase.trim())))
}

/// Returns true if `words` are exactly one of the comma-separated `phrases`.
pub fn is_phrase(words: &str, phrases: &str) -> bool {
    phrases.split(',').any(|phrase| phrase.trim() == words)
}

/// The parser's message without its position, which counts from the start of a piece of the file.
pub fn json_fault(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned()
}
