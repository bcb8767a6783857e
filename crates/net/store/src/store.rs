//! An open store, and its connections.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::database::{DAY_MS, Database, TransactionKind};
use crate::fleet::extend_leases_after_recovery;
use crate::group_commit::GroupCommit;
use crate::{Location, StoreError};

/// Format 2 only adds tables to format 1, and adds to what their JSON may hold. So each earlier one is read as it is.
pub(crate) const FORMAT: u32 = 2;
const HAS_ADDED_TABLES: &str = "has the tables of format 2";
/// The size of the pool for PostgreSQL. The heartbeat may open one more.
const MAX_CONNECTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Only reads, so a server may be running meanwhile.
    Read,
    /// A file is locked for as long as the store is open.
    Write,
}

pub struct Store {
    /// This process's id in the fleet.
    pub(crate) id: String,
    /// How long the others wait for a process that has gone silent.
    pub(crate) lease: Duration,
    pub(crate) group_commit: GroupCommit,
    access: Access,
    pool: Mutex<Pool>,
    returned: Condvar,
}

struct Pool {
    location: Location,
    idle: Vec<Database>,
    in_use: usize,
    _lock: Option<File>,
}

impl Store {
    /// How long a fleet waits for a silent server, unless it is told otherwise.
    pub const DEFAULT_LEASE: Duration = Duration::from_secs(10);

    /// Creates the file and the tables if they do not exist.
    pub fn open(location: Location, access: Access, lease: Duration) -> Result<Self, StoreError> {
        let (mut database, lock) = match &location {
            Location::Memory => (Database::sqlite(None)?, None),
            Location::File(path) if access == Access::Read => {
                (Database::sqlite(Some(&path.canonicalize()?))?, None)
            }
            Location::File(path) => {
                let (path, lock) = lock(path)?;
                (Database::sqlite(Some(&path))?, Some(lock))
            }
            Location::Postgres(config) => (Database::postgres(config, lease)?, None),
        };
        let kind = if access == Access::Read { TransactionKind::Read } else { TransactionKind::Exclusive };
        database.transact(kind, |database| prepare(database, access, lease))?;
        let id = format!("{:016x}", getrandom::u64().expect("the system gives random numbers"));
        Ok(Self {
            id,
            lease,
            group_commit: GroupCommit::default(),
            access,
            pool: Pool { location, idle: vec![database], in_use: 0, _lock: lock }.into(),
            returned: Condvar::new(),
        })
    }

    pub fn location(&self) -> Location {
        self.pool().location.clone()
    }

    /// Whether other processes may be using it too.
    pub fn is_shared(&self) -> bool {
        matches!(self.pool().location, Location::Postgres(_))
    }

    /// Moves a store that is in memory to a new file, and uses that file from now on.
    pub fn move_to(&self, path: &Path) -> Result<(), StoreError> {
        let (path, lock) = lock(path)?;
        self.with(|database| {
            database.run("VACUUM INTO $1", &[&path.to_string_lossy()])?;
            *database = Database::sqlite(Some(&path))?;
            let mut pool = self.pool();
            pool.location = Location::File(path);
            pool._lock = Some(lock);
            Ok(())
        })
    }

    /// Returns a setting that the whole fleet shares. If it has no value yet, it is set to `own`.
    pub fn get_or_init_setting(&self, name: &str, own: &str) -> Result<String, StoreError> {
        self.transact(TransactionKind::Exclusive, |database| {
            if let Some(value) = database.setting(name)? {
                return Ok(value);
            }
            database.set(name, own)?;
            Ok(own.into())
        })
    }

