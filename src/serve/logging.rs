//! Logs, on standard error.

use std::{env, io, panic};

use anyhow::anyhow;
use config::LogFormat;
use tracing::error;
use tracing_subscriber::{EnvFilter, filter::filter_fn, fmt, prelude::*};

/// `RUST_LOG` replaces `default_level`.
pub fn init(format: LogFormat, default_level: &str) -> anyhow::Result<()> {
    let directives = env::var("RUST_LOG").ok().filter(|text| !text.is_empty());
    let level = EnvFilter::try_new(directives.as_deref().unwrap_or(default_level))
        .map_err(|_| anyhow!("bad setting RUST_LOG: expected a level, such as info or debug"))?;
    // Libraries log URLs, headers and rows. Whatever RUST_LOG says, only our own lines are written.
    let ours = filter_fn(|line| line.target().starts_with("leadscore"));
    let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(level).with(ours).try_init()?;

    // A panic's message can quote the text that caused it.
    panic::set_hook(Box::new(|panic| error!(at = panic.location().map(tracing::field::display), "panic")));
    Ok(())
}
