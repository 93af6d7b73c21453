//! The contract packs under `contracts/`: schemas made from the Rust types, and fixtures made by the real
//! domain functions. Consumers pin them by commit and test against them.

mod api_pack;
mod example;
mod openapi;
mod pack;
mod request_schema;
mod study_pack;
mod vectors;
mod webhook_pack;

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

pub use self::openapi::openapi;
use crate::cli::output;

#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail unless the packs are up to date
    #[arg(long)]
    check: bool,
    /// The folder that holds the packs
    #[arg(long, default_value = "contracts", value_name = "FOLDER")]
    dir: PathBuf,
}

pub fn run(Args { check, dir }: Args) -> anyhow::Result<()> {
    let packs = [api_pack::build()?, webhook_pack::build()?];
    let files: BTreeMap<PathBuf, &str> =
        packs.iter().flat_map(|pack| pack.files()).map(|(path, text)| (dir.join(path), text)).collect();
    for (path, text) in &files {
        if !check {
            write(path, text)
                .with_context(|| format!("cannot write {}; choose another --dir", path.display()))?;
        } else if !fs::read(path).is_ok_and(|found| found == text.as_bytes()) {
            bail!("{} is missing or out of date; run `leadscore generate-contracts`", path.display());
        }
    }
    for pack in &packs {
        if let Some(stray) =
            files_under(&dir.join(pack.folder()))?.iter().find(|path| !files.contains_key(*path))
        {
            bail!("{} is not part of its pack; move or delete it", stray.display());
        }
    }
    let state = if check { "are up to date in" } else { "written to" };
    Ok(output::print(&format!("{} files {state} {}", files.len(), dir.display()))?)
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}

/// Hidden files, which editors and file managers leave behind, do not count.
fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?);
        } else if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            files.push(entry.path());
        }
    }
    Ok(files)
}
