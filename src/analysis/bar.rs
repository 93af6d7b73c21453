//! A progress bar that draws only where standard error is a terminal, and only once the work has proved long.

use std::time::Duration;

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

    pub fn show(&self, task: &'static str, share: f64) {
        let position = (1_000.0 * share) as u64;
        if position != self.0.position() && self.0.elapsed() > LONG {
            self.0.set_message(task);
            self.0.set_position(position);
        }
    }
}
