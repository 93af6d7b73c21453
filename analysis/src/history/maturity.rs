//! Finding the leads that are too young to have been decided.
//!
//! Among them, buyers have not bought yet and are marked lost or still open. Those that are decided are the quick
//! cases, and not typical.

use chrono::{DateTime, Utc};

use super::Outcome;
use crate::statistics::Tally;

/// No more than this share of the leads is taken for too young.
const MAX_SHARE: f64 = 0.4;
/// The standard errors by which younger leads must fall short. It is high, because every age is tried.
const MIN_SHORTFALL: f64 = 3.3;
/// They must also reach no more than this share of the older leads' rate, which a mere change of season does not do.
const MAX_RATE_SHARE: f64 = 0.65;

/// Returns the time from which on leads have converted, or been decided at all, far less often than older ones.
pub fn first_too_young(mut leads: Vec<(DateTime<Utc>, Outcome)>) -> Option<DateTime<Utc>> {
    leads.sort_unstable_by_key(|&(created_at, _)| std::cmp::Reverse(created_at));
    let sharpest_fall = |has_come_far: fn(Outcome) -> bool| {
        let all: Tally = leads.iter().map(|&(_, outcome)| has_come_far(outcome)).collect();
        let (mut younger, mut best) = (Tally::default(), (MIN_SHORTFALL, None));
        for same_time in leads.chunk_by(|a, b| a.0 == b.0) {
            same_time.iter().for_each(|&(_, outcome)| younger.count(has_come_far(outcome)));
            let older = all - younger;
            if younger.leads as f64 > MAX_SHARE * all.leads as f64 {
                break;
            }
            let shortfall = older.z_score(younger).unwrap_or_default();
            if shortfall > best.0 && younger.lift(older) <= Some(MAX_RATE_SHARE) {
                best = (shortfall, Some(same_time[0].0));
            }
        }
        best.1
    };
    let falls = [sharpest_fall(|it| it == Outcome::Converted), sharpest_fall(|it| it != Outcome::Open)];
    falls.into_iter().flatten().min()
}
