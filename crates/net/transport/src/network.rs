//! The thread on which sockets are served.

use std::io;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::time::timeout;

const THREAD_NAME: &str = "network";
/// How long a closing connection may take to send its last packets and its reason.
pub(crate) const LINGER: Duration = Duration::from_secs(1);

/// A panic on such a thread ends one connection's task, and touches no game's state.
pub fn is_network_thread() -> bool {
    std::thread::current().name() == Some(THREAD_NAME)
}

/// Dropping it gives open connections a moment to close.
pub struct NetworkThread {
    runtime: Option<Runtime>,
    pub open: OpenConnections,
}

/// Each connection holds a subscription until it has closed.
pub type OpenConnections = watch::Sender<()>;

impl NetworkThread {
    pub fn start() -> io::Result<Self> {
        // Unlike the single-threaded scheduler, this one makes no system call to wake a thread that is awake.
        let runtime =
            Builder::new_multi_thread().worker_threads(1).thread_name(THREAD_NAME).enable_all().build();
        Ok(Self { runtime: Some(runtime?), open: watch::Sender::new(()) })
    }

    pub fn runtime(&self) -> &Runtime {
        self.runtime.as_ref().expect("only `drop` takes it")
    }
}

impl Drop for NetworkThread {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.block_on(async { timeout(LINGER, self.open.closed()).await.ok() });
            runtime.shutdown_background();
        }
    }
}

/// Packets must leave at once, and must not wait in the kernel, where they can no longer be dropped.
pub(crate) fn tune_tcp(stream: &TcpStream) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_notsent_lowat(4 << 10)?;
    stream.set_nodelay(true)
}
