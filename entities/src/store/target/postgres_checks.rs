//! What is checked of a PostgreSQL server before it is used.
//!
//! These queries use the simple protocol and set nothing. Behind a pooler that shares sessions, a prepared statement or
//! a setting would stay behind for its other clients.

use sqlx::{
    ConnectOptions, Connection, PgConnection, Row,
    postgres::{PgConnectOptions, PgRow},
};

use super::{Unsuitable, privileges, tunnel::TLS_REFUSED};
use crate::{ConnectError, Purpose, StoreError};

const OLDEST_VERSION: i32 = 14;
/// `SQL_ASCII` stores the bytes of UTF-8 unchanged.
const ENCODINGS: [&str; 2] = ["UTF8", "SQL_ASCII"];
const INSUFFICIENT_PRIVILEGE: &str = "42501";

const SERVER: &str =
    "SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
    pg_is_in_recovery(), quote_ident(current_user), quote_ident(current_schema()),
    has_schema_privilege(current_schema(), 'CREATE')";

pub async fn check(options: &PgConnectOptions, purpose: Purpose) -> Result<(), ConnectError> {
    let mut connection = connect(options).await?;
    let mut checked = check_sessions(options, &mut connection).await;
    if checked.is_ok() {
        checked = check_server(&mut connection, purpose).await;
    }
    _ = connection.close().await;
    checked
}

async fn connect(options: &PgConnectOptions) -> Result<PgConnection, ConnectError> {
    options.connect().await.map_err(|error| {
        let unsuitable = match &error {
            sqlx::Error::Database(answer) => match answer.code().as_deref() {
                Some(INSUFFICIENT_PRIVILEGE) => {
                    let user = options.get_username();
                    let database = options.get_database().unwrap_or(user);
                    Some(Unsuitable::MissingPrivilege(format!(
                        "GRANT CONNECT ON DATABASE {database} TO {user}"
                    )))
                }
                Some(TLS_REFUSED) => Some(Unsuitable::RefusedByTunnel(answer.message().into())),
                _ => None,
            },
            other => Unsuitable::of_tls(other),
        };
        unsuitable.map_or_else(|| StoreError::from(error).into(), Into::into)
    })
}

/// Two clients with sessions of their own each keep one server process. A pooler that shares sessions either gives
/// both the same process, or moves a client from one to another.
async fn check_sessions(options: &PgConnectOptions, first: &mut PgConnection) -> Result<(), ConnectError> {
    let pid = async |connection: &mut PgConnection| -> Result<i32, StoreError> {
        Ok(row(connection, "SELECT pg_backend_pid()").await?.try_get(0)?)
    };
    let mut second = connect(options).await?;
    let (before, again) = (pid(first).await?, pid(first).await?);
    let (other, after) = (pid(&mut second).await?, pid(first).await?);
    _ = second.close().await;
    let has_own_session = before == again && before == after && before != other;
    if has_own_session { Ok(()) } else { Err(Unsuitable::SharedSessions.into()) }
}

async fn check_server(connection: &mut PgConnection, purpose: Purpose) -> Result<(), ConnectError> {
    let server = Server::read(&row(connection, SERVER).await?).map_err(StoreError::from)?;
    server.check(purpose)?;
    if let Purpose::Daemon { .. } = purpose {
        let grants = privileges::missing_grants(connection, &server.role).await?;
        if !grants.is_empty() {
            return Err(Unsuitable::MissingPrivilege(grants.join("; ")).into());
        }
    }
    Ok(())
}

async fn row(connection: &mut PgConnection, sql: &'static str) -> Result<PgRow, StoreError> {
    Ok(sqlx::raw_sql(sql).fetch_one(connection).await?)
}

struct Server {
    version: i32,
    encoding: String,
    is_standby: bool,
    role: String,
    /// The current schema, or `None` if the role may use no schema of its search path.
    schema: Option<String>,
    may_create: Option<bool>,
}

impl Server {
    fn read(row: &PgRow) -> Result<Self, sqlx::Error> {
        Ok(Self {
            version: row.try_get(0)?,
            encoding: row.try_get(1)?,
            is_standby: row.try_get(2)?,
            role: row.try_get(3)?,
            schema: row.try_get(4)?,
            may_create: row.try_get(5)?,
        })
    }

    fn check(&self, purpose: Purpose) -> Result<(), Unsuitable> {
        let missing = |privilege, schema| {
            Err(Unsuitable::MissingPrivilege(format!(
                "GRANT {privilege} ON SCHEMA {schema} TO {}",
                self.role
            )))
        };
        match &self.schema {
            _ if self.version < OLDEST_VERSION => Err(Unsuitable::OldServer(self.version)),
            _ if !ENCODINGS.contains(&self.encoding.as_str()) => {
                Err(Unsuitable::Encoding(self.encoding.clone()))
            }
            // A command that only reads, such as an export, is welcome on a standby.
            _ if self.is_standby && purpose != Purpose::Command => Err(Unsuitable::Standby),
            None => missing("USAGE", "public"),
            Some(schema) if purpose == Purpose::Migration && self.may_create != Some(true) => {
                missing("CREATE", schema)
            }
            Some(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_14_is_the_oldest_that_passes() {
        let check = |version| {
            let (role, schema) = ("crm".into(), Some("public".into()));
            let server = Server {
                version,
                encoding: "UTF8".into(),
                is_standby: false,
                role,
                schema,
                may_create: Some(true),
            };
            server.check(Purpose::Migration).map_err(|error| error.to_string())
        };
        assert_eq!(check(14), Ok(()));
        assert!(check(13).unwrap_err().contains("is PostgreSQL 13"));
    }
}
