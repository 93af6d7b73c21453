//! What can be wrong with the settings.

use std::{io, path::PathBuf};

use crate::ConfigWarning;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read the settings file {}: {cause}. Check --config or AI_PLATFORM_CONFIG", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the settings file {} is not Unicode text. Save it as UTF-8", path.display())]
    NotUnicode { path: PathBuf },
    #[error("{}, line {line}, is not valid TOML: {reason}", path.display())]
    Syntax { path: PathBuf, line: usize, reason: String },
    #[error("{} has an unknown setting `{key}`. The settings are: {known}", path.display())]
    UnknownKey { path: PathBuf, key: String, known: String },
    #[error("bad setting {setting}: {reason}")]
    Invalid { setting: String, reason: String },
    #[error(transparent)]
    Mistake(ConfigWarning),
}
