//! Admission, room lifecycle, transfers and checkpoints. Native servers, the browser and the test harness all use it.
//!
//! A [`RoomManager`] takes new connections, asks the store which room each player belongs in, and opens and closes
//! rooms. A [`Room`] carries packets between its connections and its server, and writes its checkpoints. A player changes
//! rooms by leaving one and connecting again.
//!
//! Nothing here touches a socket, a thread or a clock. Time is an argument, packets go through a [`RoomConnection`], saves
//! go to a [`RoomStore`], and store calls, which may block, go to an [`Executor`].

mod backup;
mod connection;
mod exchange;
mod executor;
mod join_attempt;
mod lock;
mod manager;
mod memory_store;
mod metrics;
mod policy;
mod room;
mod routing;
mod services;
mod version;

pub use backup::RestoredGame;
pub use connection::{LocalListener, RoomConnection};
pub use exchange::Exchange;
pub use executor::{Executor, InlineExecutor};
pub use gaggle_protocol::Backup;
pub use gaggle_store_api::{HUB, RoomStore, StoreError};
pub use manager::{LOCKED, Launcher, RoomManager, STALL};
pub use memory_store::MemoryStore;
pub use metrics::{Metric, Metrics};
pub use policy::{Account, Authenticator, Policy};
pub use room::{OpenError, Room, RoomConfig, RoomObserver, RoomRunner, RoomStatus, SHUT_DOWN};
pub use services::{DateSource, HttpCallback, HttpSender, Services};
pub use version::GameVersion;
