//! What may be sent back of a Base URL that was refused. People paste keys into it, and no page shows a key.

/// No word of a host name is longer than this in practice, and most keys are.
const MAX_WORD_BYTES: usize = 24;
/// A mistyped port, such as `11434v1`, is no longer than this.
const MAX_PORT_BYTES: usize = 9;

/// Returns the text without the parts that may be secret, and a sentence that says which were dropped.
pub fn without_secrets(typed: &str) -> (String, Option<String>) {
    let mut dropped = Vec::new();
    let (scheme, rest) = typed.split_at(typed.find("://").map_or(0, |at| at + "://".len()));
    let (rest, tail) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
    let address = without_credentials(rest);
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

/// A path may hold an `@`, as in `/@cf/meta`, and a password may hold a `/`. So credentials end at the last `@` that
/// comes before a host, and what follows a host is its path.
fn without_credentials(mut text: &str) -> &str {
    while let Some((before, after)) = text.split_once('@') {
        let is_in_path = Authority::of(before).is_some_and(|start| {
            start.has_path && (start.port.is_none() || start.is_qualified() || before.ends_with('/'))
        });
        if is_in_path {
            break;
        }
        text = after;
    }
    text
}

fn is_address(scheme: &str, address: &str) -> bool {
    let Some(authority) = Authority::of(unquoted(address)) else { return false };
    if scheme.is_empty() { authority.is_host() } else { unquoted(scheme).chars().all(char::is_alphabetic) }
}

/// Takes quotes and other punctuation off both ends.
fn unquoted(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric() && !"[]".contains(c))
}

/// The start of an address, up to its first slash.
struct Authority<'a> {
    host: &'a str,
    port: Option<&'a str>,
    has_path: bool,
}

impl<'a> Authority<'a> {
    /// Returns `None` if what follows the colon is more like a password than a port.
    fn of(address: &'a str) -> Option<Self> {
        let (start, has_path) = address.split_once('/').map_or((address, false), |(start, _)| (start, true));
        let (host, port) = match start.rsplit_once(':') {
            Some((host, port)) if !start.ends_with(']') => (host, Some(port)),
            _ => (start, None),
        };
        let is_port = |port: &str| {
            port.len() <= MAX_PORT_BYTES && port.bytes().take(2).all(|byte| byte.is_ascii_digit())
        };
        port.is_none_or(is_port).then_some(Self { host, port, has_path })
    }

    fn is_qualified(&self) -> bool {
        self.host.contains('.') || self.host == "localhost"
    }

    /// Tells a host from a key where no scheme comes first. Some keys hold dots or slashes.
    fn is_host(&self) -> bool {
        let has_long_word = self.host.split(['.', '-']).any(|word| word.len() > MAX_WORD_BYTES);
        let labels: Vec<_> = self.host.split('.').collect();
        match labels[..] {
            [name] => name == "localhost" || self.port.is_some() || (self.has_path && !has_long_word),
            [_, _] => self.has_path || !has_long_word,
            [.., last] => last.len() <= MAX_WORD_BYTES,
            [] => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_stays_as_it_was_typed() {
        for typed in [
            "",
            "localhost",
            "localhost:8000",
            "ollama:11434/v1",
            "api.openai.com/v1",
            "http://[::1]/v1",
            "http://localhost:11434v1",
            "\"https://api.openai.com/v1\"",
            "“http://localhost:11434”",
            "'api.openai.com'",
            "https:/api.openai.com/v1",
            "https//api.openai.com/v1",
            "my-company-openai-resource-eastus2.openai.azure.com/openai/v1",
            "0123456789abcdef0123456789abcdef.endpoints.example.com",
            "a-centre-with-quite-a-long-name-indeed.vn",
            "https://host/v1/@cf/meta",
            "http://ollama:11434/v1/@cf/meta",
            "https://a.example:8443/models/m@2024",
        ] {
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
            ("https://u:p@ss@a.example/v1/@cf", "https://a.example/v1/@cf", "credentials"),
            ("https://u:2024/k@a.example", "https://a.example", "credentials"),
            ("\"sk-pasted\"", "", "like a key"),
            (
                "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",
                "",
                "like a key",
            ),
            ("sk-pasted", "", "like a key"),
            ("user:sk.pasted", "", "like a key"),
            ("0123456789abcdef0123456789abcdef.secret", "", "like a key"),
        ] {
            let (text, note) = without_secrets(typed);
            assert!(text == kept && note.as_ref().unwrap().contains(named), "{typed}: {text} {note:?}");
        }
    }
}
