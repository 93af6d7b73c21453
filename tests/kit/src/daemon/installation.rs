//! The binary, a database and settings: everything but a running daemon.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Node, Output};
use crate::TestDatabase;

const PREFIX: &str = "AI_PLATFORM_";
/// Names another build to test, such as a release build or the previous release.
const BINARY_VARIABLE: &str = "LEADSCORE_TEST_BINARY";

pub struct Installation {
    pub database: TestDatabase,
    binary: PathBuf,
    folder: TempDir,
    /// The settings, by their names without the prefix, such as `RETRY_DELAYS`.
    settings: BTreeMap<String, Value>,
    in_file: bool,
    environment: BTreeMap<String, String>,
}

/// What `create-app` issued.
#[derive(Clone, Debug)]
pub struct App {
    pub id: String,
    pub key: String,
}

impl Installation {
    /// Creates an installation that is not yet migrated. It listens on any free port, allows loopback HTTP and retries
    /// webhooks quickly.
    pub fn new(binary: impl Into<PathBuf>, database: TestDatabase) -> Self {
        let settings = [
            ("DATABASE_URL", database.url()),
            ("LISTEN", "127.0.0.1:0"),
            ("ENVIRONMENT", "development"),
            ("RETRY_DELAYS", "50ms,50ms,50ms,50ms"),
        ];
        Self {
            settings: settings.map(|(name, value)| (name.to_owned(), value.into())).into(),
            database,
            binary: std::env::var_os(BINARY_VARIABLE).map_or_else(|| binary.into(), PathBuf::from),
            folder: TempDir::new().expect("a temporary folder"),
            in_file: false,
            environment: BTreeMap::new(),
        }
    }

    /// The working directory of every command.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn settings_file(&self) -> PathBuf {
        self.folder().join("settings.toml")
    }

    /// Moves the settings from the environment to a file, which each later change rewrites.
    pub fn keep_settings_in_file(&mut self) {
        self.in_file = true;
        self.save();
    }

    /// Sets `AI_PLATFORM_<name>` for whatever starts or reloads next.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.settings.insert(name.to_owned(), value.into());
        self.save();
    }

    pub fn unset(&mut self, name: &str) {
        self.settings.remove(name);
        self.save();
    }

    /// Sets an app's entry in `APP_WEBHOOKS`.
    pub fn map_webhook(&mut self, app_id: &str, mapping: Value) {
        self.settings.entry("APP_WEBHOOKS".to_owned()).or_insert(json!({}))[app_id] = mapping;
        self.save();
    }

    /// Sets any environment variable, by its whole name.
    pub fn env(&mut self, name: &str, value: &str) {
        self.environment.insert(name.to_owned(), value.to_owned());
    }

    fn save(&self) {
        if self.in_file {
            let keys: BTreeMap<_, _> =
                self.settings.iter().map(|(name, value)| (name.to_lowercase(), value)).collect();
            fs::write(self.settings_file(), toml::to_string(&keys).expect("TOML"))
                .expect("a writable folder");
        }
    }

    /// The binary with these settings, and none of the developer's own.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).current_dir(self.folder()).env_remove("RUST_LOG");
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with(PREFIX)) {
            command.env_remove(name);
        }
        if self.in_file {
            command.env(format!("{PREFIX}CONFIG"), self.settings_file());
        } else {
            for (name, value) in &self.settings {
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                command.env(format!("{PREFIX}{name}"), text);
            }
        }
        command.envs(&self.environment);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "").await
    }

    pub async fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        Output::of(self.command(arguments), input).await
    }

    /// Runs a command with `--json`. It must succeed.
    pub async fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).await.json()
    }

    /// Runs a command that prints a list.
    pub async fn list(&self, arguments: &[&str]) -> Vec<Value> {
        serde_json::from_value(self.json(arguments).await).expect("a JSON array")
    }

    pub async fn migrate(&self) {
        self.run(&["migrate"]).await.success();
    }

    pub async fn create_app(&self, name: &str) -> App {
        App::from(self.json(&["create-app", "--name", name]).await)
    }

    /// Creates and activates an AI profile for the model `mock-model`, and returns its version.
    pub async fn activate_ai(&self, arguments: &[&str]) -> u64 {
        let create = ["create-ai-profile", "--model", "mock-model", "--activate"];
        self.json(&[&create, arguments].concat()).await["version"].as_u64().expect("a version")
    }

    /// Starts a daemon, and waits until it is ready. On PostgreSQL there may be several.
    pub async fn serve(&self) -> Node {
        Node::start(self.command(&["serve"])).await
    }

    /// Starts a daemon that reaches the database by another URL, such as a proxy's.
    pub async fn serve_through(&self, database_url: &str) -> Node {
        let mut command = self.command(&["serve"]);
        command.env(format!("{PREFIX}DATABASE_URL"), database_url);
        Node::start(command).await
    }
}

impl From<Value> for App {
    fn from(printed: Value) -> Self {
        let text = |field| printed[field].as_str().unwrap_or_else(|| panic!("no {field} was printed")).into();
        Self { id: text("app_id"), key: text("app_key") }
    }
}
