//! A scratch folder for the commands that need no database.

use std::{fs, path::PathBuf, process::Command};

use kit::Output;
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub async fn run(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = Command::new(crate::BINARY);
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        Output::of(command, input).await
    }
}

/// As Windows saves "Unicode text".
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
