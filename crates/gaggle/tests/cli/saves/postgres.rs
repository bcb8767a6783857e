//! A PostgreSQL of one test's own, on loopback.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;

use super::*;

/// PostgreSQL does not run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    server: Option<Process>,
    folder: TempDir,
    port: u16,
    is_root: bool,
}

impl Postgres {
    pub fn new() -> Self {
        Self::made_by(
            "initdb",
            &["--no-sync", "--auth=trust", "--username=gaggle", "--encoding=UTF8", "--no-locale"],
        )
    }

    /// One that follows this one, by asynchronous streaming.
    pub fn standby(&self) -> Self {
        let options = [
            "--pgdata=data",
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync",
            "--dbname",
            &self.url(),
        ];
        Self::made_by("pg_basebackup", &options)
    }

    fn made_by(program: &str, options: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        is_root.then(|| chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap());
        let port = crate::processes::unused_address().port();
        let mut postgres = Self { server: None, folder, port, is_root };
        let made = finish(postgres.command(program).args(options));
        assert_eq!(made.status, 0, "{}", made.stderr);
        postgres.start();
        postgres
    }

    pub fn url(&self) -> String {
        format!("postgres://gaggle:PASSWORD@127.0.0.1:{}/postgres", self.port)
    }

    /// It leads to whichever of the two takes writes.
    pub fn url_with(&self, standby: &Self) -> String {
        self.url().replace("/postgres", &format!(",127.0.0.1:{}/postgres", standby.port))
    }

    pub fn connect(&self) -> ::postgres::Client {
        ::postgres::Client::connect(&self.url(), ::postgres::NoTls).unwrap()
    }

    pub fn execute(&self, sql: &str) {
        self.connect().batch_execute(sql).unwrap();
    }

    /// `query` is what follows `SELECT`.
    pub fn holds(&self, query: &str) -> bool {
        self.connect().query_one(&format!("SELECT {query}"), &[]).unwrap().get(0)
    }

    /// Once it has caught up.
    pub fn stop_following(&self, primary: &Self) {
        let end: String =
            primary.connect().query_one("SELECT pg_current_wal_lsn()::text", &[]).unwrap().get(0);
        wait_until(|| self.holds(&format!("pg_last_wal_replay_lsn() >= '{end}'")));
        self.execute("ALTER SYSTEM SET primary_conninfo = ''");
        self.execute("SELECT pg_reload_conf()");
        wait_until(|| primary.holds("count(*) = 0 FROM pg_stat_replication"));
    }

    pub fn promote(&self) {
        assert!(self.holds("pg_promote(true, 180)"));
    }

    pub fn start(&mut self) {
        let mut command = self.command("postgres");
        command.args(["-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        self.server.insert(Process::start(command)).wait_for("ready to accept");
    }

    /// As a crash does.
    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.signal("QUIT");
            server.exit_status();
        }
    }

    /// Debian keeps these off the path.
    fn command(&self, program: &str) -> Command {
        let debians = fs::read_dir("/usr/lib/postgresql")
            .into_iter()
            .flatten()
            .map(|version| version.unwrap().path().join("bin").join(program));
        let mut command = Command::new(debians.filter(|path| path.exists()).max().unwrap_or(program.into()));
        command.current_dir(&self.folder).env("PGDATA", self.folder.path().join("data")).env("LC_ALL", "C");
        self.is_root.then(|| command.uid(NOBODY).gid(NOBODY));
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
