//! A WebSocket between a relay and one of its peers. It drops the packets that have waited too long, and nothing else.

use std::ops::ControlFlow;
use std::pin::pin;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper::{Request, StatusCode};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::connection::Side;
use crate::http_server::{Response, error_response};
use crate::network::LINGER;
use crate::websocket::{self, Socket};

/// A packet that is this old is of no use to a game, and would only hold up newer ones.
const MAX_WAIT: Duration = Duration::from_millis(150);

struct Queued {
    bytes: Bytes,
    /// It is `None` for a message that must arrive.
    deadline: Option<Instant>,
}

/// The socket closes, after what is queued, once all clones of this are dropped.
#[derive(Clone)]
pub struct MessageSender(mpsc::Sender<Queued>);

pub struct MessageQueue(mpsc::Receiver<Queued>);

pub fn message_queue(capacity: usize) -> (MessageSender, MessageQueue) {
    let (sender, receiver) = mpsc::channel(capacity);
    (MessageSender(sender), MessageQueue(receiver))
}

impl MessageSender {
    /// Packets may take only half of the queue, so that there is room for the messages that must arrive.
    pub fn send(&self, bytes: impl Into<Bytes>, may_be_lost: bool) {
        if !may_be_lost || self.0.capacity() > self.0.max_capacity() / 2 {
            let deadline = may_be_lost.then(|| Instant::now() + MAX_WAIT);
            self.0.try_send(Queued { bytes: bytes.into(), deadline }).ok();
        }
    }
}

impl MessageQueue {
    /// The next message, for a queue that no socket sends.
    pub fn try_take(&mut self) -> Result<Bytes, mpsc::error::TryRecvError> {
        self.0.try_recv().map(|queued| queued.bytes)
    }
}

pub struct MessageSocket(Socket);

impl MessageSocket {
    /// Returns the response to a request for a WebSocket, and what to pass to [`MessageSocket::accept`] if it is one.
    pub fn answer(request: Request<Incoming>) -> (Response, Option<OnUpgrade>) {
        match create_response_with_body(&request, Full::default) {
            Ok(response) => (response, Some(hyper::upgrade::on(request))),
            Err(_) => (error_response(StatusCode::UPGRADE_REQUIRED, websocket::NEEDS_UPGRADE), None),
        }
    }

    pub async fn accept(upgrade: OnUpgrade, max_message_bytes: usize) -> Option<Self> {
        Some(Self(websocket::wrap(upgrade.await.ok()?, Side::Server, max_message_bytes).await))
    }

    pub async fn of_client(stream: Upgraded, max_message_bytes: usize) -> Self {
        Self(websocket::wrap(stream, Side::Client, max_message_bytes).await)
    }

    /// Runs until the socket breaks, the queue's senders are gone, or `on_message` breaks. That is given an empty message for
    /// anything that is not binary, or is too large. `on_end` is called before the last queued messages are sent.
    pub async fn run(
        self,
        MessageQueue(mut queue): MessageQueue,
        on_message: impl FnMut(Bytes) -> ControlFlow<()>,
        on_end: impl FnOnce(),
    ) {
        let (mut sink, mut stream) = self.0.split();
        {
            let mut writing = pin!(write(&mut sink, &mut queue));
            let is_written = tokio::select! {
                () = read(&mut stream, on_message) => false,
                _ = &mut writing => true,
            };
            on_end();
            if !is_written {
                timeout(LINGER, writing).await.ok();
            }
        }
        timeout(LINGER, websocket::close(sink, stream, String::new())).await.ok();
    }
}

async fn read(stream: &mut SplitStream<Socket>, mut on_message: impl FnMut(Bytes) -> ControlFlow<()>) {
    loop {
        let message = match stream.next().await {
            Some(Ok(Message::Binary(bytes))) => bytes,
            Some(Ok(Message::Close(_))) | None => return,
            Some(Ok(_)) => Bytes::new(),
            Some(Err(Error::Capacity(_))) => {
                _ = on_message(Bytes::new());
                return;
            }
            Some(Err(_)) => return,
        };
        if on_message(message).is_break() {
            return;
        }
        // Buffered messages are read without a system call, so a flood would otherwise keep the thread to itself.
        tokio::task::coop::consume_budget().await;
    }
}

async fn write(
    sink: &mut SplitSink<Socket, Message>,
    queue: &mut mpsc::Receiver<Queued>,
) -> Result<(), Error> {
    while let Some(Queued { bytes, deadline }) = queue.recv().await {
        if deadline.is_none_or(|deadline| Instant::now() < deadline) {
            sink.feed(Message::Binary(bytes)).await?;
        }
        if queue.is_empty() {
            sink.flush().await?;
        }
    }
    Ok(())
}
