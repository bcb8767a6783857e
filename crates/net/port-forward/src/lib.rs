//! Asks the home router to forward a port to this machine, by NAT-PMP, PCP or UPnP.

mod error;
mod forwarding;
mod gateway;
mod pcp;
mod router;
#[cfg(test)]
mod tests;
mod upnp;

use std::net::{SocketAddr, SocketAddrV4};
use std::num::NonZeroU16;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;

pub use error::ForwardError;
use forwarding::Forwarding;
use gateway::Gateway;

/// A port that the router forwards to this machine, for both UDP and TCP.
///
/// A thread renews the lease. Dropping this removes the mappings, and waits at most two seconds for the router.
#[derive(Debug)]
pub struct ForwardedPort {
    /// Where the port can be reached from the internet. Its number differs from the local one if that was taken.
    pub public_address: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl ForwardedPort {
    /// Forwards a port to `local`, where 0.0.0.0 stands for this machine's address on the default route.
    ///
    /// It blocks for under four seconds if no router answers, and for at most eight if one answers slowly.
    pub fn open(local: SocketAddrV4) -> Result<Self, ForwardError> {
        let port = NonZeroU16::new(local.port()).ok_or(ForwardError::PortZero)?;
        Self::open_at(Gateway::find(*local.ip())?, port)
    }

    fn open_at(gateway: Gateway, port: NonZeroU16) -> Result<Self, ForwardError> {
        let (report, outcome) = mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("port-forward".into()).spawn(move || {
            // The runtime lives on this thread alone, so that the caller may be inside another one.
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime.block_on(run(gateway, port, report, stopped)),
                Err(error) => _ = report.send(Err(error.into())),
            }
        })?;
        let address = outcome.recv().unwrap_or(Err(ForwardError::NoAnswer))?;
        Ok(Self { public_address: address.into(), stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for ForwardedPort {
    fn drop(&mut self) {
        drop(self.stop.take());
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

async fn run(
    gateway: Gateway,
    port: NonZeroU16,
    report: mpsc::Sender<Result<SocketAddrV4, ForwardError>>,
    stopped: oneshot::Receiver<()>,
) {
    match Forwarding::open(gateway, port).await {
        Ok((mut forwarding, lease)) => {
            _ = report.send(Ok(lease.address));
            tokio::select! {
                _ = stopped => {}
                () = forwarding.keep_renewing(lease) => {}
            }
            forwarding.remove().await;
        }
        Err(error) => _ = report.send(Err(error)),
    }
}
