//! Telling a caller how far a pass over the sheet has come.

use std::io::{self, Read};

/// It takes the name of the task, how much is done and how much there is. A pass ends with all of it done.
pub type OnProgress = dyn Fn(&'static str, u64, u64) + Send + Sync;

/// The progress of one pass. It reports the end when it is dropped.
pub struct Progress<'a> {
    report: &'a OnProgress,
    task: &'static str,
    file_bytes: u64,
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a OnProgress, task: &'static str, file_bytes: u64) -> Self {
        Self { report, task, file_bytes }
    }

    /// Reports a share of the file, in its bytes.
    pub fn set(&self, done: u64, total: u64) {
        let bytes = u128::from(self.file_bytes) * u128::from(done.min(total)) / u128::from(total.max(1));
        (self.report)(self.task, bytes as u64, self.file_bytes);
    }

    pub fn counting<R: Read>(&self, bytes: R, total: u64) -> Counted<'_, R> {
        Counted { bytes, done: 0, total, progress: self }
    }
}

impl Progress<'static> {
    pub fn hidden() -> Self {
        Self::new(&|_, _, _| {}, "", 0)
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.set(1, 1);
    }
}

pub struct Counted<'a, R> {
    bytes: R,
    done: u64,
    total: u64,
    progress: &'a Progress<'a>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.done += length as u64;
        self.progress.set(self.done, self.total);
        Ok(length)
    }
}
