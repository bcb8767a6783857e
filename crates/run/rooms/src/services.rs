//! What a room manager and all of its rooms share.

use std::sync::Arc;
use std::time::Duration;

use gaggle_server::Bans;
use gaggle_store_api::RoomStore;
use gaggle_world::Stopwatch;
use gaggle_world::http::{HttpRequest, HttpResponse, HttpSettings};

use crate::exchange::Exchange;
use crate::executor::{Executor, InlineExecutor, Task};
use crate::metrics::Metrics;

/// It is given the cause when a room cannot be saved, and `None` once the room can be saved again.
type SaveTroubleHandler = Box<dyn Fn(Option<&str>) + Send + Sync>;
/// Gives the milliseconds since 1970.
pub type DateSource = Arc<dyn Fn() -> i64 + Send + Sync>;
/// It must be called once, from any thread.
pub type HttpCallback = Box<dyn FnOnce(Result<HttpResponse, String>) + Send>;
/// Starts a request, and does not block.
pub type HttpSender = Arc<dyn Fn(Arc<HttpSettings>, HttpRequest, HttpCallback) + Send + Sync>;

pub struct Services {
    pub store: Arc<dyn RoomStore>,
    pub executor: Arc<dyn Executor>,
    /// Without one nothing is timed, so an overloaded room sheds no load and runs can be repeated.
    pub stopwatch: Option<Stopwatch>,
    pub metrics: Arc<Metrics>,
    pub bans: Bans,
    pub on_save_trouble: SaveTroubleHandler,
    pub date: DateSource,
    /// Without it, every request fails. A stranger's game must never have one.
    pub http: Option<HttpSender>,
    pub exchange: Exchange,
}

impl Services {
    /// For rooms that run in the caller's loop.
    pub fn inline(store: Arc<dyn RoomStore>) -> Self {
        Self {
            store,
            executor: Arc::new(InlineExecutor),
            stopwatch: None,
            metrics: Arc::default(),
            bans: Bans::default(),
            on_save_trouble: Box::new(|_| {}),
            date: Arc::new(|| 0),
            http: None,
            exchange: Exchange::default(),
        }
    }

    /// Counts a message that is set aside. Only the first few are logged, and then ever fewer.
    pub(crate) fn report_set_aside(&self, why: &str) {
        self.metrics.set_aside.increment();
        let count = self.metrics.set_aside.get();
        if count <= 16 || count.is_power_of_two() {
            tracing::error!(
                "a message is set aside until the game is next started or reloaded ({count} so far): {why}"
            );
        }
    }

    pub(crate) fn with_store<T: Send + 'static>(
        &self,
        job: impl FnOnce(&dyn RoomStore) -> T + Send + 'static,
    ) -> Task<T> {
        let store = self.store.clone();
        Task::spawn(&*self.executor, move || job(&*store))
    }

    /// Gives up a room's lease. If that fails, the next player to ask this server for the room gets it all the same.
    pub(crate) fn release_room(&self, name: String, fence: i64) -> Task<()> {
        self.with_store(move |store| _ = store.close_room(&name, fence))
    }

    pub(crate) fn is_in_fleet(&self) -> bool {
        self.store.fleet_timeout().is_some()
    }

    pub(crate) fn read_stopwatch(&self) -> Duration {
        self.stopwatch.map_or(Duration::ZERO, |read| read())
    }
}
