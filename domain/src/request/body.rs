//! Reads the bytes of a body as JSON.

use super::{Fault, FieldError, MAX_BODY_BYTES, MAX_ID_CHARS};
use crate::values::json::{InvalidJson, Json};

const HALF_A_CHARACTER: &str =
    "This happens when text is cut in the middle of an emoji or another character.";

pub fn parse(body: &[u8]) -> Result<Json, FieldError> {
    if body.len() > MAX_BODY_BYTES {
        return Err(fault(&[], Fault::LimitExceeded, format!("expected at most {MAX_BODY_BYTES} bytes")));
    }
    let text = simdutf8::compat::from_utf8(body).map_err(|error| not_utf8(&body[..error.valid_up_to()]))?;
    Json::parse(without_bom(text)).map_err(|InvalidJson { error, path }| {
        // serde_json tells its syntax errors apart only by their messages.
        let message = error.to_string();
        if message.contains("surrogate") || message.contains("end of hex escape") {
            fault(
                &path,
                Fault::InvalidEncoding,
                format!("expected both halves of a surrogate pair in \\u escapes. {HALF_A_CHARACTER}"),
            )
        } else {
            fault(&[], Fault::InvalidJson, format!("expected valid JSON: {message}"))
        }
    })
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Parsing the valid start of the body runs out of text in the field that has the bad byte.
fn not_utf8(valid: &[u8]) -> FieldError {
    let path = match Json::parse(without_bom(&String::from_utf8_lossy(valid))) {
        Err(InvalidJson { error, path }) if error.is_eof() => path,
        _ => Vec::new(),
    };
    fault(&path, Fault::InvalidEncoding, format!("expected UTF-8, which ends after {} bytes", valid.len()))
}

/// The pointer stops before a key that is too long to repeat.
fn fault(path: &[String], code: Fault, detail: String) -> FieldError {
    let keys = path.iter().take_while(|key| key.len() <= MAX_ID_CHARS);
    FieldError { pointer: keys.map(|key| pointer_segment(key)).collect(), code, detail }
}

pub fn pointer_segment(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}
