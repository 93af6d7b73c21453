//! Many rows in one statement, on either database.
//!
//! This is raw SQL because sea-orm would spell out every row, so that each batch size became another statement for
//! PostgreSQL to parse and plan, and because it cannot write several tables in one statement.
//!
//! A [`BatchStatement`] is SQL that reads a table called `batch`, and the columns that fill it. PostgreSQL gets an array
//! per column, so one prepared statement serves every size. SQLite gets a `VALUES` list. The first column is `key`,
//! and `IN_BATCH` in the SQL means "is one of the keys".

use std::collections::HashSet;

use sea_orm::{DatabaseConnection, DbBackend, QueryResult};
use sqlx::{
    Arguments, AssertSqlSafe, Encode, Postgres, Row, Sqlite, SqliteConnection, Type,
    error::BoxDynError,
    postgres::{PgArguments, PgHasArrayType},
    sqlite::{SqliteArguments, SqliteRow},
};
use uuid::Uuid;

use super::{Store, StoreError};

/// This limit keeps a batch well within SQLite's 32,766 parameters.
pub const MAX_BATCH_ROWS: usize = 500;
/// On SQLite each size is a statement of its own, so only the small, common ones are worth their place in the cache.
const MAX_CACHED_ROWS: usize = 16;

pub struct BatchStatement<'a, R> {
    rows: &'a [R],
    bound: BoundStatement<'a>,
}

/// A statement whose columns have all been filled.
pub struct BoundStatement<'a> {
    sql: &'static str,
    keys: Vec<Uuid>,
    names: String,
    columns: Vec<Box<dyn BatchColumn + 'a>>,
}

/// A statement that runs only for the rows whose key the guard has returned in the named column.
pub struct FollowUp<'a>(&'static str, BoundStatement<'a>);

trait BatchColumn {
    fn bind_all(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError>;
    fn bind_one(&self, row: usize, arguments: &mut SqliteArguments) -> Result<(), BoxDynError>;
}

/// A value that both databases can bind.
pub trait Bindable<'a>:
    Encode<'a, Postgres> + Type<Postgres> + PgHasArrayType + Encode<'a, Sqlite> + Type<Sqlite>
{
}
impl<'a, T: Encode<'a, Postgres> + Type<Postgres> + PgHasArrayType + Encode<'a, Sqlite> + Type<Sqlite>>
    Bindable<'a> for T
{
}

impl<T: for<'a> Bindable<'a>> BatchColumn for Vec<T> {
    fn bind_all(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError> {
        arguments.add(self)
    }

    fn bind_one(&self, row: usize, arguments: &mut SqliteArguments) -> Result<(), BoxDynError> {
        arguments.add(&self[row])
    }
}

impl<'a, R> BatchStatement<'a, R> {
    pub fn new(sql: &'static str, rows: &'a [R], key: impl Fn(&R) -> Uuid) -> Self {
        let keys: Vec<_> = rows.iter().map(key).collect();
        let columns: Vec<Box<dyn BatchColumn>> = vec![Box::new(keys.clone())];
        Self { rows, bound: BoundStatement { sql, keys, names: "key".into(), columns } }
    }

    pub fn column<T: for<'q> Bindable<'q> + 'a>(mut self, name: &str, cell: impl Fn(&'a R) -> T) -> Self {
        self.bound.names.extend([", ", name]);
        self.bound.columns.push(Box::new(self.rows.iter().map(cell).collect::<Vec<_>>()));
        self
    }