    pub(crate) fn transact<T>(
        &self,
        kind: TransactionKind,
        work: impl FnOnce(&mut Database) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.with(|database| database.transact(kind, work))
    }

    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(&mut Database) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.with_connection_limit(MAX_CONNECTIONS, work)
    }

    /// Like `with`, but it may use one more connection, so it does not wait for other work.
    pub(crate) fn with_spare<T>(
        &self,
        work: impl FnOnce(&mut Database) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.with_connection_limit(MAX_CONNECTIONS + 1, work)
    }

    fn with_connection_limit<T>(
        &self,
        max_connections: usize,
        work: impl FnOnce(&mut Database) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let is_busy = |pool: &mut Pool| {
            pool.in_use >= if let Location::Postgres(_) = pool.location { max_connections } else { 1 }
        };
        let mut pool = self.returned.wait_while(self.pool(), is_busy).unwrap_or_else(PoisonError::into_inner);
        let idle = pool.idle.pop();
        let location = pool.location.clone();
        pool.in_use += 1;
        drop(pool);
        let database = match (idle, location) {
            (None, Location::Postgres(config)) => self.reconnect(&config),
            (idle, _) => Ok(idle.expect("SQLite's one connection always comes back")),
        };
        let (outcome, database) = match database {
            Ok(mut database) => (work(&mut database), Some(database)),
            Err(error) => (Err(error), None),
        };
        let is_broken =
            |database: &Database| database.is_shared() && matches!(outcome, Err(StoreError::Failed(_)));
        let database = database.filter(|database| !is_broken(database));
        let mut pool = self.pool();
        // If this connection is broken, the idle ones are likely to be broken too.
        let broken = if database.is_none() { std::mem::take(&mut pool.idle) } else { Vec::new() };
        pool.idle.extend(database);
        pool.in_use -= 1;
        drop((pool, broken));
        self.returned.notify_all();
        outcome
    }

    /// After a failover, the database that answers may be another than before.
    fn reconnect(&self, config: &postgres::Config) -> Result<Database, StoreError> {
        let mut database = Database::postgres(config, self.lease)?;
        if self.access == Access::Write {
            extend_leases_after_recovery(&mut database, self.lease)?;
        }
        Ok(database)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Creates the file if needed, and returns its canonical path and its lock. That is on a file beside it, since SQLite locks this one.
fn lock(path: &Path) -> Result<(PathBuf, File), StoreError> {
    let mut options = File::options();
    // Saves hold what players must not see.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    if !path.is_file() {
        options.open(path)?;
    }
    let path = path.canonicalize()?;
    let lock = options.open(path.with_added_extension("lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok((path, lock)),
        Err(TryLockError::WouldBlock) => Err(StoreError::InUse),
        Err(TryLockError::Error(cause)) => Err(cause.into()),
    }
}

fn prepare(database: &mut Database, access: Access, lease: Duration) -> Result<(), StoreError> {
    database
        .batch("CREATE TABLE IF NOT EXISTS gaggle_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)")?;
    match database.setting("format")? {
        None => {
            database.batch(include_str!("tables.sql"))?;
            database.set("format", &FORMAT.to_string())?;
        }
        Some(format) if format.parse().is_ok_and(|number| (1..=FORMAT).contains(&number)) => {}
        Some(format) => {
            return Err(StoreError::Refused(format!(
                "they are in format {format:?}, which needs a newer Gaggle"
            )));
        }
    }
    if database.setting(HAS_ADDED_TABLES)?.is_none() {
        add_tables(database)?;
    }
    if access == Access::Read {
        return Ok(());
    }
    // A ban lasts as long as the server that holds it, so this table is no part of the format.
    database.batch(
        "CREATE TABLE IF NOT EXISTS gaggle_bans (subject TEXT NOT NULL, holder TEXT NOT NULL, PRIMARY KEY (subject, holder))",
    )?;
    if database.is_shared() {
        extend_leases_after_recovery(database, lease)?;
    } else {
        // Whoever had the file before is gone, or it could not have been locked.
        database.batch("DELETE FROM gaggle_leases")?;
    }
    database.batch("DELETE FROM gaggle_bans WHERE holder NOT IN (SELECT id FROM gaggle_servers)")?;
    database.run("DELETE FROM gaggle_lasting_bans WHERE expires < NOW_MS", &[])?;
    // These players have nothing saved, and never arrived where they were sent, or never came back after a crash.
    let abandoned = "DELETE FROM gaggle_players WHERE data = '' AND seen_at < NOW_MS - $1 AND lease NOT IN (SELECT fence FROM gaggle_leases)";
    database.run(abandoned, &[&DAY_MS]).map(drop)
}

/// An earlier Gaggle ignores them, so they can be added before the saves are upgraded.
fn add_tables(database: &mut Database) -> Result<(), StoreError> {
    let serial_key = if database.is_shared() {
        "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    } else {
        "INTEGER PRIMARY KEY AUTOINCREMENT"
    };
    database.batch(&include_str!("added_tables.sql").replace("SERIAL_KEY", serial_key))?;
    if database.is_shared() {
        database.batch(&format!("CREATE UNLOGGED TABLE gaggle_notices (number {serial_key}, server TEXT NOT NULL, data TEXT NOT NULL)"))?;
    }
    database.set(HAS_ADDED_TABLES, "yes")
}
