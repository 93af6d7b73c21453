//! The commands that learn and measure rules.

mod export_runs;
mod score_sheet;
mod suggest;

/// Checks that the manual's nth block of output is part of what was `printed`. An ellipsis stands for any lines.
pub fn assert_shown_in_manual(block: usize, printed: &str) {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/learning.md")).unwrap();
    let shown = manual.split("```text\n").nth(block + 1).unwrap().split("```").next().unwrap();
    assert!(shown.split("…\n").all(|part| printed.contains(part.trim())), "{printed}");
}
