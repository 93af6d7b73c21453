//! Looks each setting up in the sources, and notices the names that are no setting.

use serde_json::{Map, Value};

use crate::{
    ConfigError, ConfigWarning, Sources, secret_file,
    sources::{file_form, variable},
};

/// The command line reads this one, as `--config`.
const CONFIG_KEY: &str = "config";
const MAX_TYPOS: usize = 3;

/// Gives each setting to its parser as text, so that the file and the environment share one. A table becomes JSON.
pub(crate) struct Reader<'a> {
    sources: &'a Sources,
    file: Map<String, Value>,
    known: Vec<String>,
}

struct Found {
    text: String,
    /// How an error names the setting.
    setting: String,
    in_environment: bool,
}

impl Found {
    fn invalid(&self, reason: String) -> ConfigError {
        ConfigError::Invalid { setting: self.setting.clone(), reason }
    }

    fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, ConfigError> {
        parse(self.text.trim()).map_err(|reason| self.invalid(reason))
    }

    /// Replaces the text, which is a path, with the contents of that file.
    fn read_file(self) -> Result<Self, ConfigError> {
        let text = secret_file::read(self.text.trim()).map_err(|reason| self.invalid(reason))?;
        Ok(Self { text, ..self })
    }
}

impl<'a> Reader<'a> {
    pub fn open(sources: &'a Sources) -> Result<Self, ConfigError> {
        Ok(Self { sources, file: sources.read_file()?, known: Vec::new() })
    }

    pub fn get<T>(
        &mut self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, ConfigError> {
        self.find(key).map(|found| found.parse(parse)).transpose()
    }

    /// Works like [`get`](Self::get), for a setting that may also be given as the path of a file that holds it.
    pub fn get_secret<T>(
        &mut self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, ConfigError> {
        let found = match (self.find(key), self.find(&file_form(key))) {
            (Some(value), Some(path)) if value.in_environment == path.in_environment => {
                return Err(path.invalid(format!("{} is set too. Keep one of them", value.setting)));
            }
            (Some(value), Some(_)) if value.in_environment => Some(value),
            (_, Some(path)) => Some(path.read_file()?),
            (value, None) => value,
        };
        found.map(|found| found.parse(parse)).transpose()
    }

    fn find(&mut self, key: &str) -> Option<Found> {
        self.known.push(key.into());
        let from_file = self.file.remove(key).zip(self.sources.file());
        if let Some(text) = self.sources.environment.get(key) {
            return Some(Found { text: text.clone(), setting: variable(key), in_environment: true });
        }
        from_file.map(|(value, path)| Found {
            text: value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            setting: format!("{} (`{key}` in {})", variable(key), path.display()),
            in_environment: false,
        })
    }

    /// Refuses an unknown key in the file. An unknown variable is only returned, because other programs share the
    /// environment.
    pub fn finish(self) -> Result<Vec<ConfigWarning>, ConfigError> {
        if let Some((key, path)) = self.file.keys().next().zip(self.sources.file()) {
            let known = self.known.join(", ");
            return Err(ConfigError::UnknownKey { path: path.into(), key: key.clone(), known });
        }
        let unknown =
            self.sources.environment.keys().filter(|&key| key != CONFIG_KEY && !self.known.contains(key));
        Ok(unknown.map(|key| self.warn_of(key)).collect())
    }

    fn warn_of(&self, key: &str) -> ConfigWarning {
        let names = self.known.iter().map(String::as_str).chain([CONFIG_KEY]);
        match names.map(|name| (strsim::damerau_levenshtein(name, key), name)).min() {
            Some((..=MAX_TYPOS, name)) => {
                ConfigWarning::MisspeltVariable { found: variable(key), similar: variable(name) }
            }
            _ => ConfigWarning::UnknownVariable(variable(key)),
        }
    }
}
