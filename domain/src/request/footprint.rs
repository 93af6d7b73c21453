//! How much memory a request takes while its run is live.

use super::Canonical;
use crate::rules::{ScoringConfig, Test};

/// What a parsed value costs beside its text: its slot in its parent, and the allocator's overhead.
const BYTES_PER_VALUE: usize = 64;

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
    fn a_text_counts_again_in_the_form_that_is_searched_for() {
        for (operator, bytes_a_text) in [("contains", 2 * 192), ("mentions", 96 * 48)] {
            assert!(footprint(operator, 51) - footprint(operator, 1) > 50 * bytes_a_text, "{operator}");
        }
    }
}
