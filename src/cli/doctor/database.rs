//! Whether the daemon could use the database.

use config::Settings;
use entities::{ConnectError, DatabaseInfo, Purpose, Store, backup};

use super::{Findings, Status};

/// Returns the store if the other checks can read from it.
pub async fn check(findings: &mut Findings, settings: &Settings) -> Option<Store> {
    let (url, environment) = (&settings.database_url, settings.environment);
    if let Ok(DatabaseInfo { name, warnings }) = DatabaseInfo::of(url, environment) {
        findings.add("database_url", Status::Ok, name);
        warnings.iter().for_each(|warning| findings.add("database_url", Status::Warning, warning));
    }
    let connect = async {
        backup::check_integrity(url).await?;
        // The daemon's purpose gets the strictest checks of the server and the role.
        Store::connect_in(environment, url, Purpose::Daemon { pool_size: 2 }).await?.close().await;
        Store::connect_in(environment, url, Purpose::Command).await
    };
    let store = match connect.await {
        Ok(store) => store,
        Err(error) => {
            let is_schema = matches!(
                error,
                ConnectError::SchemaMissing | ConnectError::SchemaOlder | ConnectError::SchemaUnknown(_)
            );
            findings.add(if is_schema { "schema" } else { "database" }, Status::Failed, error);
            return None;
        }
    };
    match store.check_writable().await {
        Ok(()) if store.file().is_some() => findings.add("database", Status::Ok, "SQLite, for one daemon"),
        Ok(()) => findings.add("database", Status::Ok, "PostgreSQL"),
        Err(error) => {
            let detail =
                format!("cannot write: {error}. Check that it is not read-only, and that its disk has space");
            findings.add("database", Status::Failed, detail);
        }
    }
    match store.durability_warnings().await {
        Ok(warnings) => {
            warnings.iter().for_each(|warning| findings.add("durability", Status::Warning, warning))
        }
        Err(error) => findings.add("database", Status::Failed, error),
    }
    findings.add("schema", Status::Ok, "current");
    Some(store)
}
