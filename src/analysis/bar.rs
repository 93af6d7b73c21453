//! A progress bar that draws only where standard error is a terminal, and only once the work has proved long.

use std::{
    io::{self, Read},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Quicker work is done before a bar could be read.
const LONG: Duration = Duration::from_millis(500);

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(1_000).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// Returns a reader that shows how many of `length` bytes it has read.
    pub fn reading(self, task: &'static str, bytes: impl Read, length: u64) -> impl Read {
        Reading { bar: self, task, bytes, done: 0, length }
    }

    /// Works like [`show`](Self::show), but it clears the bar when all is done, so that results can follow.
    pub fn show_until_done(&self, task: &'static str, done: u64, total: u64) {
        if done < total {
            return self.show(task, done as f64 / total as f64);
        }
        self.0.finish_and_clear();
    }

    pub fn show(&self, task: &'static str, share: f64) {
        let position = (1_000.0 * share) as u64;
        if position != self.0.position() && self.0.elapsed() > LONG {
            if self.0.is_finished() {
                self.0.reset();
            }
            self.0.set_message(task);
            self.0.set_position(position);
        }
    }
}

struct Reading<R> {
    bar: Bar,
    task: &'static str,
    bytes: R,
    done: u64,
    length: u64,
}

impl<R: Read> Read for Reading<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.done += count as u64;
        self.bar.show_until_done(self.task, self.done, self.length);
        Ok(count)
    }
}
