//! One connection to SQLite or PostgreSQL. Every column is text or a 64-bit number, and none is null.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use gaggle_store_api::StoreError;
use postgres::types::{ToSql, Type};
use rusqlite::types::{Value, ValueRef};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(crate) const DAY_MS: i64 = 86_400_000;
/// How long to wait for a connection to be made, for a peer to acknowledge bytes, and for a lock.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Any number that no other program's advisory lock is likely to have: "gaggle".
const FLEET_LOCK: i64 = 0x6761_6767_6c65;

pub(crate) enum Database {
    Sqlite(rusqlite::Connection),
    Postgres(Box<postgres::Client>, HashMap<&'static str, postgres::Statement>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TransactionKind {
    /// Reads a consistent snapshot.
    Read,
    Write,
    /// Holds the fleet's one lock, which is needed to hand out leases or to change all the saves.
    Exclusive,
}

pub(crate) trait Parameter: ToSql + rusqlite::ToSql + Sync {}
impl<T: ToSql + rusqlite::ToSql + Sync> Parameter for T {}

pub(crate) struct Row(Vec<Value>);

impl Row {
    pub fn number(&self, column: usize) -> i64 {
        if let Value::Integer(number) = self.0[column] { number } else { 0 }
    }

    pub fn text(&self, column: usize) -> &str {
        if let Value::Text(text) = &self.0[column] { text } else { "" }
    }
}

impl Database {
    /// With no path, the database is in memory.
    pub fn sqlite(path: Option<&Path>) -> Result<Self, StoreError> {
        let connection = path
            .map_or_else(rusqlite::Connection::open_in_memory, rusqlite::Connection::open)
            .map_err(sqlite_error)?;
        connection.busy_timeout(TIMEOUT).map_err(sqlite_error)?;
        connection.set_prepared_statement_cache_capacity(96);
        // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore the first two.
        connection.execute_batch(
            "PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
        ).map_err(sqlite_error)?;
        Ok(Self::Sqlite(connection))
    }

    /// A transaction that is idle for `lease` is ended, so that a frozen process blocks no other for longer.
    pub fn postgres(config: &postgres::Config, lease: Duration) -> Result<Self, StoreError> {
        static TLS: LazyLock<MakeRustlsConnect> = LazyLock::new(|| {
            let mut roots = rustls::RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            #[expect(
                deprecated,
                reason = "ring has no post-quantum key exchange, but is small and quick to build"
            )]
            let builder = rustls::ClientConfig::builder_with_provider(Arc::new(
                rustls::crypto::ring::default_provider(),
            ));
            let builder = builder.with_safe_default_protocol_versions().expect("ring has them");
            MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth())
        });
        let mut config = config.clone();
        config
            .connect_timeout(TIMEOUT)
            .tcp_user_timeout(TIMEOUT)
            .keepalives_idle(TIMEOUT)
            .notice_callback(|_| {});
        let client = match config.get_ssl_mode() {
            postgres::config::SslMode::Disable => config.connect(postgres::NoTls),
            _ => config.connect(TLS.clone()),
        };
        let mut client = client.map_err(postgres_error)?;
        let idle = lease.as_millis();
        let lock = (TIMEOUT + lease).as_millis();
        client.batch_execute(&format!("SET idle_in_transaction_session_timeout = {idle}; SET lock_timeout = {lock}; SET synchronous_commit = on")).map_err(postgres_error)?;
        Ok(Self::Postgres(client.into(), HashMap::new()))
    }

    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(..))
    }

    pub fn transact<T>(
        &mut self,
        kind: TransactionKind,
        work: impl FnOnce(&mut Self) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let begin = match (self.is_shared(), kind) {
            (false, TransactionKind::Read) => "BEGIN".into(),
            (false, _) => "BEGIN IMMEDIATE".into(),
            (true, TransactionKind::Read) => "BEGIN ISOLATION LEVEL REPEATABLE READ".into(),
            (true, TransactionKind::Write) => "BEGIN ISOLATION LEVEL READ COMMITTED".into(),
            (true, TransactionKind::Exclusive) => {
                format!("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({FLEET_LOCK})")
            }
        };
        let outcome = self
            .batch(&begin)
            .and_then(|()| work(self))
            .and_then(|result| self.batch("COMMIT").map(|()| result));
        if outcome.is_err() {
            // The first error is the one to report.
            self.batch("ROLLBACK").ok();
        }
        outcome
    }

    pub fn batch(&mut self, statements: &str) -> Result<(), StoreError> {
        match self {
            Self::Sqlite(connection) => connection.execute_batch(statements).map_err(sqlite_error),
            Self::Postgres(client, _) => client.batch_execute(statements).map_err(postgres_error),
        }
    }

    /// `$1` is the first parameter, and `NOW_MS` the database's clock.
    pub fn run(&mut self, sql: &'static str, parameters: &[&dyn Parameter]) -> Result<Vec<Row>, StoreError> {
        match self {
            Self::Sqlite(connection) => run_in_sqlite(connection, sql, parameters).map_err(sqlite_error),
            Self::Postgres(client, prepared) => {
                run_in_postgres(client, prepared, sql, parameters).map_err(postgres_error)
            }
        }
    }

    pub fn first(
        &mut self,
        sql: &'static str,
        parameters: &[&dyn Parameter],
    ) -> Result<Option<Row>, StoreError> {
        Ok(self.run(sql, parameters)?.into_iter().next())
    }

    pub fn setting(&mut self, name: &str) -> Result<Option<String>, StoreError> {
        Ok(self
            .first("SELECT value FROM gaggle_settings WHERE name = $1", &[&name])?
            .map(|row| row.text(0).into()))
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<(), StoreError> {
        self.run(
            "INSERT INTO gaggle_settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
            &[&name, &value],
        )
        .map(drop)
    }
}

