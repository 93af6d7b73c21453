//! The settings of a PostgreSQL server that put commits at risk, and that no session can override.

use sea_orm::{ConnectionTrait, DbBackend};

use super::{Store, StoreError};

const TURNED_OFF: &str =
    "SELECT name FROM pg_settings WHERE name IN ('fsync', 'full_page_writes') AND setting = 'off'";

impl Store {
    /// Returns a sentence for each such setting.
    pub async fn durability_warnings(&self) -> Result<Vec<String>, StoreError> {
        if self.backend() != DbBackend::Postgres {
            return Ok(Vec::new());
        }
        let rows = self.read(async |db| Ok(db.query_all_raw(self.sql(TURNED_OFF, [])).await?)).await?;
        let warn = |name: String| {
            format!("PostgreSQL runs with {name}=off, so a power cut can lose accepted runs. Turn it on")
        };
        rows.iter().map(|row| Ok(warn(row.try_get("", "name")?))).collect()
    }
}
