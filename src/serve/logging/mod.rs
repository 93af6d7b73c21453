//! Logs, on standard error. A thread of their own writes them, so a reader that stalls cannot stop the daemon.

mod queue;

use std::{env, io, panic, thread, time::Duration};

use anyhow::Context;
use config::LogFormat;
use tracing::{error, level_filters::LevelFilter};
use tracing_subscriber::{EnvFilter, filter::filter_fn, fmt, prelude::*};

use self::queue::LogQueue;

/// The queue holds about 7,000 lines. The writer holds as much again while it waits for standard error.
const QUEUE_BYTES: usize = 1 << 20;
/// The longest that an exit waits for standard error to take the last lines.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

static QUEUE: LogQueue = LogQueue::new(QUEUE_BYTES, |lines| _ = actors::LOG_LINES_DROPPED.inc_by(lines));

/// Writes the lines that are still queued when it is dropped.
pub struct FlushGuard;

impl Drop for FlushGuard {
    fn drop(&mut self) {
        QUEUE.flush(FLUSH_TIMEOUT);
    }
}

pub fn init(format: LogFormat, default_level: &str) -> anyhow::Result<()> {
    let level = level_filter(default_level, &env::var("RUST_LOG").unwrap_or_default())
        .context("bad setting RUST_LOG: expected error, warn, info, debug or trace")?;
    // Libraries log URLs, headers and rows. Whatever RUST_LOG says, only our own lines are written.
    let ours = filter_fn(|line| line.target().starts_with("leadscore"));
    let lines = fmt::layer().with_writer(|| &QUEUE).with_target(false).log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(level).with(ours).try_init()?;
    let report_drops = |lines| error!(lines, "log lines dropped, because standard error did not take them");
    thread::Builder::new()
        .name("log".into())
        .spawn(move || QUEUE.write_forever(io::stderr(), report_drops))?;

    // A panic's message can quote the text that caused it.
    panic::set_hook(Box::new(|panic| error!(at = panic.location().map(tracing::field::display), "panic")));
    Ok(())
}

/// Refuses a lone word that is not a level. It would be read as a module's name, so `warning` would turn the log off.
fn level_filter(default_level: &str, directives: &str) -> Option<EnvFilter> {
    let is_level = |directive: &str| !directive.is_empty() && directive.parse::<LevelFilter>().is_ok();
    let is_meant = |directive: &str| {
        directive.is_empty()
            || directive.contains('=')
            || directive.starts_with("leadscore")
            || is_level(directive)
    };
    let default_level = if directives.split(',').any(is_level) { "" } else { default_level };
    let filter = EnvFilter::try_new(format!("{default_level},{directives}")).ok()?;
    directives.split(',').all(is_meant).then_some(filter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_level_turns_the_log_down() {
        let most = |directives| level_filter("info", directives).and_then(|filter| filter.max_level_hint());
        assert_eq!(most(""), Some(LevelFilter::INFO));
        assert_eq!(most("WARN"), Some(LevelFilter::WARN));
        assert_eq!(most("another_program=error"), Some(LevelFilter::INFO));
        assert_eq!(most("leadscore_actors=debug"), Some(LevelFilter::DEBUG));
        assert_eq!(most("warning"), None);
    }
}
