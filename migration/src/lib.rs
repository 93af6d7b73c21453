//! Internal to leadscore: the database schema. This crate is no public API.

mod m0001_initial;
mod m0002_narrow_queues;
mod m0003_studies;
mod stored_request;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTraitSelf;
pub use stored_request::{StoredRequest, rule_set_id};

/// A migration whose name ends with this only adds to the schema, so a release that does not know it can still start.
pub const ADDITIVE_SUFFIX: &str = "_additive";

/// How far a migration has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    CopiedRuns { done: u64, total: u64 },
    Step(&'static str),
}

type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;

pub struct Migrator(ProgressCallback);

impl Migrator {
    pub fn new(on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(on_progress))
    }

    /// Every migration of this release, oldest first.
    pub fn names() -> Vec<String> {
        Self::new(drop).migrations().iter().map(|migration| migration.name().to_owned()).collect()
    }
}

impl MigratorTraitSelf for Migrator {
    fn migrations(&self) -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(m0001_initial::Initial),
            Box::new(m0002_narrow_queues::NarrowQueues(self.0.clone())),
            Box::new(m0003_studies::Studies),
        ]
    }
}
