//! A running process of the binary.

use std::{
    io::{BufRead, BufReader, pipe},
    net::SocketAddr,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{Client, Reply};
use crate::eventually;

/// How many of its last lines a process shows when its test fails.
const LINES_ON_FAILURE: usize = 40;

/// A running daemon, which is killed when this is dropped.
pub struct Node {
    child: Mutex<Child>,
    log: Arc<Mutex<String>>,
    reader: JoinHandle<()>,
    reader_is_paused: Arc<AtomicBool>,
    http: reqwest::Client,
    address: Option<SocketAddr>,
}

impl Node {
    /// Starts a daemon, and waits until it is ready.
    pub async fn start(command: Command) -> Self {
        let mut node = Self::spawn(command);
        node.address = Some(node.logged_address("listening").await);
        node.wait_until_ready().await;
        node
    }

    /// Starts any long-running command, and waits for nothing.
    pub fn spawn(mut command: Command) -> Self {
        let (output, input) = pipe().expect("a pipe");
        command.stdin(Stdio::null()).stdout(input.try_clone().expect("a pipe")).stderr(input);
        let child = Mutex::new(command.spawn().expect("a runnable program"));
        let log = Arc::<Mutex<String>>::default();
        let reader_is_paused = Arc::<AtomicBool>::default();
        let (sink, is_paused) = (log.clone(), reader_is_paused.clone());
        let reader = thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                sink.lock().extend([&String::from_utf8_lossy(&line), "\n"]);
                while is_paused.load(Ordering::SeqCst) {
                    thread::sleep(Duration::from_millis(10));
                }
            }
        });
        Self { child, log, reader, reader_is_paused, http: super::client::http(), address: None }
    }

    pub fn address(&self) -> SocketAddr {
        self.address.expect("a node from Node::start")
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }

    pub fn client(&self, app_key: &str) -> Client {
        Client::with(self.http.clone(), self.url(""), app_key)
    }

    /// A GET with no credentials.
    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.http.get(self.url(path))).await
    }

    pub async fn wait_until_ready(&self) {
        eventually("the daemon is ready", async || self.get("/readyz").await.status == 200).await;
    }

    /// The metrics page. Needs `METRICS_LISTEN`.
    pub async fn metrics(&self) -> String {
        let address = self.logged_address("serving metrics").await;
        Reply::to(self.http.get(format!("http://{address}/metrics"))).await.expect(200).text
    }

    /// One series, named without the prefix: `metric(r#"deliveries_total{result="dead"}"#)`.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let prefix = format!("leadscore_{series} ");
        self.metrics().await.lines().find_map(|line| line.strip_prefix(&prefix)?.parse().ok())
    }

    /// Stops or resumes reading the process's output, as a log collector that hangs would.
    pub fn pause_log_reader(&self, paused: bool) {
        self.reader_is_paused.store(paused, Ordering::SeqCst);
    }

    /// Standard output and standard error so far.
    pub fn log(&self) -> String {
        self.log.lock().clone()
    }

    /// Waits for a line that holds `text`, and returns it.
    pub async fn wait_for_log(&self, text: &str) -> String {
        self.wait_for_line(text, |line| line.contains(text).then(|| line.to_owned())).await
    }

    async fn logged_address(&self, message: &str) -> SocketAddr {
        let label = format!("{message} address=");
        self.wait_for_line(message, |line| match serde_json::from_str::<Value>(line) {
            Ok(entry) if entry["message"] == message => entry["address"].as_str()?.parse().ok(),
            _ => line.split_once(&label)?.1.split_whitespace().next()?.parse().ok(),
        })
        .await
    }

    async fn wait_for_line<T>(&self, what: &str, read: impl Fn(&str) -> Option<T>) -> T {
        eventually(&format!("the log says {what:?}"), async || {
            let ended = self.reader.is_finished();
            let found = self.log.lock().lines().find_map(&read);
            assert!(found.is_some() || !ended, "the process ended without logging {what:?}");
            found
        })
        .await
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child.lock())
    }

    pub fn is_running(&self) -> bool {
        self.child.lock().try_wait().expect("a child process").is_none()
    }

    pub fn signal(&self, signal: Signal) {
        // Once a process is reaped, its id may be another's.
        assert!(self.is_running(), "the process has already ended");
        kill_process(self.pid(), signal).expect("a process to signal");
    }

    /// Kills the process, as `kill -9` does.
    pub fn kill(&self) {
        let mut child = self.child.lock();
        child.kill().and_then(|()| child.wait()).expect("a child process");
    }

    /// Waits until the process has ended and its log is whole.
    pub async fn exited(&self) -> ExitStatus {
        eventually("the process ends", async || {
            self.child.lock().try_wait().expect("a child process").filter(|_| self.reader.is_finished())
        })
        .await
    }

    /// Sends `SIGTERM`, which must end in exit code 0.
    pub async fn stop(&self) {
        self.signal(Signal::TERM);
        assert_eq!(self.exited().await.code(), Some(0));
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kill();
        self.pause_log_reader(false);
        if thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(LINES_ON_FAILURE)..].join("\n");
            eprintln!("--- the log of process {} ends:\n{tail}", self.child.lock().id());
        }
    }
}
