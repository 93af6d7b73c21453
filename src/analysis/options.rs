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

use super::{bar::Bar, files};
use crate::input;

#[derive(Args)]
pub struct SheetArgs {
    /// The sheet of a workbook [default: the first that has the columns]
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
        let mut sheet =
            Sheet::open(file, &options, wanted).map_err(|error| files::fault_in(path)(error.into()))?;
        let bar = Bar::new();
        sheet.on_progress(move |task, done, total| bar.show_until_done(task, done, total));
        Ok(sheet)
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
