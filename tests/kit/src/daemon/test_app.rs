//! A whole running system: a daemon, its database, apps with their receivers, and a provider.

use std::{
    ops::{Deref, DerefMut},
    path::PathBuf,
};

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::{App, Client, Installation, Node};
use crate::{Answer, MockAi, MockReceiver, Proxy, Request, TestDatabase};

/// Dereferences to its [`Installation`], for commands, settings, the database and more nodes.
pub struct TestApp {
    pub node: Node,
    pub apps: Vec<App>,
    /// The webhook receivers, one for each app.
    pub receivers: Vec<MockReceiver>,
    pub ai: MockAi,
    proxy: Option<Proxy>,
    installation: Installation,
}

impl TestApp {
    /// The first app.
    pub fn app(&self) -> &App {
        &self.apps[0]
    }

    /// The first app's receiver.
    pub fn receiver(&self) -> &MockReceiver {
        &self.receivers[0]
    }

    /// The first app, calling the current node.
    pub fn client(&self) -> Client {
        self.client_of(0)
    }

    pub fn client_of(&self, app: usize) -> Client {
        self.node.client(&self.apps[app].key)
    }

    pub fn proxy(&self) -> &Proxy {
        self.proxy.as_ref().expect("Builder::database_proxy")
    }

    /// Kills the node if it still runs, and starts another with the current settings, on a new port.
    pub async fn restart(&mut self) {
        self.node.kill();
        self.node = self.installation.serve().await;
    }

    /// Submits an AI run, and waits until the provider holds its first call open. `ai.release()` lets it go on.
    pub async fn hold_a_run(&self, client: &Client, request: &Request) -> String {
        self.ai.hold();
        let calls = self.ai.call_count();
        let run_id = client.submit(request).await;
        self.ai.wait_for_calls(calls + 1).await;
        run_id
    }

    /// Stores `count` runs of ten accounts whose events are dead, so that `redeliver-notification --dead` makes a
    /// backlog of them. Needs [`Builder::terminal_events`], for which one 401 is final.
    pub async fn store_dead_events(&self, count: usize) {
        self.receiver().answer(Answer::status(401));
        let client = self.client();
        let post = async |number| {
            _ = client.insist(&Request::rules_only().account(&format!("{}", number % 10))).await
        };
        stream::iter(0..count).for_each_concurrent(32, post).await;
        self.settled().await;
        self.receiver().answer_with(MockReceiver::acknowledge);
        self.receiver().take_calls();
    }

    /// Waits until every run has ended, and every event is delivered or dead.
    pub async fn settled(&self) {
        let unsettled = "(SELECT 1 FROM live_runs
            UNION ALL SELECT 1 FROM outbox WHERE state = 'pending') AS unsettled";
        crate::eventually("all work is done", async || self.database.count(unsettled).await == 0).await;
    }

    /// Waits until a run's event is in `state`, and returns it as `list-notifications` does.
    pub async fn event_in_state(&self, run_id: &str, state: &str) -> Value {
        crate::eventually(&format!("the run's event is {state}"), async || {
            let events = self.list(&["list-notifications", "--state", state]).await;
            events.into_iter().find(|event| event["run_id"] == run_id)
        })
        .await
    }
}

impl Deref for TestApp {
    type Target = Installation;

    fn deref(&self) -> &Installation {
        &self.installation
    }
}

impl DerefMut for TestApp {
    fn deref_mut(&mut self) -> &mut Installation {
        &mut self.installation
    }
}

/// By default: one app, mapped to its receiver, no AI profile, and settings in the environment.
#[derive(Default)]
pub struct Builder {
    binary: PathBuf,
    database: DatabaseKind,
    database_proxy: bool,
    in_file: bool,
    more_apps: usize,
    provider: Option<AiSetup>,
    profile_options: Vec<String>,
    mapping: Vec<(String, Value)>,
    settings: Vec<(String, Value)>,
    environment: Vec<(String, String)>,
}

#[derive(Default)]
enum DatabaseKind {
    /// The kind of database that the suite runs on.
    #[default]
    Configured,
    Sqlite,
    OwnPostgres,
}

enum AiSetup {
    OpenAiCompatible,
    AiHub,
}

