//! Carries packets as a WebSocket's binary messages.

use std::pin::pin;

use bytes::Bytes;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::connection::{self, CloseReason, Connection, Inbound, Outbound, Side};
use crate::limits;
use crate::network::{LINGER, OpenConnections};

/// What a client offers as `Sec-WebSocket-Protocol`, and the server picks.
pub(crate) const PROTOCOL: &str = "gaggle";
/// The secret is offered as a second protocol with this prefix, because a browser can set no other header,
/// and proxies log URLs.
pub(crate) const SECRET_PREFIX: &str = "secret.";
pub(crate) const NEEDS_UPGRADE: &str = "this is a WebSocket; a proxy must pass the Upgrade header on";
const BUFFER_BYTES: usize = 4 << 10;

pub(crate) type Socket = WebSocketStream<TokioIo<Upgraded>>;

/// Returns the connection, and a future that serves it until it has closed.
pub(crate) fn open(
    stream: Upgraded,
    side: Side,
    open: &OpenConnections,
) -> (Connection, impl Future<Output = ()> + use<>) {
    let (outbox, mut queued) = mpsc::channel(limits::OUTBOX);
    let (connection, mut inbound, closing) = connection::open(Outbound::WebSocket(outbox), side, open);
    let task = async move {
        let (mut sink, mut stream) = wrap(stream, side, limits::PACKET_BYTES).await.split();
        let reason = {
            let mut writing = pin!(write(&mut sink, &mut queued));
            let mut closing = pin!(async { closing.await.unwrap_or_default() });
            tokio::select! {
                ending = read(&mut stream, &mut inbound) => inbound.end(ending),
                written = &mut writing => match written {
                    Ok(()) => closing.await,
                    Err(_) => inbound.end(CloseReason::Lost),
                },
                reason = &mut closing => {
                    timeout(LINGER, writing).await.ok();
                    reason
                }
            }
        };
        timeout(LINGER, close(sink, stream, reason)).await.ok();
    };
    (connection, task)
}

pub(crate) async fn wrap(stream: Upgraded, side: Side, max_message_bytes: usize) -> Socket {
    let role = if side == Side::Server { Role::Server } else { Role::Client };
    let config = WebSocketConfig::default()
        .read_buffer_size(BUFFER_BYTES)
        .write_buffer_size(BUFFER_BYTES)
        .max_write_buffer_size(16 * BUFFER_BYTES)
        .max_frame_size(Some(max_message_bytes))
        .max_message_size(Some(max_message_bytes));
    WebSocketStream::from_raw_socket(TokioIo::new(stream), role, Some(config)).await
}

async fn read(stream: &mut SplitStream<Socket>, inbound: &mut Inbound) -> CloseReason {
    loop {
        let handled = match stream.next().await {
            Some(Ok(Message::Binary(bytes))) => inbound.queue(&bytes),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => inbound.count().map(drop),
            Some(Ok(Message::Text(_))) => Err(CloseReason::NOT_A_PACKET),
            Some(Ok(Message::Close(Some(frame)))) => Err(CloseReason::from_peer(frame.reason.as_bytes())),
            Some(Err(Error::Capacity(_))) => Err(CloseReason::TOO_LARGE),
            _ => Err(CloseReason::Lost),
        };
        if let Err(ending) = handled {
            return ending;
        }
    }
}

/// Returns `Ok` once the game has dropped the connection and everything is written.
async fn write(
    sink: &mut SplitSink<Socket, Message>,
    queued: &mut mpsc::Receiver<Bytes>,
) -> Result<(), Error> {
    while let Some(packet) = queued.recv().await {
        sink.feed(Message::Binary(packet)).await?;
        if queued.is_empty() {
            sink.flush().await?;
        }
    }
    Ok(())
}

/// Reads to the end, because closing a socket with unread bytes resets it, and the reason could be lost.
pub(crate) async fn close(
    mut sink: SplitSink<Socket, Message>,
    mut stream: SplitStream<Socket>,
    reason: String,
) {
    let frame = CloseFrame { code: CloseCode::Normal, reason: reason.into() };
    sink.send(Message::Close(Some(frame))).await.ok();
    while let Some(Ok(_)) = stream.next().await {}
}
