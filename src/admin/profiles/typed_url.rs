//! What may be sent back of a Base URL that was refused. People paste keys into it, and no page shows a key.

/// A host name's labels are shorter than this in practice, and most keys are longer.
const MAX_LABEL_BYTES: usize = 24;

/// Returns the text without the parts that may be secret, and a sentence that says which were dropped.
pub fn without_secrets(typed: &str) -> (String, Option<String>) {
    let mut dropped = Vec::new();
    let (scheme, rest) = typed.split_at(typed.find("://").map_or(0, |at| at + "://".len()));
    let (rest, tail) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
    let address = rest.rsplit('@').next().unwrap_or(rest);
    if address != rest {
        dropped.push("the credentials before “@”");
    }
    if !tail.is_empty() {
        dropped.push(if tail.starts_with('?') {
            "the query after “?”"
        } else {
            "the fragment after “#”"
        });
    }
    if !typed.is_empty() && !is_address(scheme, address) {
        return (
            String::new(),
            Some("We dropped the text, because it looks like a key and not a URL.".into()),
        );
    }
    let note = format!("We dropped {}, which may hold a secret.", dropped.join(" and "));
    (format!("{scheme}{address}"), (!dropped.is_empty()).then_some(note))
}

fn is_address(scheme: &str, address: &str) -> bool {
    let authority = address.split('/').next().unwrap_or(address);
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    };
    // What follows a colon and is not a number may be a password.
    if !port.unwrap_or_default().bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    if !scheme.is_empty() {
        return scheme.trim_end_matches("://").chars().all(char::is_alphabetic);
    }
    let is_more_than_a_word = port.is_some() || address.contains(['.', '/']) || host == "localhost";
    is_more_than_a_word && host.split('.').all(|label| label.len() <= MAX_LABEL_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_stays_as_it_was_typed() {
        for typed in
            ["", "localhost", "localhost:8000", "ollama:11434/v1", "api.openai.com/v1", "http://[::1]/v1"]
        {
            assert_eq!(without_secrets(typed), (typed.into(), None));
        }
    }

    #[test]
    fn each_place_for_a_secret_is_dropped_and_named() {
        for (typed, kept, named) in [
            ("https://a.example/v1?api-version=1", "https://a.example/v1", "query"),
            ("https://a.example/v1?to=a@b.example&key=sk", "https://a.example/v1", "query"),
            ("https://u:s/k@a.example#sk", "https://a.example", "credentials before “@” and the fragment"),
            ("https://u:s?k@a.example", "", "like a key"),
            ("key=sk&url=https://a.example", "", "like a key"),
            ("sk-pasted", "", "like a key"),
            ("user:sk.pasted", "", "like a key"),
            ("0123456789abcdef0123456789abcdef.secret", "", "like a key"),
        ] {
            let (text, note) = without_secrets(typed);
            assert!(text == kept && note.as_ref().unwrap().contains(named), "{typed}: {text} {note:?}");
        }
    }
}
