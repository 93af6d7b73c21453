//! Studies and their uploaded leads.
//!
//! ```text
//! open ─▶ pending ◀─▶ running ─▶ completed or failed
//! ```
//!
//! A transaction that changes a study's leads first locks the study's row, so its counts are always true. One that
//! depends on all of an account's studies, such as a check of its limits, locks the account before that.

mod deletion;
mod feed;
mod intake;
mod lease;
mod row;
#[cfg(test)]
mod tests;

use domain::values::ids::{AccountId, AppId};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, DbBackend, Statement};

pub(crate) use self::deletion::{erase, expire};
pub use self::{
    deletion::{delete, tidy},
    feed::{LeadPages, RunPages, StoredLead, StoredRun},
    intake::{IntakeError, Opened, add_leads, open, start},
    lease::{Job, Lease, claim},
    row::{StoredStudy, find},
};
use crate::{StoreError, models::study::Column};

fn of_account(app: AppId, account: &AccountId) -> Condition {
    Condition::all().add(Column::AppId.eq(app.0)).add(Column::AccountId.eq(account.as_str()))
}

/// Makes the transactions on one account's studies take turns. On SQLite all transactions do.
async fn lock_account(
    transaction: &DatabaseTransaction,
    app: AppId,
    account: &AccountId,
) -> Result<(), StoreError> {
    if transaction.get_database_backend() == DbBackend::Postgres {
        let (sql, name) = ("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", account.as_str());
        let key = format!("studies of {app} {name}").into();
        transaction.execute_raw(Statement::from_sql_and_values(DbBackend::Postgres, sql, [key])).await?;
    }
    Ok(())
}
