//! The Noise handshake that starts a link. The guest knows the host's key beforehand, and proves its own.

use serde::{Deserialize, Serialize};
use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::PublicKey;
use crate::signal::{FileHash, MAX_MESSAGE_BYTES, Payload};
use crate::wire::{decode, encode};

const PATTERN: &str = "Noise_IK_25519_ChaChaPoly_BLAKE2s";
const PROLOGUE: &[u8] = b"gaggle link";

/// What a guest and its host send each other through the relay, or as datagrams.
#[derive(Serialize, Deserialize)]
pub(crate) enum Envelope<'a> {
    Data {
        nonce: u64,
        #[serde(borrow)]
        sealed: Payload<'a>,
    },
    Initiation(Payload<'a>),
    Response(Payload<'a>),
    /// The host has no link to this guest. The relay could forge it, so it never ends a link whose path works.
    Reset,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Request {
    /// Otherwise the guest wants only the reply, and no link.
    pub wants_link: bool,
    pub is_native: bool,
    pub can_host: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    pub info: GameInfo,
    pub is_native: bool,
    pub hides_addresses: bool,
}

/// What a guest needs to download the game. Every file is checked against the manifest, so the relay cannot change any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameInfo {
    /// The host's version of the engine, as JSON.
    pub engine: Vec<u8>,
    pub manifest: FileHash,
}

/// A guest's handshake, while it waits for the response.
pub(crate) struct Initiator {
    state: HandshakeState,
    /// The envelope to send, until it is answered.
    pub initiation: Vec<u8>,
}

fn builder(private_key: &[u8; 32]) -> Option<Builder<'_>> {
    Builder::new(PATTERN.parse().ok()?).prologue(PROLOGUE).ok()?.local_private_key(private_key).ok()
}

impl Initiator {
    pub fn new(private_key: &[u8; 32], host: &PublicKey, request: Request) -> Option<Self> {
        let mut state = builder(private_key)?.remote_public_key(host).ok()?.build_initiator().ok()?;
        let mut message = [0; MAX_MESSAGE_BYTES];
        let len = state.write_message(&encode(&request), &mut message).ok()?;
        Some(Self { state, initiation: encode(&Envelope::Initiation(Payload(&message[..len]))) })
    }

    /// `None` unless the response is from the holder of the host's key. The handshake can then still go on.
    pub fn read_response(&mut self, response: &[u8]) -> Option<Reply> {
        let mut payload = [0; MAX_MESSAGE_BYTES];
        let len = self.state.read_message(response, &mut payload).ok()?;
        decode(&payload[..len])
    }

    pub fn finish(self) -> Option<StatelessTransportState> {
        self.state.into_stateless_transport_mode().ok()
    }
}

/// The host's side of a finished handshake.
pub(crate) struct Accepted {
    pub request: Request,
    pub guest_key: PublicKey,
    /// The envelope to send back.
    pub response: Vec<u8>,
    pub cipher: StatelessTransportState,
}

/// `None` if the initiation is damaged, or is for another host's key.
pub(crate) fn respond(private_key: &[u8; 32], initiation: &[u8], reply: &Reply) -> Option<Accepted> {
    let mut state = builder(private_key)?.build_responder().ok()?;
    let mut buffer = [0; MAX_MESSAGE_BYTES];
    let len = state.read_message(initiation, &mut buffer).ok()?;
    let request = decode(&buffer[..len])?;
    let guest_key = state.get_remote_static()?.try_into().ok()?;
    let len = state.write_message(&encode(reply), &mut buffer).ok()?;
    let response = encode(&Envelope::Response(Payload(&buffer[..len])));
    Some(Accepted { request, guest_key, response, cipher: state.into_stateless_transport_mode().ok()? })
}
