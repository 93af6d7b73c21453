//! The listing's query string, and the text form of its cursor.

use domain::request::FieldError;
use entities::runs::{Cursor, RunOrder, RunQuery};

use crate::http::parameters::{
    self, DEFAULT_PAGE_SIZE, EXPECTED_CURSOR, EXPECTED_ID, Expected, clamp_time, read_time,
};

const PARAMETERS: &str =
    "account_id, request_id, subject_ref, status, degraded, created_after, order, include, cursor or limit";

#[derive(Debug)]
pub struct ListingQuery {
    pub runs: RunQuery,
    pub limit: u16,
}

impl ListingQuery {
    /// A misspelt filter is refused, since ignoring it would list runs that were not asked for.
    pub fn parse(query_string: &str) -> Result<Self, FieldError> {
        let mut query = Self { runs: RunQuery::default(), limit: DEFAULT_PAGE_SIZE };
        parameters::read_each(query_string, |name, value| query.set(name, value))?;
        Ok(query)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Expected> {
        const STATUS: &str = "pending, running, completed or failed";
        const TIME: &str = "an RFC 3339 time, with a + written as %2B";
        let runs = &mut self.runs;
        match (name, value) {
            ("account_id", _) => runs.account_id = Some(value.parse().or(Err(EXPECTED_ID))?),
            ("subject_ref", _) => runs.subject_ref = Some(value.parse().or(Err(EXPECTED_ID))?),
            ("request_id", _) => runs.request_id = Some(value.parse().or(Err("a UUID"))?),
            ("status", _) => runs.status = Some(value.parse().or(Err(STATUS))?),
            ("degraded", _) => runs.degraded = Some(value.parse().or(Err("true or false"))?),
            ("cursor", _) => runs.cursor = Some(read_cursor(value).ok_or(EXPECTED_CURSOR)?),
            ("created_after", _) => runs.created_after = Some(read_time(value).ok_or(TIME)?),
            ("order", "oldest") => runs.order = RunOrder::Oldest,
            ("order", "newest") => runs.order = RunOrder::Newest,
            ("order", _) => return Err("oldest or newest"),
            ("include", "result") => runs.include_result = true,
            ("include", _) => return Err("result"),
            ("limit", _) => self.limit = parameters::page_size(value)?,
            _ => return Err(PARAMETERS),
        }
        Ok(())
    }
}

pub fn write_cursor(cursor: Cursor) -> String {
    format!("{}_{}", cursor.created_at.utc().timestamp_micros(), cursor.run_id.0.simple())
}

fn read_cursor(text: &str) -> Option<Cursor> {
    let (micros, run_id) = text.split_once('_')?;
    Some(Cursor { created_at: clamp_time(micros.parse().ok()?)?, run_id: run_id.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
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
    fn an_offset_needs_no_colon() {
        let read = |query| ListingQuery::parse(query).unwrap().runs.created_after.unwrap();
        let expected = read("created_after=2026-09-30T00:00:00Z");
        assert_eq!(read("created_after=2026-09-30T07:00:00%2B0700"), expected);
    }

    #[test]
    fn a_bad_parameter_is_pointed_at() {
        let cases = [
            ("limit=0", "/limit"),
            ("limit=1001", "/limit"),
            ("status=done", "/status"),
            ("account_id=%00", "/account_id"),
            ("degraded=true&degraded=false", "/degraded"),
            ("order=latest", "/order"),
            ("include=snapshot", "/include"),
            ("acount_id=1", "/acount_id"),
        ];
        for (query, pointer) in cases {
            assert_eq!(ListingQuery::parse(query).unwrap_err().pointer, pointer);
        }
        assert_eq!(ListingQuery::parse("limit=1000").unwrap().limit, 1000);
    }
}
