//! The native [`Network`]: a task for the WebSocket and one for each path, which report to the peer's own task.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use bytes::Bytes;
use gaggle_peer::{Network, NetworkEvent, PathConfig, PathId, PathSignal, signal};
use gaggle_transport::{
    HttpClient, MessageQueue, MessageSender, MessageSocket, OpenConnections, message_queue,
};
use tokio::sync::mpsc;

use crate::client::cause_of;
use crate::path::{self, PathCommand};

/// How many messages can wait for the relay. A host's socket carries those of all its guests.
const RELAY_QUEUE: usize = 16_384;
const PATH_QUEUE: usize = 512;
/// How many packets can wait for the peer. Later ones are lost.
const MAX_WAITING_PACKETS: usize = 16_384;

pub(crate) enum Report {
    /// Each has the number of its WebSocket.
    RelayOpened(u64),
    RelayMessage(u64, Bytes),
    RelayClosed(u64, String),
    Signal(PathId, PathSignal),
    PathPacket(PathId, Bytes),
}

#[derive(Clone)]
pub(crate) struct Reporter(mpsc::Sender<Report>);

impl Reporter {
    pub fn send(&self, report: Report) {
        self.0.try_send(report).ok();
    }
}

pub struct NativeNetwork {
    pub(crate) http: Arc<HttpClient>,
    reporter: Reporter,
    open: OpenConnections,
    /// The number of the WebSocket whose reports count.
    socket_number: u64,
    socket: Option<MessageSender>,
    paths: HashMap<PathId, mpsc::Sender<PathCommand>>,
}

impl NativeNetwork {
    pub(crate) fn new(http: Arc<HttpClient>, open: OpenConnections) -> (Self, mpsc::Receiver<Report>) {
        let (sender, reports) = mpsc::channel(MAX_WAITING_PACKETS);
        (
            Self {
                http,
                reporter: Reporter(sender),
                open,
                socket_number: 0,
                socket: None,
                paths: HashMap::new(),
            },
            reports,
        )
    }

    /// `None` if it is about a WebSocket that has been dropped.
    pub(crate) fn event_of<'a>(&self, report: &'a Report) -> Option<NetworkEvent<'a>> {
        let (number, event) = match report {
            Report::RelayOpened(number) => (number, NetworkEvent::RelayOpened),
            Report::RelayMessage(number, bytes) => (number, NetworkEvent::RelayMessage(bytes)),
            Report::RelayClosed(number, cause) => (number, NetworkEvent::RelayClosed(cause)),
            Report::Signal(path, signal) => return Some(NetworkEvent::Signal(*path, signal.clone())),
            Report::PathPacket(path, bytes) => return Some(NetworkEvent::PathPacket(*path, bytes)),
        };
        (*number == self.socket_number).then_some(event)
    }

    fn command(&self, path: PathId, command: PathCommand) {
        if let Some(commands) = self.paths.get(&path) {
            commands.try_send(command).ok();
        }
    }
}

impl Network for NativeNetwork {
    fn connect_relay(&mut self) {
        self.close_relay();
        let (sender, queue) = message_queue(RELAY_QUEUE);
        self.socket = Some(sender);
        tokio::spawn(run_socket(
            self.http.clone(),
            queue,
            self.socket_number,
            self.reporter.clone(),
            self.open.clone(),
        ));
    }

    fn close_relay(&mut self) {
        self.socket_number += 1;
        self.socket = None;
    }

    fn send_to_relay(&mut self, message: &[u8], may_be_lost: bool) {
        if let Some(socket) = &self.socket {
            socket.send(Bytes::copy_from_slice(message), may_be_lost);
        }
    }

    fn open_path(&mut self, id: PathId, config: PathConfig) {
        // The address that reaches the relay is the one most likely to reach other players.
        let Some(own) = self.http.own_address() else { return };
        let (commands, receiver) = mpsc::channel(PATH_QUEUE);
        self.paths.insert(id, commands);
        let reporter = self.reporter.clone();
        let open = self.open.subscribe();
        tokio::spawn(async move {
            if let Err(cause) = path::run(id, own.ip(), config, receiver, reporter).await {
                tracing::debug!("a path has failed, so play goes through the relay: {cause}");
            }
            drop(open);
        });
    }

    fn signal_path(&mut self, path: PathId, signal: PathSignal) {
        self.command(path, PathCommand::Signal(signal));
    }

    fn send_on_path(&mut self, path: PathId, packet: &[u8]) {
        self.command(path, PathCommand::Send(packet.to_vec()));
    }

    fn close_path(&mut self, path: PathId) {
        self.paths.remove(&path);
    }
}

async fn run_socket(
    http: Arc<HttpClient>,
    queue: MessageQueue,
    number: u64,
    reporter: Reporter,
    open: OpenConnections,
) {
    let stream = match http.upgrade(signal::PATH, None).await {
        Ok(stream) => stream,
        Err(error) => return reporter.send(Report::RelayClosed(number, cause_of(&error))),
    };
    let _open = open.subscribe();
    let socket = MessageSocket::of_client(stream, signal::MAX_MESSAGE_BYTES).await;
    reporter.send(Report::RelayOpened(number));
    let on_message = |bytes| {
        reporter.send(Report::RelayMessage(number, bytes));
        ControlFlow::Continue(())
    };
    socket
        .run(queue, on_message, || {
            reporter.send(Report::RelayClosed(number, "the connection was lost".into()))
        })
        .await;
}
