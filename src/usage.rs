//! The days that a usage report covers, and its rows, for the API and the command alike.

use chrono::{Datelike, Days, NaiveDate};
use domain::values::ids::AccountId;
use entities::usage::UsageRow;
use schemars::JsonSchema;
use serde::Serialize;

const DEFAULT_DAYS: u64 = 31;
pub const EXPECTED_DAY: &str = "a day such as 2026-09-30";

/// The totals of one account's finished runs that were admitted on one UTC day, under one AI profile.
#[derive(Serialize, JsonSchema)]
pub struct DailyUsage {
    pub day: NaiveDate,
    pub account_id: AccountId,
    /// Null if no profile was active.
    pub ai_profile_version: Option<i32>,
    pub model: Option<String>,
    /// Every run, rules-only and failed ones too.
    pub runs: i64,
    /// Runs with an AI score, reused ones too.
    pub hybrid: i64,
    /// Runs that took an earlier run's AI answer, and made no call.
    pub reused: i64,
    /// Runs that wanted AI, and completed on their rules.
    pub fallbacks: i64,
    pub prompt_tokens: i64,
    pub completion_tokens: i64,
}

impl From<UsageRow> for DailyUsage {
    fn from(row: UsageRow) -> Self {
        Self {
            day: row.key.day,
            account_id: row.key.account_id,
            ai_profile_version: row.key.ai_profile_version,
            model: row.model,
            runs: row.runs,
            hybrid: row.hybrid,
            reused: row.reused,
            fallbacks: row.fallbacks,
            prompt_tokens: row.prompt_tokens,
            completion_tokens: row.completion_tokens,
        }
    }
}

/// Days are stored and compared as text, so the year must have four digits.
pub fn parse_day(text: &str) -> Result<NaiveDate, &'static str> {
    text.parse().ok().filter(|day: &NaiveDate| (1970..=9999).contains(&day.year())).ok_or(EXPECTED_DAY)
}

/// Returns the first and the last day with their defaults filled in, or `None` if the first is the later one.
pub fn period(
    from: Option<NaiveDate>,
    to: Option<NaiveDate>,
    today: NaiveDate,
) -> Option<(NaiveDate, NaiveDate)> {
    let to = to.unwrap_or(today);
    let from = from.or_else(|| to.checked_sub_days(Days::new(DEFAULT_DAYS - 1)))?;
    (from <= to).then_some((from, to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_31_days_up_to_today_unless_it_is_given() {
        let day = |text| parse_day(text).unwrap();
        let today = day("2026-10-31");

        assert_eq!(period(None, None, today), Some((day("2026-10-01"), today)));
        assert_eq!(
            period(None, Some(day("2026-03-01")), today),
            Some((day("2026-01-30"), day("2026-03-01")))
        );
        assert_eq!(period(Some(today), None, today), Some((today, today)));
        assert_eq!(period(Some(day("2026-11-01")), None, today), None);
    }
}
