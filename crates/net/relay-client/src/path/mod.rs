//! One WebRTC connection, on a task of its own. The library `rtc` does ICE, DTLS and SCTP.

mod congestion;
mod socket;

use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use bytes::BytesMut;
use gaggle_peer::{PathConfig, PathId, PathSignal};
use rtc::data_channel::{RTCDataChannelId, RTCDataChannelInit};
use rtc::ice::mdns::MulticastDnsMode;
use rtc::peer_connection::configuration::setting_engine::SettingEngineBuilder;
use rtc::peer_connection::event::{RTCDataChannelEvent, RTCPeerConnectionEvent};
use rtc::peer_connection::message::RTCMessage;
use rtc::peer_connection::sdp::RTCSessionDescription;
use rtc::peer_connection::transport::{RTCIceCandidate, RTCIceCandidateInit};
use rtc::peer_connection::{RTCPeerConnection, RTCPeerConnectionBuilder};
use rtc::sansio::Protocol;
use rtc::shared::TaggedBytesMut;
use tokio::sync::mpsc;
use tokio::time::sleep_until;

use self::congestion::SendWindow;
use self::socket::{PathSocket, SocketEvent};
use crate::network::{Report, Reporter};

/// The first byte of a link's datagram. No STUN, DTLS, TURN or RTP packet starts with it (RFC 7983).
const DATAGRAM: u8 = 0xf0;
const MAX_DATAGRAM_BYTES: usize = 2048;
const MAX_SLEEP: Duration = Duration::from_millis(200);

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

pub(crate) enum PathCommand {
    Signal(PathSignal),
    Send(Vec<u8>),
}

struct Path {
    id: PathId,
    connection: RTCPeerConnection,
    socket: PathSocket,
    reporter: Reporter,
    makes_offer: bool,
    uses_datagrams: bool,
    /// Local candidates wait here until the other end has been sent a description.
    early_candidates: Option<Vec<String>>,
    /// The local and the remote address that ICE has chosen.
    pair: Option<[SocketAddr; 2]>,
    channel: Option<RTCDataChannelId>,
    window: SendWindow,
}

/// Runs until `commands` is closed.
pub(crate) async fn run(
    id: PathId,
    own_ip: IpAddr,
    config: PathConfig,
    mut commands: mpsc::Receiver<PathCommand>,
    reporter: Reporter,
) -> Outcome {
    let mut path = Path {
        id,
        connection: new_connection()?,
        socket: PathSocket::open(own_ip, &config).await?,
        reporter,
        makes_offer: config.makes_offer,
        uses_datagrams: config.uses_datagrams,
        early_candidates: Some(Vec::new()),
        pair: None,
        channel: None,
        window: SendWindow::new(Instant::now()),
    };
    if config.makes_offer {
        path.offer()?;
    }
    let mut buffer = [0; MAX_DATAGRAM_BYTES];
    let mut timer = Box::pin(sleep_until(Instant::now().into()));
    loop {
        tokio::select! {
            command = commands.recv() => match command {
                Some(PathCommand::Send(packet)) if path.uses_datagrams => {
                    path.send_datagram(packet);
                    continue;
                }
                Some(PathCommand::Send(packet)) => path.send_on_channel(&packet),
                Some(PathCommand::Signal(signal)) => path.apply(signal)?,
                None => return Ok(()),
            },
            Some(received) = path.socket.receive(&mut buffer) => {
                if !path.receive(received) {
                    continue;
                }
            }
            () = &mut timer => path.handle_timeout()?,
        }
        path.flush()?;
        let deadlines = [path.connection.poll_timeout(), path.socket.deadline()];
        timer
            .as_mut()
            .reset(deadlines.into_iter().flatten().fold(Instant::now() + MAX_SLEEP, Instant::min).into());
    }
}

fn new_connection() -> Outcome<RTCPeerConnection> {
    let ms = Duration::from_millis;
    let settings = SettingEngineBuilder::new()
        // A browser's hidden local address is learnt from its own checks, so nothing is sent to the whole network.
        .with_multicast_dns_mode(MulticastDnsMode::Disabled)
        .with_include_loopback_candidate(true)
        // Play goes through the relay meanwhile, so a direct pair gets time to work before TURN is chosen.
        .with_srflx_acceptance_min_wait(Some(ms(0)))
        .with_prflx_acceptance_min_wait(Some(ms(0)))
        .with_relay_acceptance_min_wait(Some(ms(1500)))
        .with_ice_connection_attempts(Some(ms(150)), Some(30))
        // By default, one lost packet can stall the data channel for a second.
        .with_sctp_rack_tlp(true)
        .with_sctp_rto(ms(300), ms(250), ms(500))
        .with_dtls_flight_interval(ms(400));
    Ok(RTCPeerConnectionBuilder::new().with_setting_engine(settings.build()).build(Instant::now())?)
}

