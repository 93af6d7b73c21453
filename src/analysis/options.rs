//! The options that the commands share.

use std::path::Path;

use analysis::{
    file::{self, Encoding},
    history::AsOf,
    sheet::{Sheet, SheetOptions},
};
use anyhow::Context;
use chrono::Utc;
use clap::Args;
use domain::values::{moment::Moment, notation::Notation};

use super::files;
use crate::input;

#[derive(Args)]
pub struct SheetArgs {
    /// The sheet of an .xlsx workbook [default: the first that has the columns]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The encoding of a text file, such as windows-1258, where it has no BOM [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Measure ages from this RFC 3339 time, or from the end of this day (YYYY-MM-DD) [default: the file's latest past date; for score, now]
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    pub as_of: Option<Moment>,
}

impl SheetArgs {
    pub fn open(&self, path: &Path, wanted: &[&str]) -> anyhow::Result<Sheet> {
        let file = file::open_seekable(path).with_context(|| input::cannot_read(path))?;
        let options = SheetOptions { encoding: self.encoding, sheet: self.sheet.clone() };
        Sheet::open(file, &options, wanted).map_err(files::fault_in(path))
    }

    pub fn as_of(&self, notation: Notation) -> AsOf {
        let time = self.as_of.map_or_else(Utc::now, |as_of| as_of.end_in(notation.timezone));
        AsOf { time, was_chosen: self.as_of.is_some() }
    }
}

fn parse_moment(text: &str) -> Result<Moment, &'static str> {
    Notation::default()
        .moment(text)
        .map_err(|_| "expected a day such as 2026-09-30, or a time such as 2026-09-30T08:00:00Z")
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("expected a name such as windows-1252 or utf-16le")
}
