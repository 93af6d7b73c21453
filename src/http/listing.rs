//! The query string and the page of `GET /v1/lead-scoring/runs`.

use chrono::DateTime;
use domain::{
    request::FieldError,
    run::{ListedRun, RunDetail, RunPage},
    values::time::Timestamp,
};
use entities::runs::{Cursor, Listing, RunQuery};

pub const DEFAULT_PAGE_SIZE: u16 = 100;
pub const MAX_PAGE_SIZE: u16 = 1000;

const PARAMETERS: &str =
    "account_id, request_id, subject_ref, status, degraded, created_after, cursor or limit";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ListingQuery {
    pub runs: RunQuery,
    limit: Option<u16>,
}

impl ListingQuery {
    /// A misspelt filter is refused, since ignoring it would list runs that were not asked for.
    pub fn parse(query_string: &str) -> Result<Self, FieldError> {
        let mut query = Self::default();
        for (name, value) in url::form_urlencoded::parse(query_string.as_bytes()) {
            query.set(&name, &value).map_err(|expected| FieldError {
                pointer: format!("/{}", name.replace('~', "~0").replace('/', "~1")),
                detail: format!("expected {expected}"),
            })?;
        }
        Ok(query)
    }

    pub fn limit(&self) -> u16 {
        self.limit.unwrap_or(DEFAULT_PAGE_SIZE)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        const ID: &str = "1 to 255 characters, as in a request";
        match name {
            "account_id" => fill(&mut self.runs.account_id, value.parse().ok(), ID),
            "subject_ref" => fill(&mut self.runs.subject_ref, value.parse().ok(), ID),
            "request_id" => fill(&mut self.runs.request_id, value.parse().ok(), "a UUID"),
            "status" => {
                fill(&mut self.runs.status, value.parse().ok(), "pending, running, completed or failed")
            }
            "degraded" => fill(&mut self.runs.degraded, value.parse().ok(), "true or false"),
            "cursor" => fill(&mut self.runs.cursor, read_cursor(value), "the next_cursor of an earlier page"),
            "created_after" => {
                let time =
                    DateTime::parse_from_rfc3339(value).ok().and_then(|time| bound(time.timestamp_micros()));
                fill(&mut self.runs.created_after, time, "an RFC 3339 time, with a + written as %2B")
            }
            "limit" => {
                let limit = value.parse().ok().filter(|limit| (1..=MAX_PAGE_SIZE).contains(limit));
                fill(&mut self.limit, limit, "a whole number from 1 to 1000")
            }
            _ => Err(PARAMETERS),
        }
    }
}

/// Holds a caller's time within 1970 to 9999. SQLite compares times as text, where a five-digit year comes first.
fn bound(unix_micros: i64) -> Option<Timestamp> {
    const END_OF_9999: i64 = 253_402_300_799_999_999;
    DateTime::from_timestamp_micros(unix_micros.clamp(0, END_OF_9999)).map(Into::into)
}

fn fill<T>(slot: &mut Option<T>, value: Option<T>, expected: &'static str) -> Result<(), &'static str> {
    slot.replace(value.ok_or(expected)?).map_or(Ok(()), |_| Err("this parameter only once"))
}

pub fn page(Listing { runs, next }: Listing) -> RunPage {
    let listed = |RunDetail { summary, finished_at, .. }| ListedRun { summary, finished_at };
    RunPage { runs: runs.into_iter().map(listed).collect(), next_cursor: next.map(write_cursor) }
}

fn write_cursor(cursor: Cursor) -> String {
    format!("{}_{}", cursor.created_at.utc().timestamp_micros(), cursor.run_id.0.simple())
}

fn read_cursor(text: &str) -> Option<Cursor> {
    let (micros, run_id) = text.split_once('_')?;
    Some(Cursor { created_at: bound(micros.parse().ok()?)?, run_id: run_id.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use domain::values::ids::RunId;

    use super::*;

    #[test]
    fn a_cursor_reads_back() {
        let created_at = DateTime::from_timestamp_micros(1_790_755_200_000_001).unwrap().into();
        let cursor = Cursor { created_at, run_id: RunId(uuid::Uuid::max()) };
        assert_eq!(
            ListingQuery::parse(&format!("cursor={}", write_cursor(cursor))).unwrap().runs.cursor,
            Some(cursor)
        );
    }

    #[test]
    fn a_bad_parameter_is_pointed_at() {
        let cases = [
            ("limit=0", "/limit"),
            ("limit=1001", "/limit"),
            ("status=done", "/status"),
            ("account_id=%00", "/account_id"),
            ("degraded=true&degraded=false", "/degraded"),
            ("acount_id=1", "/acount_id"),
        ];
        for (query, pointer) in cases {
            assert_eq!(ListingQuery::parse(query).unwrap_err().pointer, pointer);
        }
        assert_eq!(ListingQuery::parse("limit=1000").unwrap().limit(), 1000);
    }
}
