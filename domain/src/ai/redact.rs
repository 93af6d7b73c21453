//! Takes a key out of what a provider has sent back.

use std::borrow::Cow;

/// A shorter key is a placeholder for a local server, such as `none`. Redacting it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 8;

/// This compares slice by slice on purpose. A vectorised search can spill the text that it reads onto the stack.
pub fn redact<'a>(mut text: &'a [u8], key: &[u8]) -> Cow<'a, [u8]> {
    if key.len() < MIN_SECRET_BYTES {
        return text.into();
    }
    let mut redacted = Vec::new();
    while let Some(at) = text.windows(key.len()).position(|window| window[0] == key[0] && window == key) {
        redacted.extend([&text[..at], b"[redacted]"].concat());
        text = &text[at + key.len()..];
    }
    if redacted.is_empty() { text.into() } else { [&redacted, text].concat().into() }
}
