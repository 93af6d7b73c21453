//! A database for one test.

use std::{
    fs,
    path::{Path, PathBuf},
};

use chrono::{DateTime, Utc};
use sea_orm::{ConnectOptions, ConnectionTrait, Database, DatabaseConnection, DbErr, QueryResult, Statement};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;
use uuid::Uuid;

use crate::{PostgresServer, Proxy, background};

const SERVER_VARIABLE: &str = "LEADSCORE_TEST_DATABASE_URL";

/// An empty database: a SQLite file or, where `LEADSCORE_TEST_DATABASE_URL` is set, a new one on that server.
pub struct TestDatabase {
    url: String,
    location: Location,
}

enum Location {
    Sqlite { file: PathBuf, _folder: TempDir },
    Postgres { server: String, name: String },
    OwnPostgres(PostgresServer),
}

impl TestDatabase {
    pub async fn create() -> Self {
        match server() {
            Some(server) => Self::postgres(server).await,
            None => Self::sqlite(),
        }
    }

    /// Returns true if [`Self::create`] uses PostgreSQL.
    pub fn postgres_is_configured() -> bool {
        server().is_some()
    }

    /// Creates a SQLite database, whatever the environment says.
    pub fn sqlite() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let file = folder.path().join("leadscore.db");
        fs::write(&file, "").expect("an empty database file");
        Self {
            url: format!("sqlite://{}", file.display()),
            location: Location::Sqlite { file, _folder: folder },
        }
    }

    /// A database on a new PostgreSQL server that no other test uses.
    pub async fn on_own_postgres() -> Self {
        let server = PostgresServer::start().await;
        Self { url: server.url().to_owned(), location: Location::OwnPostgres(server) }
    }

    /// The server of [`Self::on_own_postgres`].
    pub fn own_server(&self) -> &PostgresServer {
        let Location::OwnPostgres(server) = &self.location else { panic!("use Builder::own_postgres") };
        server
    }

    /// Restarts that server as a hot standby, which refuses writes.
    pub async fn restart_as_standby(&mut self) {
        let Location::OwnPostgres(server) = &mut self.location else { panic!("use Builder::own_postgres") };
        server.restart_as_standby().await;
    }

    async fn postgres(server: String) -> Self {
        let name = format!("leadscore_test_{}", Uuid::new_v4().simple());
        execute(&server, &format!("CREATE DATABASE {name}")).await.expect("a new database");
        let mut url = Url::parse(&server).expect("a PostgreSQL URL");
        url.set_path(&name);
        Self { url: url.into(), location: Location::Postgres { server, name } }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn is_postgres(&self) -> bool {
        self.file().is_none()
    }

    /// The SQLite file.
    pub fn file(&self) -> Option<&Path> {
        match &self.location {
            Location::Sqlite { file, .. } => Some(file),
            Location::Postgres { .. } | Location::OwnPostgres(_) => None,
        }
    }

    /// A proxy in front of PostgreSQL, and this database's URL through it.
    pub fn proxy(&self) -> (Proxy, String) {
        let mut url = Url::parse(&self.url).expect("a PostgreSQL URL");
        let proxy = Proxy::start(url.socket_addrs(|| Some(5432)).expect("a PostgreSQL server on TCP"));
        url.set_ip_host(proxy.address().ip()).expect("a URL with a host");
        url.set_port(Some(proxy.address().port())).expect("a URL with a host");
        // The proxy has to read the traffic to find a commit in it.
        url.query_pairs_mut().append_pair("sslmode", "disable");
        (proxy, url.into())
    }

    /// One connection that lasts, for a test that holds a lock. The other methods connect anew each time.
    pub async fn session(&self) -> Session {
        Session(self.connect().await)
    }

    pub async fn connect(&self) -> DatabaseConnection {
        connect(&self.url).await.expect("the test database")
    }

    /// Runs one or more statements.
    pub async fn execute(&self, sql: &str) {
        self.try_execute(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
    }

    /// Returns the database's error message if it refuses.
    pub async fn try_execute(&self, sql: &str) -> Result<(), String> {
        execute(&self.url, sql).await.map_err(|error| error.to_string())
    }

    /// Returns each row as a JSON object. UUIDs, times and bytes come as text.
    pub async fn rows(&self, sql: &str) -> Vec<Value> {
        let connection = self.connect().await;
        let statement = Statement::from_string(connection.get_database_backend(), sql);
        let rows = connection.query_all_raw(statement).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
        connection.close().await.expect("a clean close");
        let object = |row: &QueryResult| {
            row.column_names().into_iter().enumerate().map(|(index, name)| (name, cell(row, index))).collect()
        };
        rows.iter().map(object).collect()
    }

    /// Counts rows, as in `count("runs")` or `count("results WHERE status = 'failed'")`.
    pub async fn count(&self, from: &str) -> u64 {
        self.rows(&format!("SELECT count(*) AS n FROM {from}")).await[0]["n"].as_u64().expect("a count")
    }

    /// How many events are `pending`, `delivered` or `dead`.
    pub async fn count_events(&self, state: &str) -> u64 {
        let outbox = "results LEFT JOIN outbox USING (event_id)";
        self.count(&format!("{outbox} WHERE coalesce(state, 'delivered') = '{state}'")).await
    }

    /// Makes the database refuse some writes: `refuse("INSERT ON runs", "NEW.account_id = 'bad'")`.
    pub async fn refuse(&self, operation: &str, condition: &str) {
        let action = if self.is_postgres() { "RAISE 'refused'" } else { "SELECT RAISE(ABORT, 'refused')" };
        self.trigger(operation, condition, action).await;
    }

    /// Runs the statement `action` after each row of `operation` that meets `condition`.
    pub async fn trigger(&self, operation: &str, condition: &str, action: &str) {
        let name = format!("trigger_{}", Uuid::new_v4().simple());
        let trigger = format!("CREATE TRIGGER {name} AFTER {operation} FOR EACH ROW WHEN ({condition})");
        let sql = if self.is_postgres() {
            format!(
                "CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {action}; RETURN NULL; END $$;
                 {trigger} EXECUTE FUNCTION {name}()"
            )
        } else {
            format!("{trigger} BEGIN {action}; END")
        };
        self.execute(&sql).await;
    }

    /// A UUID as an SQL literal.
    pub fn id(&self, uuid: &str) -> String {
        if self.is_postgres() { format!("'{uuid}'") } else { format!("x'{}'", uuid.replace('-', "")) }
    }

    /// The names of the tables, sorted.
    pub async fn tables(&self) -> Vec<String> {
        let sql = if self.is_postgres() {
            "SELECT tablename::text AS name FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1"
        } else {
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY 1"
        };
        self.rows(sql).await.iter().filter_map(|row| row["name"].as_str().map(String::from)).collect()
    }

    /// Everything stored, to search: on SQLite the raw file and its WAL, on PostgreSQL every cell.
    pub async fn dump(&self) -> String {
        if let Some(file) = self.file() {
            let wal = fs::read(file.with_extension("db-wal")).unwrap_or_default();
            return String::from_utf8_lossy(&[fs::read(file).expect("the database file"), wal].concat())
                .into();
        }
        let mut text = String::new();
        for table in self.tables().await {
            for row in self.rows(&format!("SELECT * FROM \"{table}\"")).await {
                for cell in row.as_object().expect("a row").values() {
                    text += &cell.as_str().map_or_else(|| cell.to_string(), String::from);
                    text.push('\n');
                }
            }
        }
        text
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let Location::Postgres { server, name } = &self.location {
            let (server, sql) = (server.clone(), format!("DROP DATABASE {name} WITH (FORCE)"));
            background::finish(async move {
                if let Err(error) = execute(&server, &sql).await {
                    eprintln!("{sql}: {error}");
                }
            });
        }
    }
}

/// One open connection, which keeps its transaction and its locks between statements.
pub struct Session(DatabaseConnection);

impl Session {
    pub async fn execute(&self, sql: &str) {
        self.0.execute_unprepared(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
    }
}

fn server() -> Option<String> {
    std::env::var(SERVER_VARIABLE).ok().filter(|url| !url.is_empty())
}

async fn connect(url: &str) -> Result<DatabaseConnection, DbErr> {
    let mut options = ConnectOptions::new(url);
    options.max_connections(1).sqlx_logging(false).acquire_timeout(crate::WAIT_TIMEOUT);
    options.map_sqlx_sqlite_opts(|sqlite| sqlite.busy_timeout(crate::WAIT_TIMEOUT));
    Database::connect(options).await
}

pub(crate) async fn execute(url: &str, sql: &str) -> Result<(), DbErr> {
    let connection = connect(url).await?;
    let outcome = connection.execute_unprepared(sql).await;
    connection.close().await?;
    outcome.map(drop)
}

fn cell(row: &QueryResult, index: usize) -> Value {
    row.try_get_by_index::<Option<i64>>(index)
        .map(Value::from)
        .or_else(|_| row.try_get_by_index::<String>(index).map(Value::from))
        .or_else(|_| row.try_get_by_index::<i32>(index).map(Value::from))
        .or_else(|_| row.try_get_by_index::<i16>(index).map(Value::from))
        .or_else(|_| row.try_get_by_index::<f64>(index).map(Value::from))
        .or_else(|_| row.try_get_by_index::<bool>(index).map(Value::from))
        .or_else(|_| row.try_get_by_index::<Uuid>(index).map(|id| json!(id)))
        .or_else(|_| row.try_get_by_index::<DateTime<Utc>>(index).map(|time| json!(time)))
        .or_else(|_| {
            row.try_get_by_index::<Vec<u8>>(index).map(|bytes| json!(String::from_utf8_lossy(&bytes)))
        })
        .expect("a column type that the kit can read")
}
