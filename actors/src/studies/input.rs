//! What the daemon writes to a study's child process.
//!
//! Each record is two lines: a [`Record`] as JSON, and then the stored JSON that it is about, which the daemon passes on
//! without parsing it. The study comes first, then each lead followed by its runs, and then the end.

use std::io::{self, BufRead};

use chrono::{DateTime, Utc};
use domain::values::score::Score;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncWrite, AsyncWriteExt};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// The second line is the present `scoring_config`, or is empty.
    Study { judge_after_hours: u16, started_at: DateTime<Utc>, max_memory: usize },
    /// The second line is the lead as it was uploaded.
    Lead,
    /// The second line is the run's snapshot.
    Run { created_at: DateTime<Utc>, ai_score: Option<Score>, tokens: u64 },
    /// The pipe stays open after this, so that the child can tell when the daemon has died.
    End,
}

impl Record {
    pub(super) async fn write(&self, json: &str, pipe: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        for part in [&serde_json::to_string(self)?, "\n", json, "\n"] {
            pipe.write_all(part.as_bytes()).await?;
        }
        Ok(())
    }

    /// Returns the next record with its second line. Input that stops before [`Record::End`] is an error.
    pub fn read(pipe: &mut impl BufRead) -> io::Result<(Self, Vec<u8>)> {
        let mut line = || {
            let mut line = Vec::new();
            pipe.read_until(b'\n', &mut line)?;
            if line.pop() == Some(b'\n') {
                Ok(line)
            } else {
                Err(io::Error::from(io::ErrorKind::UnexpectedEof))
            }
        };
        Ok((serde_json::from_slice(&line()?)?, line()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[actix::test]
    async fn a_record_reads_back_and_one_that_is_cut_short_does_not() {
        let mut pipe = Vec::new();
        Record::Lead.write(r#"{"a":"b\n"}"#, &mut pipe).await.unwrap();

        assert_eq!(Record::read(&mut &pipe[..]).unwrap(), (Record::Lead, br#"{"a":"b\n"}"#.to_vec()));
        for length in 0..pipe.len() {
            assert_eq!(Record::read(&mut &pipe[..length]).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
        }
    }
}
