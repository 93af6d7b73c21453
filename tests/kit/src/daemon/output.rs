//! What a command printed.

use std::process::Stdio;

use serde_json::Value;
use tokio::{io::AsyncWriteExt, process::Command, time::timeout};

#[derive(Clone, Debug)]
pub struct Output {
    /// The exit code, or `None` if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs `command` to its end, with `input` on its standard input.
    pub async fn of(command: std::process::Command, input: &str) -> Self {
        let mut command = Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().expect("a runnable program");
        let mut stdin = child.stdin.take().expect("a pipe");
        // A command may well end without reading its input.
        let feed = async move { drop(stdin.write_all(input.as_bytes()).await) };
        let ((), output) =
            timeout(crate::WAIT_TIMEOUT, async { tokio::join!(feed, child.wait_with_output()) })
                .await
                .unwrap_or_else(|_| panic!("{:?} did not end", command.as_std().get_args()));
        let output = output.expect("the command's output");
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8 output");
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "the command failed: {}{}", self.stdout, self.stderr);
        self
    }

    /// The one line on standard error with which a command must fail.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(self.code.is_some_and(|code| code != 0), "the command should have failed: {self:?}");
        assert_eq!(self.stderr.lines().count(), 1, "a failure is one line: {}", self.stderr);
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let stdout = self.success().stdout;
        serde_json::from_str(&stdout).unwrap_or_else(|error| panic!("{error}: {stdout}"))
    }
}
