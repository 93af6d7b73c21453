//! The lines that `export-runs` writes.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek},
};

use chrono::{DateTime, Utc};
use domain::{request::ScoringRequest, run::RunStatus, values::score::Score};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Error, file, words};

/// A request is at most 1 MiB, and its result is smaller.
const MAX_LINE_MIB: usize = 8;

/// The parts of a line by which a run is chosen and measured.
#[derive(Deserialize)]
pub struct ExportedRun {
    pub request: StoredRequest,
    pub run: StoredRun,
}

#[derive(Deserialize)]
pub struct StoredRequest {
    pub snapshot: Option<StoredSnapshot>,
    #[serde(default)]
    pub scoring_config: StoredConfig,
}

#[derive(Deserialize)]
pub struct StoredSnapshot {
    pub captured_at: Option<DateTime<Utc>>,
}

impl ExportedRun {
    /// Returns when the lead was as the run saw it. For a rescore of an old snapshot, that is long before the run.
    pub fn seen_at(&self) -> DateTime<Utc> {
        self.request.snapshot.as_ref().and_then(|it| it.captured_at).unwrap_or(self.run.created_at)
    }
}

#[derive(Default, Deserialize)]
pub struct StoredConfig {
    pub timezone: Option<String>,
}

#[derive(Deserialize)]
pub struct StoredRun {
    pub account_id: String,
    pub subject_ref: String,
    pub status: RunStatus,
    pub created_at: DateTime<Utc>,
    pub result: Option<StoredScores>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct StoredScores {
    pub rule_score: Score,
    pub ai_score: Option<Score>,
    pub final_score: Score,
}

/// Visits each line that is not blank, from the start of the file, with its number.
pub fn for_each(
    mut runs: &File,
    on_progress: impl Fn(u64, u64),
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    runs.rewind()?;
    let (length, mut reader) = (runs.metadata()?.len(), BufReader::new(file::decode(runs, None)));
    let (mut text, mut done) = (Vec::new(), 0);
    for line in 1.. {
        done += text.len() as u64;
        on_progress(done, length);
        text.clear();
        match reader.by_ref().take((MAX_LINE_MIB << 20) as u64).read_until(b'\n', &mut text)? {
            0 => break,
            length if length == MAX_LINE_MIB << 20 => return Err(Error::TooLong(MAX_LINE_MIB).at(line)),
            _ if text.trim_ascii().is_empty() => {}
            _ => visit(line, &text).map_err(|error| error.at(line))?,
        }
    }
    Ok(())
}

pub fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, Error> {
    serde_json::from_slice(line).map_err(|error| Error::NotARun(words::json_fault(&error)))
}

pub fn parse_request(line: &[u8]) -> Result<ScoringRequest, Error> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(borrow)]
        request: &'a RawValue,
    }
    let request = parse::<Line>(line)?.request.get();
    ScoringRequest::parse(request.as_bytes()).map_err(|faults| Error::NotARun(words::list_faults(&faults)))
}