impl Builder {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { binary: binary.into(), ..Self::default() }
    }

    /// SQLite, also where the suite runs on PostgreSQL.
    pub fn sqlite(self) -> Self {
        Self { database: DatabaseKind::Sqlite, ..self }
    }

    /// A PostgreSQL server of the test's own, for [`TestDatabase::own_server`]. See [`crate::require_own_postgres`].
    pub fn own_postgres(self) -> Self {
        Self { database: DatabaseKind::OwnPostgres, ..self }
    }

    /// Serves metrics, for [`Node::metric`].
    pub fn metrics(self) -> Self {
        self.set("METRICS_LISTEN", "127.0.0.1:0")
    }

    /// Reaches PostgreSQL through [`TestApp::proxy`].
    pub fn database_proxy(self) -> Self {
        Self { database_proxy: true, ..self }
    }

    /// Keeps the settings in a file, so that `SIGHUP` sees changes.
    pub fn settings_in_file(self) -> Self {
        Self { in_file: true, ..self }
    }

    pub fn apps(self, count: usize) -> Self {
        Self { more_apps: count - 1, ..self }
    }

    /// Activates an `openai-compatible` profile that points at [`TestApp::ai`].
    pub fn ai(self) -> Self {
        Self { provider: Some(AiSetup::OpenAiCompatible), ..self }
    }

    /// Activates an `aihub` profile, with [`TestApp::ai`] as AIHub.
    pub fn aihub(self) -> Self {
        Self { provider: Some(AiSetup::AiHub), ..self }
    }

    /// More arguments for that profile, such as `["--timeout", "1s"]`.
    pub fn profile_options(self, options: &[&str]) -> Self {
        Self { profile_options: options.iter().map(ToString::to_string).collect(), ..self }
    }

    /// Adds a field, such as `protocol`, to each app's webhook mapping.
    pub fn mapping(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.mapping.push((field.to_owned(), value.into()));
        self
    }

    /// Maps each app with the `terminal-event` protocol.
    pub fn terminal_events(self) -> Self {
        self.mapping("protocol", "terminal-event").mapping("key_id", "k1")
    }

    /// Sets `AI_PLATFORM_<name>`.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.settings.push((name.to_owned(), value.into()));
        self
    }

    /// Sets any environment variable, by its whole name.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets up only the settings and an empty database: no schema, app, mock or daemon.
    pub async fn install(&self) -> Installation {
        let database = match self.database {
            DatabaseKind::Configured => TestDatabase::create().await,
            DatabaseKind::Sqlite => TestDatabase::sqlite(),
            DatabaseKind::OwnPostgres => TestDatabase::on_own_postgres().await,
        };
        let mut installation = Installation::new(&self.binary, database);
        self.settings.iter().for_each(|(name, value)| installation.set(name, value.clone()));
        self.environment.iter().for_each(|(name, value)| installation.env(name, value));
        if self.in_file {
            installation.keep_settings_in_file();
        }
        installation
    }

    /// The same as [`Self::install`], with the schema.
    pub async fn migrated(&self) -> Installation {
        let installation = self.install().await;
        installation.migrate().await;
        installation
    }

    pub async fn start(&self) -> TestApp {
        let mut installation = self.migrated().await;
        let (mut apps, mut receivers) = (Vec::new(), Vec::new());
        for number in 0..=self.more_apps {
            let (app, receiver) =
                (installation.create_app(&format!("app-{number}")).await, MockReceiver::start());
            let mut mapping = receiver.mapping();
            self.mapping.iter().for_each(|(field, value)| mapping[field] = value.clone());
            installation.map_webhook(&app.id, mapping);
            apps.push(app);
            receivers.push(receiver);
        }
        let ai = MockAi::start();
        self.activate_profile(&mut installation, &ai.url()).await;
        let proxy = self.database_proxy.then(|| {
            let (proxy, url) = installation.database.proxy();
            installation.set("DATABASE_URL", url);
            proxy
        });
        TestApp { node: installation.serve().await, apps, receivers, ai, proxy, installation }
    }

    async fn activate_profile(&self, installation: &mut Installation, url: &str) {
        let mut arguments = match self.provider {
            None => return,
            Some(AiSetup::OpenAiCompatible) => vec!["--provider", "openai-compatible", "--url", url],
            Some(AiSetup::AiHub) => {
                installation.set("AIHUB_URL", url);
                vec!["--provider", "aihub"]
            }
        };
        arguments.extend(self.profile_options.iter().map(String::as_str));
        installation.activate_ai(&arguments).await;
    }
}
