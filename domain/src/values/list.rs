//! Lists that are stored as text.

/// Returns the items of `^a^,^b^`, `["a", "b"]`, `['a', 'b']` or `{a,b}`, or `None` if the text is no such list.
///
/// These are how a CRM's multi-select, JSON, Python and PostgreSQL write one. `text` must be trimmed.
pub fn items(text: &str) -> Option<Vec<String>> {
    match text.as_bytes() {
        [b'^', .., b'^'] => {
            let choices = text[1..text.len() - 1].split("^,^");
            choices.map(|choice| (!choice.contains('^')).then(|| choice.to_owned())).collect()
        }
        // A bare word in square brackets is a label, as in `[Hot]`.
        [b'[', .., b']'] => comma_separated(&text[1..text.len() - 1], |bare| {
            bare.parse::<f64>().is_ok() || matches!(bare, "null" | "None" | "nil" | "true" | "false")
        }),
        [b'{', .., b'}'] => comma_separated(&text[1..text.len() - 1], |bare| !bare.contains([' ', ':', '{'])),
        _ => None,
    }
}

fn comma_separated(text: &str, may_be_bare: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let (mut rest, mut items) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let (item, after) = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => quoted(rest, quote)?,
            _ => {
                let (bare, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
                (may_be_bare(bare.trim()).then(|| bare.to_owned())?, after)
            }
        };
        items.push(item);
        rest = match after.trim_start() {
            "" => "",
            after => after.strip_prefix(',')?.trim_start(),
        };
    }
    Some(items)
}

/// Returns the item that `text` starts with, and what follows its closing quote.
fn quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let mut is_escaped = false;
    let (end, _) = text.char_indices().skip(1).find(|&(_, next)| {
        let closes = next == quote && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        closes
    })?;
    // PHP writes each accented letter as an escape such as `\u1ecd`.
    let item = serde_json::from_str(&text[..=end]).unwrap_or_else(|_| text[1..end].replace("\\'", "'"));
    Some((item, &text[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_has_its_own_way_to_write_a_list() {
        for text in ["^a^,^học, thử^", r#"["a","h\u1ecdc, thử"]"#, "['a', 'học, thử']", r#"{a,"học, thử"}"#]
        {
            assert_eq!(items(text).unwrap(), ["a", "học, thử"], "{text}");
        }
        assert_eq!(items("[7, 16.5]").unwrap(), ["7", "16.5"]);
        assert!(items("[ ]").unwrap().is_empty());
    }

    #[test]
    fn labels_objects_and_smileys_are_no_lists() {
        for text in
            ["[Hot]", "[a] và [b]", r#"{"a": 1}"#, r#"[{"a": 1}]"#, "{first name}", "^^ ok ^^", "^", "['a]"]
        {
            assert_eq!(items(text), None, "{text}");
        }
    }
}
