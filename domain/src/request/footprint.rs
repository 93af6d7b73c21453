//! How much memory a request takes while its run is live, and whether its rules may take long.

use super::{Canonical, ScoringRequest};
use crate::rules::{ScoringConfig, Test};

/// What a parsed value costs beside its text: its slot in its parent, and the allocator's overhead.
const BYTES_PER_VALUE: usize = 64;

/// Splitting a text into words takes about as long as searching it for this many values.
const SEARCHES_FOR_WORDS: usize = 200;
/// Searching this many bytes takes a few milliseconds at worst.
const HEAVY_SEARCH_BYTES: usize = 4 << 20;

impl ScoringRequest {
    /// Returns true if its rules may take long enough to hold up other work. At worst, each condition and each listed
    /// value searches the whole snapshot.
    pub fn is_heavy(&self, canonical: &Canonical) -> bool {
        let comparisons = self.scoring_config.rules().iter().flat_map(|rule| rule.condition.comparisons());
        let searches: usize = comparisons.map(|comparison| 1 + comparison.listed_values()).sum();
        (SEARCHES_FOR_WORDS + searches) * canonical.snapshot().len() >= HEAVY_SEARCH_BYTES
    }
}

impl Canonical {
    /// Returns an estimate in bytes.
    pub fn footprint(&self) -> usize {
        once_parsed(&self.json) + self.compiled_bytes
    }
}

/// The length alone would be too low, because a list of small values takes many times its text once parsed.
pub(super) fn once_parsed(json: &str) -> usize {
    let count = |byte| memchr::memchr_iter(byte, json.as_bytes()).count();
    json.len() + (count(b',') + count(b'[') + count(b'{')) * BYTES_PER_VALUE
}

/// Returns the bytes that conditions hold beside their values. A phrase of short words takes 24 times its text.
pub(super) fn once_compiled(config: &ScoringConfig) -> usize {
    let comparisons = config.rules().iter().flat_map(|rule| rule.condition.comparisons());
    let bytes = comparisons.map(|comparison| match &comparison.test {
        Test::Text(pattern) => pattern.footprint(),
        Test::Mentions(mentions) => mentions.footprint(),
        _ => 0,
    });
    bytes.sum()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::request::ScoringRequest;

    fn footprint(operator: &str, texts: usize) -> usize {
        let mut request: Value =
            serde_json::from_str(include_str!("../../../examples/request.json")).unwrap();
        let value: Vec<_> = (0..texts).map(|number| format!("{}{number}", "a b ".repeat(48))).collect();
        request["scoring_config"]["rules"] = json!([{"id": 1, "points": 1, "field": "lead_profile.city", "operator": operator, "value": value}]);
        ScoringRequest::parse(request.to_string().as_bytes()).unwrap().canonical().footprint()
    }

    #[test]
    fn many_rules_are_heavy_only_on_a_long_snapshot_and_few_only_on_a_very_long_one() {
        let is_heavy = |rules: usize, note_bytes: usize| {
            let rule = |id| json!({"id": id, "points": 1, "field": "lead_profile.note", "operator": "mentions", "value": ["a", "b"]});
            let profile = json!({"note": "a".repeat(note_bytes)});
            let body =
                crate::testing::request(profile, json!({"rules": Value::from_iter((0..rules).map(rule))}));
            let request = crate::testing::parse(&body).unwrap();
            request.is_heavy(&request.canonical())
        };

        assert!(!is_heavy(200, 2_000) && is_heavy(200, 10_000));
        assert!(!is_heavy(5, 10_000) && is_heavy(5, 30_000));
    }

    #[test]
    fn a_text_counts_again_in_the_form_that_is_searched_for() {
        for (operator, bytes_a_text) in [("contains", 2 * 192), ("mentions", 96 * 48)] {
            assert!(footprint(operator, 51) - footprint(operator, 1) > 50 * bytes_a_text, "{operator}");
        }
    }
}
