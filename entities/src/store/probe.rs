//! Finding out whether the database takes writes. One that is read-only or full still answers a query.

use sea_orm::{
    ActiveValue::Set,
    DbBackend, EntityTrait,
    sea_query::{Expr, OnConflict},
};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use super::{Store, StoreError};
use crate::models::write_probe::{ActiveModel, Column, Entity};

/// The time at which the latest probe began, and its result. Callers share probes, so a flood of them costs one commit
/// at a time.
#[derive(Default)]
pub struct WriteProbe(Mutex<Option<(Instant, Result<(), StoreError>)>>);

impl Store {
    /// Commits a write, as admission would.
    pub async fn check_writable(&self) -> Result<(), StoreError> {
        let asked_at = Instant::now();
        let shared = async {
            let mut latest = self.0.write_probe.0.lock().await;
            match &*latest {
                Some((began_at, result)) if *began_at >= asked_at => result.clone(),
                _ => latest.insert((Instant::now(), self.write_probe_row().await)).1.clone(),
            }
        };
        timeout(self.0.purpose.timeout(), shared).await.unwrap_or(Err(StoreError::TimedOut))
    }

    async fn write_probe_row(&self) -> Result<(), StoreError> {
        // A SQLite log with room for one page may have none for a run, so the probe writes about as many pages.
        let padding = match self.backend() {
            DbBackend::Sqlite => Expr::cust("randomblob(65536)"),
            _ => Expr::val(Vec::<u8>::new()),
        };
        let rewrite = OnConflict::column(Column::Id).value(Column::Padding, padding).to_owned();
        let upsert =
            Entity::insert(ActiveModel { id: Set(1), padding: Set(Vec::new()) }).on_conflict(rewrite);
        self.write(async |db| Ok(upsert.exec_without_returning(db).await.map(drop)?)).await
    }
}
