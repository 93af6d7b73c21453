#[path = "dry_run/mod.rs"]
mod dry_run;

pub use dry_run::TestAiProfile as Rehearse;
