//! A study's child process: starting it, and reading what became of it.

use std::{
    io,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use domain::study::StudyFailureCode;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::{self, ChildStdin, Command},
};
use tracing::{error, warn};

use super::worker::Stop;

/// Findings spell the present rules out in each language, and those may be 1 MiB.
const MAX_FINDINGS_BYTES: usize = 16 << 20;
const MAX_COMPLAINT_BYTES: usize = 1 << 10;
/// Rust prints this before it aborts a process whose allocation has failed.
const OUT_OF_MEMORY: &str = "memory allocation of";
/// SIGHUP, SIGINT, SIGKILL and SIGTERM come from outside. Any other signal is the child's own fault.
const OUTSIDE_SIGNALS: [i32; 4] = [1, 2, 9, 15];

/// The command that reads a study's [input](super::input) and writes its findings to standard output.
#[derive(Clone, Debug)]
pub struct StudyProgram {
    pub path: PathBuf,
    pub arguments: Vec<String>,
    /// This is the child's whole environment. The daemon's own holds secrets.
    pub environment: Vec<(String, String)>,
}

/// Dropping this kills the process.
pub(super) struct Child(process::Child);

impl StudyProgram {
    pub(super) fn spawn(&self) -> io::Result<(Child, ChildStdin)> {
        let mut child = Command::new(&self.path)
            .arg0("leadscore")
            .args(&self.arguments)
            .env_clear()
            .envs(self.environment.clone())
            .current_dir("/")
            // A terminal's Ctrl-C is for the daemon, which then hands the study back.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Child(child), input))
    }
}

impl Child {
    pub async fn findings(mut self) -> Result<String, Stop> {
        let (findings, complaint) = (self.0.stdout.take(), self.0.stderr.take());
        let (findings, complaint, status) = tokio::try_join!(
            read_up_to(MAX_FINDINGS_BYTES + 1, findings),
            read_up_to(MAX_COMPLAINT_BYTES, complaint),
            self.0.wait()
        )?;
        judge(status, findings, String::from_utf8_lossy(&complaint).trim())
    }
}

/// Discards what follows the limit, so that the child does not block on a full pipe.
async fn read_up_to(limit: usize, pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let (mut pipe, mut bytes) = (pipe.ok_or(io::ErrorKind::BrokenPipe)?, Vec::new());
    (&mut pipe).take(limit as u64).read_to_end(&mut bytes).await?;
    tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await?;
    Ok(bytes)
}

fn judge(status: ExitStatus, findings: Vec<u8>, complaint: &str) -> Result<String, Stop> {
    if status.signal().is_some_and(|signal| OUTSIDE_SIGNALS.contains(&signal)) {
        warn!(%status, "a study's process was killed");
        return Err(Stop::Interrupted);
    }
    if complaint.contains(OUT_OF_MEMORY) {
        return Err(Stop::Failed(StudyFailureCode::OutOfMemory));
    }
    let bytes = findings.len();
    let is_whole = status.success() && (1..=MAX_FINDINGS_BYTES).contains(&bytes);
    String::from_utf8(findings).ok().filter(|_| is_whole).ok_or_else(|| {
        error!(%status, bytes, complaint, "a study's process gave no findings");
        Stop::Failed(StudyFailureCode::InternalError)
    })
}
