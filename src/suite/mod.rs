//! The leads and measures by which `test-ai-profile --suite` judges a model. Nothing here does I/O.
//!
//! The built-in leads are made up. A language model wrote them and labelled each with its band of the rubric.

mod band;
mod lead;
mod long_prompt;
mod measures;

pub use band::Band;
pub use lead::{SuiteLead, read_leads};
pub use long_prompt::{LongPrompt, PROBE_SIZES, Probe, probe_request};
pub use measures::{Measure, ScoredLead, Threshold, measure};

pub const BUILT_IN_LEADS: &str = concat!(include_str!("leads-vi.jsonl"), include_str!("leads-en.jsonl"));

#[cfg(test)]
mod tests;
