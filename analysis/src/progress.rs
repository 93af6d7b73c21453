//! Progress bars, which draw only where standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A smaller file is done before a progress bar could be read.
const LONG_FILE_BYTES: u64 = 4 << 20;

pub fn for_file(task: &'static str, bytes: u64) -> ProgressBar {
    bar(task, bytes, bytes >= LONG_FILE_BYTES)
}

pub fn bar(task: &'static str, length: u64, is_long: bool) -> ProgressBar {
    let bar = if is_long { ProgressBar::new(length) } else { ProgressBar::hidden() };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear)
}
