//! The trial's requests. All that varies follows from the request's id, so the checker knows what each must score.

use kit::Request;

/// Put before a request's id in its profile, so that the provider's calls can be traced to it.
pub const MARK: &str = "marked-";

fn hex_digit(request_id: &str, position: usize) -> u64 {
    u64::from_str_radix(&request_id[position..=position], 16).unwrap()
}

/// True for a quarter of the requests.
pub fn wants_ai(request_id: &str) -> bool {
    hex_digit(request_id, 0) < 4
}

/// Even, so that half of it needs no rounding in a blend.
fn base_score(request_id: &str) -> u64 {
    2 * hex_digit(request_id, 1)
}

pub fn account(request_id: &str) -> String {
    format!("account-{}", hex_digit(request_id, 2))
}

/// Each request is about a lead of its own, so that erasing one lead erases one run.
pub fn subject(request_id: &str) -> String {
    format!("lead-{request_id}")
}

pub fn random() -> Request {
    let id = kit::uuid();
    let request = if wants_ai(&id) { Request::ai() } else { Request::rules_only() };
    request
        .account(&account(&id))
        .subject(&subject(&id))
        .profile("notes", format!("{MARK}{id}"))
        .with("/scoring_config/base_score", base_score(&id))
        .with("/request_id", id)
}

/// Returns `None` if the request cannot end in that mode.
pub fn expected_score(request_id: &str, scoring_mode: &str) -> Option<u64> {
    match (wants_ai(request_id), scoring_mode) {
        (true, "hybrid") => Some(Request::HYBRID_SCORE + base_score(request_id) / 2),
        (true, "rules_only_fallback") | (false, "rules_only") => {
            Some(Request::RULE_SCORE + base_score(request_id))
        }
        _ => None,
    }
}
