//! Reading a secret from a file of its own, as container platforms supply them.

use std::{fs::File, io::Read};

const MAX_BYTES: u64 = 16 << 20;

/// Returns the file's text without one final newline. An error leaves the path out, because it may be the secret
/// itself, given under the wrong name.
pub fn read(path: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let length = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if length.map_err(|cause| format!("cannot read the file that it names: {cause}"))? as u64 > MAX_BYTES {
        return Err(format!("the file that it names is larger than {} MiB", MAX_BYTES >> 20));
    }
    let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
        return Err("the file that it names is not Unicode text. Save it as UTF-8".into());
    };
    if text.trim().is_empty() {
        return Err("the file that it names is empty".into());
    }
    Ok(text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(&text).into())
}
