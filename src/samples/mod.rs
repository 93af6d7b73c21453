//! Made-up leads of an education centre, as whole requests that want AI, and as the history that a study takes.

mod history;

pub use history::past_leads;

pub struct Sample {
    /// A slug.
    pub name: &'static str,
    pub title: &'static str,
    pub json: &'static str,
}

macro_rules! sample {
    ($name:literal, $title:literal) => {
        Sample { name: $name, title: $title, json: include_str!(concat!($name, ".json")) }
    };
}

/// The sample leads, from hot to cold.
pub const SAMPLES: &[Sample] = &[
    sample!("hot-vi", "Hot: a parent books a placement test (Vietnamese)"),
    sample!("hot-en", "Hot: a nurse with an exam date asks how to pay (English)"),
    sample!("lukewarm-vi", "Lukewarm: a student compares prices (Vietnamese)"),
    sample!("lukewarm-en", "Lukewarm: an office worker may start next year (English)"),
    sample!("cold-en", "Cold: wanted only the free word list (English)"),
    sample!("cold-vi", "Cold: enrolled elsewhere and wants no more calls (Vietnamese)"),
];

#[cfg(test)]
mod tests {
    use domain::{request::ScoringRequest, rules::evaluate};

    use super::*;

    #[test]
    fn the_samples_want_ai_and_score_from_hot_to_cold() {
        let score = |sample: &Sample| {
            let request = ScoringRequest::parse(sample.json.as_bytes()).unwrap();
            assert!(request.scoring_config.weights.wants_ai());
            evaluate(&request.snapshot, &request.scoring_config).rule_score.get()
        };
        assert_eq!(SAMPLES.iter().map(score).collect::<Vec<_>>(), [89, 86, 50, 36, 1, 0]);
    }
}
