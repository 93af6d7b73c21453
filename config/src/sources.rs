//! Where settings come from, and which source wins.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use crate::ConfigError;

const PREFIX: &str = "AI_PLATFORM_";

/// The settings file, if any, and the environment that overrides it.
#[derive(Clone, Default)]
pub struct Sources {
    file: Option<PathBuf>,
    /// By the name that the file would use.
    environment: HashMap<String, String>,
}

impl Sources {
    pub fn from_environment(file: Option<PathBuf>) -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(PREFIX)?.to_lowercase(), value.to_string_lossy().into_owned()))
        });
        Self { file, environment: variables.filter(|(_, value)| !value.trim().is_empty()).collect() }
    }

    pub fn from_file(file: PathBuf) -> Self {
        Self { file: Some(file), ..Self::default() }
    }

    /// Sets `key` as its environment variable would.
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.environment.insert(key.into(), value.to_string());
        self
    }

    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The variable that hides `key` of the file, if it is set.
    pub fn overriding_variable(&self, key: &str) -> Option<String> {
        self.environment.contains_key(key).then(|| variable(key))
    }

    pub(crate) fn open(&self) -> Result<Reader<'_>, ConfigError> {
        let file = self.file().map(read_file).transpose()?.unwrap_or_default();
        Ok(Reader { sources: self, file, known: Vec::new() })
    }
}

fn variable(key: &str) -> String {
    format!("{PREFIX}{}", key.to_uppercase())
}

fn read_file(path: &Path) -> Result<Map<String, Value>, ConfigError> {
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

/// Hands out each setting as text, so that the file and the environment share one parser. A table becomes JSON.
pub(crate) struct Reader<'a> {
    sources: &'a Sources,
    file: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Reader<'_> {
    pub fn get<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, ConfigError> {
        self.known.push(key);
        let from_file = self.file.remove(key).zip(self.sources.file());
        let (text, setting) = match (self.sources.environment.get(key), from_file) {
            (Some(text), _) => (text.clone(), variable(key)),
            (None, Some((value, path))) => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                (text, format!("{} (`{key}` in {})", variable(key), path.display()))
            }
            (None, None) => return Ok(None),
        };
        parse(text.trim()).map(Some).map_err(|reason| ConfigError::Invalid { setting, reason })
    }

    /// Refuses what nobody asked for: it is most likely a misspelt setting.
    pub fn finish(self) -> Result<(), ConfigError> {
        match (self.file.keys().next(), self.sources.file()) {
            (Some(key), Some(path)) => Err(ConfigError::UnknownKey {
                path: path.into(),
                key: key.clone(),
                known: self.known.join(", "),
            }),
            _ => Ok(()),
        }
    }
}
