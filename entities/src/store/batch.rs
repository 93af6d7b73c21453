//! Many rows in one statement, on either database.
//!
//! A [`BatchStatement`] is SQL that reads a table called `batch`, and the columns that fill it. PostgreSQL gets an array per
//! column, so one prepared statement serves every size. SQLite gets a `VALUES` list.

use std::collections::HashSet;

use sea_orm::{DbBackend, QueryResult};
use sqlx::{
    Arguments, AssertSqlSafe, Encode, Postgres, Row, Sqlite, SqliteConnection, Type,
    error::BoxDynError,
    postgres::{PgArguments, PgHasArrayType},
    sqlite::{SqliteArguments, SqliteRow},
};
use uuid::Uuid;

use super::{Store, StoreError};

/// Keeps a batch well within SQLite's 32,766 parameters.
pub const MAX_BATCH_ROWS: usize = 500;
/// On SQLite each size is a statement of its own, so only the small, common ones are worth their place in the cache.
const MAX_CACHED_ROWS: usize = 32;

pub struct BatchStatement<'a, R> {
    sql: &'static str,
    rows: &'a [R],
    ids: Vec<Uuid>,
    names: String,
    columns: Vec<Box<dyn Column + 'a>>,
}

trait Column {
    fn bind_all(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError>;
    fn bind_one(&self, row: usize, arguments: &mut SqliteArguments) -> Result<(), BoxDynError>;
}

pub trait Cell<'a>:
    Encode<'a, Postgres> + Type<Postgres> + PgHasArrayType + Encode<'a, Sqlite> + Type<Sqlite>
{
}
impl<'a, T: Encode<'a, Postgres> + Type<Postgres> + PgHasArrayType + Encode<'a, Sqlite> + Type<Sqlite>>
    Cell<'a> for T
{
}

impl<T: for<'a> Cell<'a>> Column for Vec<T> {
    fn bind_all(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError> {
        arguments.add(self)
    }

    fn bind_one(&self, row: usize, arguments: &mut SqliteArguments) -> Result<(), BoxDynError> {
        arguments.add(&self[row])
    }
}

impl<'a, R> BatchStatement<'a, R> {
    /// `id` fills the first column, `row_id`.
    pub fn new(sql: &'static str, rows: &'a [R], id: impl Fn(&R) -> Uuid) -> Self {
        let ids: Vec<_> = rows.iter().map(id).collect();
        Self { sql, rows, names: "row_id".into(), columns: vec![Box::new(ids.clone())], ids }
    }

    pub fn column<T: for<'q> Cell<'q> + 'a>(mut self, name: &str, cell: impl Fn(&'a R) -> T) -> Self {
        self.names.extend([", ", name]);
        self.columns.push(Box::new(self.rows.iter().map(cell).collect::<Vec<_>>()));
        self
    }

    /// Binds the columns, and gives the `FROM` item that reads them.
    fn unnest(&self, arguments: &mut PgArguments) -> Result<String, sqlx::Error> {
        let mut placeholders = Vec::new();
        for column in &self.columns {
            column.bind_all(arguments).map_err(sqlx::Error::Encode)?;
            placeholders.push(format!("${}", arguments.len()));
        }
        // A planner that can see how short the arrays are plans every small batch anew.
        placeholders[0] = format!("(SELECT {})", placeholders[0]);
        Ok(format!("unnest({}) AS batch ({})", placeholders.join(", "), self.names))
    }

    async fn on_sqlite(
        &self,
        connection: &mut SqliteConnection,
        include: impl Fn(&Uuid) -> bool,
    ) -> Result<Vec<SqliteRow>, sqlx::Error> {
        let rows: Vec<_> = (0..self.ids.len()).filter(|&row| include(&self.ids[row])).collect();
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let mut arguments = SqliteArguments::default();
        for &row in &rows {
            let bound = self.columns.iter().try_for_each(|column| column.bind_one(row, &mut arguments));
            bound.map_err(sqlx::Error::Encode)?;
        }
        let tuple = format!("({})", vec!["?"; self.columns.len()].join(","));
        let values = vec![tuple.as_str(); rows.len()].join(",");
        let sql = format!("WITH batch ({}) AS (VALUES {values}) {}", self.names, self.sql);
        let query = sqlx::query_with(AssertSqlSafe(sql), arguments).persistent(rows.len() <= MAX_CACHED_ROWS);
        query.fetch_all(connection).await
    }

    /// Runs the statement by itself. The caller chooses the pool, as it knows whether this writes.
    pub async fn run(&self, db: &sea_orm::DatabaseConnection) -> Result<Vec<QueryResult>, StoreError> {
        if db.get_database_backend() == DbBackend::Sqlite {
            let mut connection = db.get_sqlite_connection_pool().acquire().await?;
            return Ok(self
                .on_sqlite(&mut connection, |_| true)
                .await?
                .into_iter()
                .map(Into::into)
                .collect());
        }
        let mut arguments = PgArguments::default();
        let sql = format!("WITH batch AS (SELECT * FROM {}) {}", self.unnest(&mut arguments)?, self.sql);
        let query = sqlx::query_with(AssertSqlSafe(sql), arguments);
        Ok(query.fetch_all(db.get_postgres_connection_pool()).await?.into_iter().map(Into::into).collect())
    }
}

impl Store {
    /// Commits `guard`, which returns the `id` of each row that it changed, together with `follow_up` for those rows
    /// only. On PostgreSQL that is one statement: one round trip, and no open transaction for a frozen node to hold.
    pub(crate) async fn write_guarded<R>(
        &self,
        guard: BatchStatement<'_, R>,
        follow_up: BatchStatement<'_, R>,
    ) -> Result<HashSet<Uuid>, StoreError> {
        if guard.rows.is_empty() {
            return Ok(HashSet::new());
        }
        self.write(async |db| {
            if self.backend() == DbBackend::Sqlite {
                let mut transaction = db.get_sqlite_connection_pool().begin_with("BEGIN IMMEDIATE").await?;
                let rows = guard.on_sqlite(&mut transaction, |_| true).await?;
                let changed: HashSet<_> = rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
                follow_up.on_sqlite(&mut transaction, |id| changed.contains(id)).await?;
                transaction.commit().await?;
                return Ok(changed);
            }
            let mut arguments = PgArguments::default();
            let (first, second) = (guard.unnest(&mut arguments)?, follow_up.unnest(&mut arguments)?);
            let sql = format!(
                "WITH changed AS (WITH batch AS (SELECT * FROM {first}) {}),
                 follow_up AS (WITH batch AS (SELECT * FROM {second} WHERE row_id IN (SELECT id FROM changed)) {})
                 SELECT id FROM changed",
                guard.sql, follow_up.sql
            );
            let query = sqlx::query_scalar_with(AssertSqlSafe(sql), arguments);
            Ok(query.fetch_all(db.get_postgres_connection_pool()).await?.into_iter().collect())
        })
        .await
    }
}
