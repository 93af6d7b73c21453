//! Where settings come from, and which source wins.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use crate::ConfigError;

const PREFIX: &str = "AI_PLATFORM_";
/// A hosting platform or an operator may set these, and leadscore does not read them.
const FOREIGN_DATABASE_VARIABLES: [&str; 3] = ["DATABASE_URL", "DATABASE_URL_FILE", "LEADSCORE_DATABASE_URL"];

/// The settings file, if any, and the environment that overrides it.
#[derive(Clone, Default)]
pub struct Sources {
    file: Option<PathBuf>,
    /// The variables, by the key that the file would use for each.
    pub(crate) environment: BTreeMap<String, String>,
    /// The first of [`FOREIGN_DATABASE_VARIABLES`] that is set.
    foreign_database_variable: Option<&'static str>,
}

impl Sources {
    pub fn from_environment(file: Option<PathBuf>) -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(PREFIX)?.to_lowercase(), value.to_string_lossy().into_owned()))
        });
        Self {
            file,
            environment: variables.filter(|(_, value)| !value.trim().is_empty()).collect(),
            foreign_database_variable: FOREIGN_DATABASE_VARIABLES
                .into_iter()
                .find(|name| env::var_os(name).is_some_and(|url| !url.is_empty())),
        }
    }

    pub fn from_file(file: PathBuf) -> Self {
        Self { file: Some(file), ..Self::default() }
    }

    /// Sets `key` as its environment variable would, in place of either form of that variable.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.environment.remove(&file_form(key));
        self.environment.insert(key.into(), value.to_string());
        self
    }

    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Returns the variable that overrides the file's `key`, if it is set.
    pub fn overriding_variable(&self, key: &str) -> Option<String> {
        self.environment.contains_key(key).then(|| variable(key))
    }

    /// Returns true if a variable names a file that holds the setting.
    pub fn has_file_variable(&self, key: &str) -> bool {
        self.environment.contains_key(&file_form(key))
    }

    /// Returns a variable that seems meant to name the database. Call it only if the real setting is absent.
    pub(crate) fn stray_database_variable(&self) -> Option<String> {
        let is_postgres = |url: &str| url.starts_with("postgres://") || url.starts_with("postgresql://");
        let misnamed =
            self.environment.iter().find(|(_, value)| is_postgres(value)).map(|(key, _)| variable(key));
        misnamed.or(self.foreign_database_variable.map(String::from))
    }

    pub(crate) fn read_file(&self) -> Result<Map<String, Value>, ConfigError> {
        Ok(self.file().map(read_toml).transpose()?.unwrap_or_default())
    }
}

pub(crate) fn variable(key: &str) -> String {
    format!("{PREFIX}{}", key.to_uppercase())
}

pub(crate) fn file_form(key: &str) -> String {
    format!("{key}_file")
}

fn read_toml(path: &Path) -> Result<Map<String, Value>, ConfigError> {
    let bytes = fs::read(path).map_err(|cause| ConfigError::Unreadable { path: path.into(), cause })?;
    let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
        return Err(ConfigError::NotUnicode { path: path.into() });
    };
    // The error's own `Display` quotes the line, secret and all.
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        ConfigError::Syntax { path: path.into(), line, reason: error.message().into() }
    })
}
