//! The bounded queue between the code that logs and the thread that writes.

use std::{
    io::{self, Write},
    mem, thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

/// Lets lines gather between writes, so that a busy daemon does not wake the writer for each one.
const WRITE_INTERVAL: Duration = Duration::from_millis(2);

pub struct LogQueue {
    state: Mutex<State>,
    changed: Condvar,
    max_bytes: usize,
    count_drops: fn(u64),
}

struct State {
    lines: Vec<u8>,
    /// Lines that were dropped, and that the log has not yet mentioned.
    unreported_drops: u64,
    is_writing: bool,
    last_write_failed: bool,
}

impl State {
    /// A report on a broken output would itself be dropped, and so cause the next report.
    fn has_report(&self) -> bool {
        self.unreported_drops > 0 && !self.last_write_failed
    }

    fn has_work(&self) -> bool {
        !self.lines.is_empty() || self.has_report()
    }
}

impl LogQueue {
    /// `count_drops` is called as soon as lines are dropped.
    pub const fn new(max_bytes: usize, count_drops: fn(u64)) -> Self {
        let state =
            State { lines: Vec::new(), unreported_drops: 0, is_writing: false, last_write_failed: false };
        Self { state: Mutex::new(state), changed: Condvar::new(), max_bytes, count_drops }
    }

    /// Copies lines to `output`. After a gap, it calls `report_drops` once the output takes lines again.
    pub fn write_forever(&self, mut output: impl Write, report_drops: impl Fn(u64)) {
        loop {
            let mut state = self.state.lock();
            self.changed.wait_while(&mut state, |state| !state.has_work());
            let lines = mem::take(&mut state.lines);
            let drops = state.has_report().then(|| mem::take(&mut state.unreported_drops));
            state.is_writing = true;
            drop(state);

            // The queue has just been emptied, so the report fits, and it stands where the lines are missing.
            if let Some(drops) = drops {
                report_drops(drops);
            }
            let written = output.write_all(&lines);

            let mut state = self.state.lock();
            (state.is_writing, state.last_write_failed) = (false, written.is_err());
            if written.is_err() {
                self.record_drops(&mut state, lines.split_inclusive(|&byte| byte == b'\n').count() as u64);
            }
            drop(state);
            self.changed.notify_all();
            thread::sleep(WRITE_INTERVAL);
        }
    }

    /// Waits until every queued line is written, or until `timeout` has passed.
    pub fn flush(&self, timeout: Duration) {
        let is_busy = |state: &mut State| state.is_writing || state.has_work();
        self.changed.wait_while_for(&mut self.state.lock(), is_busy, timeout);
    }

    fn record_drops(&self, state: &mut State, lines: u64) {
        state.unreported_drops += lines;
        (self.count_drops)(lines);
    }
}

/// The formatter passes each line whole, in one call.
impl Write for &LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut state = self.state.lock();
        if state.lines.len() + line.len() <= self.max_bytes {
            state.lines.extend_from_slice(line);
        } else {
            self.record_drops(&mut state, 1);
        }
        self.changed.notify_all();
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;

    /// Fails its first write if told to, and keeps the rest.
    struct Output {
        fails_once: bool,
        text: &'static Mutex<Vec<u8>>,
    }

    impl Write for Output {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if mem::take(&mut self.fails_once) {
                return Err(io::ErrorKind::StorageFull.into());
            }
            self.text.lock().write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    fn log(mut queue: &LogQueue, line: &str) {
        queue.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn start_writer(queue: &'static LogQueue, fails_once: bool) -> &'static Mutex<Vec<u8>> {
        let text = &*Box::leak(Box::default());
        let report = move |lines| log(queue, &format!("-{lines}"));
        thread::spawn(move || queue.write_forever(Output { fails_once, text }, report));
        text
    }

    #[test]
    fn lines_past_the_limit_are_counted_at_once_and_reported_where_they_are_missing() {
        static DROPS: AtomicU64 = AtomicU64::new(0);
        static QUEUE: LogQueue = LogQueue::new(8, |lines| _ = DROPS.fetch_add(lines, Ordering::SeqCst));
        ["one", "two", "three", "four"].into_iter().for_each(|line| log(&QUEUE, line));
        assert_eq!(DROPS.load(Ordering::SeqCst), 2);

        let text = start_writer(&QUEUE, false);
        QUEUE.flush(Duration::from_mins(1));

        assert_eq!(*text.lock(), b"one\ntwo\n-2\n");
    }

    #[test]
    fn lines_that_the_output_refuses_are_reported_once_it_works_again() {
        static QUEUE: LogQueue = LogQueue::new(100, |_| {});
        ["one", "two"].into_iter().for_each(|line| log(&QUEUE, line));
        let text = start_writer(&QUEUE, true);
        QUEUE.flush(Duration::from_mins(1));
        assert_eq!(*text.lock(), b"");

        log(&QUEUE, "three");
        QUEUE.flush(Duration::from_mins(1));

        assert_eq!(*text.lock(), b"three\n-2\n");
    }
}
