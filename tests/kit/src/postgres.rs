//! A PostgreSQL server for one test, which may therefore change its settings.

use std::{
    env, fs,
    net::TcpListener,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use crate::{Output, database::execute, eventually};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Listens on loopback only. Dropping it stops the server and deletes its files.
pub struct PostgresServer {
    process: Child,
    port: u16,
    url: String,
    folder: TempDir,
}

impl PostgresServer {
    /// Returns true if PostgreSQL's server programs are on this machine.
    pub fn is_installed() -> bool {
        programs().is_some()
    }

    pub async fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        if geteuid().is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).expect("a folder of our own");
        }
        let mut initdb = command("initdb", folder.path());
        initdb.args(["--no-sync", "--no-locale", "-A", "trust", "-U", "postgres", "-E", "UTF8"]);
        Output::of(initdb, "").await.success();

        let free = TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr());
        let port = free.expect("a free port").port();
        let url = format!("postgres://postgres@127.0.0.1:{port}/postgres");
        let server = Self { process: spawn(folder.path(), port), port, url, folder };
        server.wait_until_started().await;
        server
    }

    /// Restarts on the same port as a hot standby that has no primary.
    pub async fn restart_as_standby(&mut self) {
        self.stop(Signal::INT);
        fs::write(self.folder.path().join("standby.signal"), "").expect("a writable folder");
        self.process = spawn(self.folder.path(), self.port);
        self.wait_until_started().await;
    }

    async fn wait_until_started(&self) {
        eventually("PostgreSQL has started", async || execute(&self.url, "SELECT 1").await.is_ok()).await;
    }

    fn stop(&mut self, signal: Signal) {
        _ = kill_process(Pid::from_child(&self.process), signal);
        _ = self.process.wait();
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Changes a setting for every session, open ones included, and waits until the server has read it.
    pub async fn set(&self, name: &str, value: &str) {
        for sql in [&format!("ALTER SYSTEM SET {name} = '{value}'"), "SELECT pg_reload_conf()"] {
            execute(&self.url, sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
        }
        let check = format!("DO $$ BEGIN ASSERT current_setting('{name}') = '{value}'; END $$");
        eventually("the setting is in force", async || execute(&self.url, &check).await.is_ok()).await;
    }

    /// Makes every commit wait for a synchronous standby that does not exist. The commits land when this ends.
    pub async fn stall_commits(&self, stalled: bool) {
        self.set("synchronous_standby_names", if stalled { "missing" } else { "" }).await;
    }

    /// Refuses every write, as a primary does after a failover has demoted it.
    pub async fn refuse_writes(&self, refused: bool) {
        self.set("default_transaction_read_only", if refused { "on" } else { "off" }).await;
    }
}

impl Drop for PostgresServer {
    fn drop(&mut self) {
        // An immediate shutdown, which also ends the server's child processes.
        self.stop(Signal::QUIT);
    }
}

fn spawn(data: &Path, port: u16) -> Child {
    command("postgres", data)
        .args(["-p", &port.to_string(), "-h", "127.0.0.1", "-k", ""])
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("a runnable postgres")
}

fn command(program: &str, data: &Path) -> Command {
    let mut command = Command::new(programs().expect("initdb: use require_own_postgres!").join(program));
    command.arg("-D").arg(data).current_dir(data);
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// The folder of `initdb`: on the `PATH`, or where Debian installs it.
fn programs() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders = env::split_paths(&path).chain(debian.map(|version| version.path().join("bin")));
    let initdb = folders.find_map(|folder| folder.join("initdb").canonicalize().ok())?;
    initdb.parent().map(Path::to_owned)
}