fn run_in_sqlite(
    connection: &rusqlite::Connection,
    sql: &str,
    parameters: &[&dyn Parameter],
) -> rusqlite::Result<Vec<Row>> {
    let sql = sql.replace('$', "?").replace("NOW_MS", "CAST(unixepoch('subsec') * 1000 AS INTEGER)");
    let mut statement = connection.prepare_cached(&sql)?;
    let columns = statement.column_count();
    let parameters = parameters.iter().map(|&parameter| parameter as &dyn rusqlite::ToSql);
    let cell = |row: &rusqlite::Row, column| match row.get_ref(column)? {
        ValueRef::Integer(number) => Ok(Value::Integer(number)),
        _ => row.get(column).map(Value::Text),
    };
    let rows = statement.query_map(rusqlite::params_from_iter(parameters), |row| {
        (0..columns).map(|column| cell(row, column)).collect()
    })?;
    rows.map(|cells| cells.map(Row)).collect()
}

fn run_in_postgres(
    client: &mut postgres::Client,
    prepared: &mut HashMap<&'static str, postgres::Statement>,
    sql: &'static str,
    parameters: &[&dyn Parameter],
) -> Result<Vec<Row>, postgres::Error> {
    if !prepared.contains_key(sql) {
        let text = sql.replace("NOW_MS", "(extract(epoch FROM clock_timestamp()) * 1000)::bigint");
        prepared.insert(sql, client.prepare(&text)?);
    }
    let parameters = Vec::from_iter(parameters.iter().map(|&parameter| parameter as &(dyn ToSql + Sync)));
    let mut rows = Vec::new();
    for row in client.query(&prepared[sql], &parameters)? {
        let cell = |column: usize| match *row.columns()[column].type_() {
            Type::INT8 => row.try_get(column).map(Value::Integer),
            _ => row.try_get(column).map(Value::Text),
        };
        rows.push(Row((0..row.len()).map(cell).collect::<Result<_, _>>()?));
    }
    Ok(rows)
}

fn sqlite_error(error: rusqlite::Error) -> StoreError {
    StoreError::Failed(error.to_string())
}

/// The error's own text is only a heading, such as "db error", so this takes the text of its cause.
pub(crate) fn postgres_error(error: postgres::Error) -> StoreError {
    StoreError::Failed(match (error.as_db_error(), std::error::Error::source(&error)) {
        (Some(cause), _) => cause.message().to_owned(),
        (None, Some(cause)) => cause.to_string(),
        (None, None) => error.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sqlite_is_told_to_flush_each_commit_through_the_drives_cache() {
        let mut database = Database::sqlite(None).unwrap();
        let pragmas = ["PRAGMA fullfsync", "PRAGMA checkpoint_fullfsync", "PRAGMA synchronous"];
        assert_eq!(pragmas.map(|sql| database.run(sql, &[]).unwrap()[0].number(0)), [1, 1, 2]);
    }
}
