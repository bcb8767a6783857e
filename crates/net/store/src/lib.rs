//! Saves and leases in a database. One set of statements serves SQLite and PostgreSQL.
//!
//! [`Store`] implements [`RoomStore`] for running games, and can also verify, migrate, back up, export and import all
//! the saves at once. Every call waits for the database, and can be tried again after any failure.

mod archive;
mod backups;
mod bans;
mod checkpoint;
mod contents;
mod database;
mod fleet;
mod group_commit;
mod leases;
mod location;
mod messages;
mod room_store;
mod rows;
mod segments;
mod store;

pub use archive::{Dump, SavedPlayer};
pub use backups::Backup;
pub use gaggle_store_api::{
    FleetMember, Inbox, Journal, JournalBatch, Receipt, RoomStore, StoreAction, StoreError,
};
pub use location::Location;
pub use store::{Access, Store};
