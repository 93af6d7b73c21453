//! Files and secrets that users hand to a command.

use std::{
    io::{self, BufRead, BufReader, IsTerminal, Read},
    path::Path,
};

use analysis::file::{decode, open};
pub use analysis::list_faults;
use anyhow::Context;
use zeroize::Zeroizing;

/// The whole file as UTF-8. `-` is standard input.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut text = Vec::new();
    open(path)
        .and_then(|file| decode(file, None).read_to_end(&mut text))
        .with_context(|| cannot_read(path))?;
    Ok(text)
}

/// Reads a secret that is typed unseen at a prompt, or else the first line of standard input. An argument would show in
/// `ps`.
pub fn secret(prompt: &str) -> io::Result<Zeroizing<String>> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(prompt).map(Zeroizing::new);
    }
    BufReader::new(decode(io::stdin(), None)).lines().next().unwrap_or(Ok(String::new())).map(Zeroizing::new)
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