    pub fn for_returned(self, column: &'static str) -> FollowUp<'a> {
        FollowUp(column, self.bound)
    }

    /// Runs the statement by itself. The caller chooses the pool, as it knows whether this writes.
    pub async fn run(&self, db: &DatabaseConnection) -> Result<Vec<QueryResult>, StoreError> {
        if db.get_database_backend() == DbBackend::Sqlite {
            let mut connection = db.get_sqlite_connection_pool().acquire().await?;
            let rows = self.bound.run_on_sqlite(&mut connection, |_| true).await?;
            return Ok(rows.into_iter().map(Into::into).collect());
        }
        let mut arguments = PgArguments::default();
        let sql = self.bound.postgres_sql(&mut arguments, "true")?;
        let query = sqlx::query_with(AssertSqlSafe(sql), arguments);
        Ok(query.fetch_all(db.get_postgres_connection_pool()).await?.into_iter().map(Into::into).collect())
    }
}

impl BoundStatement<'_> {
    /// Binds the columns, and returns the SQL that reads those of their rows that meet `condition`.
    fn postgres_sql(&self, arguments: &mut PgArguments, condition: &str) -> Result<String, sqlx::Error> {
        let mut arrays = Vec::new();
        for column in &self.columns {
            column.bind_all(arguments).map_err(sqlx::Error::Encode)?;
            arrays.push(format!("${}", arguments.len()));
        }
        // A planner that can see how short the arrays are plans every small batch anew. A subquery hides them.
        arrays[0] = format!("(SELECT {})::uuid[]", arrays[0]);
        // This form always reads the index by key. A join may read all of a table that the planner thinks is empty.
        let sql = self.sql.replace("IN_BATCH", &format!("= ANY ({})", arrays[0]));
        let (arrays, names) = (arrays.join(", "), &self.names);
        Ok(format!(
            "WITH batch AS (SELECT * FROM unnest({arrays}) AS batch ({names}) WHERE {condition}) {sql}"
        ))
    }

    async fn run_on_sqlite(
        &self,
        connection: &mut SqliteConnection,
        include: impl Fn(&Uuid) -> bool,
    ) -> Result<Vec<SqliteRow>, sqlx::Error> {
        let rows: Vec<_> = (0..self.keys.len()).filter(|&row| include(&self.keys[row])).collect();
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
        let sql = self.sql.replace("IN_BATCH", "IN (SELECT key FROM batch)");
        let sql = format!("WITH batch ({}) AS (VALUES {values}) {sql}", self.names);
        let query = sqlx::query_with(AssertSqlSafe(sql), arguments).persistent(rows.len() <= MAX_CACHED_ROWS);
        query.fetch_all(connection).await
    }
}

impl Store {
    /// Commits `guard` together with `follow_ups`, and returns the first column of the guard's rows. On PostgreSQL that
    /// is one statement: one round trip, and no open transaction for a frozen node to hold.
    pub(crate) async fn write_guarded<R>(
        &self,
        guard: BatchStatement<'_, R>,
        follow_ups: &[FollowUp<'_>],
    ) -> Result<HashSet<Uuid>, StoreError> {
        if guard.rows.is_empty() {
            return Ok(HashSet::new());
        }
        self.write(async |db| match self.backend() {
            DbBackend::Sqlite => Ok(commit_on_sqlite(db, &guard.bound, follow_ups).await?),
            _ => Ok(commit_on_postgres(db, &guard.bound, follow_ups).await?),
        })
        .await
    }
}

async fn commit_on_sqlite(
    db: &DatabaseConnection,
    guard: &BoundStatement<'_>,
    follow_ups: &[FollowUp<'_>],
) -> Result<HashSet<Uuid>, sqlx::Error> {
    let mut transaction = db.get_sqlite_connection_pool().begin_with("BEGIN IMMEDIATE").await?;
    let changed = guard.run_on_sqlite(&mut transaction, |_| true).await?;
    for FollowUp(column, statement) in follow_ups {
        let keys: HashSet<Uuid> = changed.iter().map(|row| row.try_get(*column)).collect::<Result<_, _>>()?;
        statement.run_on_sqlite(&mut transaction, |key| keys.contains(key)).await?;
    }
    transaction.commit().await?;
    changed.iter().map(|row| row.try_get(0)).collect()
}

async fn commit_on_postgres(
    db: &DatabaseConnection,
    guard: &BoundStatement<'_>,
    follow_ups: &[FollowUp<'_>],
) -> Result<HashSet<Uuid>, sqlx::Error> {
    let mut arguments = PgArguments::default();
    let mut sql = format!("WITH changed AS ({})", guard.postgres_sql(&mut arguments, "true")?);
    let with_rows = follow_ups.iter().filter(|FollowUp(_, statement)| !statement.keys.is_empty());
    for (number, FollowUp(column, statement)) in with_rows.enumerate() {
        // `IS TRUE` makes this a hash look-up. As a join it may compare every row with every other.
        let was_changed = format!("(key IN (SELECT {column} FROM changed)) IS TRUE");
        sql +=
            &format!(", follow_up_{number} AS ({})", statement.postgres_sql(&mut arguments, &was_changed)?);
    }
    let query = sqlx::query_scalar_with(AssertSqlSafe(sql + " SELECT * FROM changed"), arguments);
    Ok(query.fetch_all(db.get_postgres_connection_pool()).await?.into_iter().collect())
}
