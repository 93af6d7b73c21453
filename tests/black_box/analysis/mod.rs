//! The commands that learn and measure rules.

mod export_runs;
mod score_sheet;
mod suggest;
