//! Files and secrets that users hand to a command.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Read},
    path::Path,
};

use anyhow::Context;
use domain::request::FieldError;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use zeroize::Zeroizing;

/// `-` is standard input.
pub fn open(path: &Path) -> anyhow::Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| cannot_read(path))?))
}

/// UTF-8, from the encoding that a BOM or else `encoding` names. Bytes that should be UTF-8 already pass
/// unchecked, so that the parser can name the line of a bad one.
pub fn decode(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding.filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(bytes)
}

pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut text = Vec::new();
    decode(open(path)?, None).read_to_end(&mut text).with_context(|| cannot_read(path))?;
    Ok(text)
}

/// Typed unseen at a prompt, or else the first line of standard input. An argument would show in `ps`.
pub fn secret(prompt: &str) -> io::Result<Zeroizing<String>> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(prompt).map(Zeroizing::new);
    }
    BufReader::new(decode(io::stdin(), None)).lines().next().unwrap_or(Ok(String::new())).map(Zeroizing::new)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The faults of a JSON document, on one line.
pub fn list_faults(faults: &[FieldError]) -> String {
    let describe = |fault: &FieldError| match fault.pointer.as_str() {
        "" => fault.detail.clone(),
        pointer => format!("{pointer}: {}", fault.detail),
    };
    faults.iter().map(describe).collect::<Vec<_>>().join(" | ")
}