impl Path {
    fn offer(&mut self) -> Outcome {
        // A channel that is negotiated beforehand may end up reliable on one side, so it is opened in band.
        let init = RTCDataChannelInit { ordered: false, max_retransmits: Some(0), ..Default::default() };
        self.connection.create_data_channel("game", Some(init))?;
        let offer = self.connection.create_offer(None)?;
        self.describe(offer)
    }

    fn describe(&mut self, description: RTCSessionDescription) -> Outcome {
        let sdp = description.sdp.clone();
        self.connection.set_local_description(Instant::now(), description)?;
        self.reporter.send(Report::Signal(self.id, PathSignal::Description(sdp)));
        for candidate in self.early_candidates.take().unwrap_or_default() {
            self.add_local_candidate(candidate)?;
        }
        Ok(())
    }

    fn add_local_candidate(&mut self, candidate: String) -> Outcome {
        if let Some(early) = &mut self.early_candidates {
            early.push(candidate);
        } else {
            self.connection.add_local_candidate(RTCIceCandidateInit {
                candidate: candidate.clone(),
                ..Default::default()
            })?;
            self.reporter.send(Report::Signal(self.id, PathSignal::Candidate(candidate)));
        }
        Ok(())
    }

    fn apply(&mut self, signal: PathSignal) -> Outcome {
        match signal {
            PathSignal::Description(sdp) if self.makes_offer => {
                self.connection
                    .set_remote_description(Instant::now(), RTCSessionDescription::answer(sdp)?)?;
            }
            PathSignal::Description(sdp) => {
                self.connection.set_remote_description(Instant::now(), RTCSessionDescription::offer(sdp)?)?;
                let answer = self.connection.create_answer(None)?;
                self.describe(answer)?;
            }
            // One that cannot be used, such as a TCP one, is no reason to give up the others.
            PathSignal::Candidate(candidate) => {
                self.connection
                    .add_remote_candidate(RTCIceCandidateInit { candidate, ..Default::default() })
                    .ok();
            }
        }
        Ok(())
    }

    fn send_datagram(&mut self, mut packet: Vec<u8>) {
        if let Some([local, remote]) = self.pair {
            packet.insert(0, DATAGRAM);
            self.socket.send(local, remote, &packet);
        }
    }

    fn send_on_channel(&mut self, packet: &[u8]) {
        let now = Instant::now();
        if let Some(mut channel) = self.channel.and_then(|id| self.connection.data_channel(id))
            && self.window.admits(now, channel.outstanding_bytes(), packet.len())
        {
            channel.send(now, BytesMut::from(packet)).ok();
        }
    }

    /// Returns whether the libraries may have something to do.
    fn receive(&mut self, event: SocketEvent) -> bool {
        let SocketEvent::Datagram(datagram) = event else { return true };
        if self.uses_datagrams && datagram.message.first() == Some(&DATAGRAM) {
            self.reporter.send(Report::PathPacket(self.id, datagram.message.freeze().slice(1..)));
            return false;
        }
        let is_stun = rtc::stun::message::is_stun_message(&datagram.message);
        self.connection.handle_read(datagram).ok();
        if is_stun && self.uses_datagrams {
            self.pair = self.selected_pair();
        }
        true
    }

    fn selected_pair(&self) -> Option<[SocketAddr; 2]> {
        let address = |candidate: &RTCIceCandidate| {
            Some(SocketAddr::new(candidate.address.parse().ok()?, candidate.port))
        };
        let pair = self.connection.sctp()?.transport().ice_transport().get_selected_candidate_pair()?;
        Some([address(pair.local())?, address(pair.remote())?])
    }

    fn handle_timeout(&mut self) -> Outcome {
        let now = Instant::now();
        self.socket.handle_timeout(now);
        if self.connection.poll_timeout().is_some_and(|deadline| deadline <= now) {
            self.connection.handle_timeout(now)?;
        }
        Ok(())
    }

    /// Does all that the libraries have queued.
    fn flush(&mut self) -> Outcome {
        while let Some(candidate) = self.socket.take_candidate() {
            self.add_local_candidate(candidate)?;
        }
        while let Some(event) = self.connection.poll_event() {
            if let RTCPeerConnectionEvent::OnDataChannel(RTCDataChannelEvent::OnOpen(id)) = event {
                self.channel.get_or_insert(id);
            }
        }
        while let Some(read) = self.connection.poll_read() {
            if let RTCMessage::DataChannelMessage(_, message) = read.message {
                self.reporter.send(Report::PathPacket(self.id, message.data.freeze()));
            }
        }
        while let Some(TaggedBytesMut { transport, message, .. }) = self.connection.poll_write() {
            self.socket.send(transport.local_addr, transport.peer_addr, &message);
        }
        Ok(())
    }
}
