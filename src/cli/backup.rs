//! The command that copies a SQLite database.

use std::path::PathBuf;

use clap::Subcommand;
use config::{Settings, Sources};
use entities::backup;
use serde_json::json;

use super::output::{Output, plain};

#[derive(Subcommand)]
pub enum Command {
    /// Copy a SQLite database to a new file, also while the daemon runs. For PostgreSQL, use pg_dump
    Backup {
        /// The file to create. It will hold customers' chats
        file: PathBuf,
    },
}

pub async fn run(command: Command, sources: &Sources, output: Output) -> anyhow::Result<()> {
    let Command::Backup { file } = command;
    let bytes = backup::create(&Settings::load(sources)?.database_url, &file).await?;
    let file = file.display().to_string();
    output.show(&json!({ "file": file, "bytes": bytes }), |_| {
        format!(
            "Wrote {} ({bytes} bytes).\nTo restore it, stop the daemon, remove the database with its -wal and -shm \
             files, and copy this file to its place.",
            plain(&file)
        )
    })
}
