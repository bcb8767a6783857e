//! A peer that misbehaves is dropped with a reason, gains nothing, and panics no one.

use std::time::Duration;

use gaggle_protocol::{
    ActionValue, ClientMessage, Identity, InputPacket, PacketChannel, ServerMessage, VERSION, write_event,
};
use gaggle_server::{SeatId, Server};
use gaggle_world::builtin::POSITION;
use gaggle_world::{Draws, EntityId, Event, RandomKey};
use glam::Vec2;

use super::replication::CHAOS;
use super::{collect_errors, game};
use crate::Harness;

const TICK: Duration = Duration::from_micros(16_667);

/// A client that sends whatever a test likes.
struct RawClient {
    server: Server,
    seat: SeatId,
    channel: PacketChannel,
    now: Duration,
    reads: bool,
    closed: Option<Option<String>>,
}

impl RawClient {
    fn connect() -> Self {
        let rules = "rule('walk', { 'Input' }, function(e) e.Transform.position += e.Input.move end)
                     on.Say(function() world.Round.count += 1 end)";
        let (mut server, now) = (game(&[("server/it.luau", rules)]).server().unwrap(), Duration::ZERO);
        let (seat, channel) = (server.connect(now, None), PacketChannel::new(now, ServerMessage::MAX_BYTES));
        Self { server, seat, channel, now, reads: true, closed: None }
    }

    fn join() -> Self {
        let mut client = Self::connect();
        client.channel.send_message(&ClientMessage::Hello("Mal".into()).to_bytes());
        client.run(2);
        client
    }

    fn say(&mut self, volume: f64) {
        let (schema, mut bytes) = (self.server.world.schema(), Vec::new());
        write_event(
            &mut bytes,
            schema,
            &Event::new(schema.find_event("Say").unwrap(), ["".into(), volume.into()]),
        );
        self.channel.send_message(&ClientMessage::Command { tick: 0, bytes: &bytes }.to_bytes());
    }

    fn steer(&mut self, tick: u64, axes: Vec2) {
        let (mut input, mut bytes) = (InputPacket::default(), Vec::new());
        input.push(
            tick,
            &vec![
                ActionValue::Vector(axes),
                ActionValue::Vector(axes),
                ActionValue::Button { down: false, presses: 0 },
            ],
        );
        input.write(&mut bytes);
        self.channel.send(&bytes);
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.now += TICK;
            self.channel.advance(self.now);
            self.channel.send(&[]);
            self.channel.flush(usize::MAX);
            self.channel.drain_packets(|packet| self.server.receive(self.seat, self.now, packet.to_vec()));
            self.server.tick(self.now);
            self.server.drain_packets(|_, packet| {
                if self.reads {
                    self.channel.receive(self.now, packet).unwrap();
                }
            });
            self.server.drain_closed(|_, reason| self.closed = Some(reason.map(str::to_owned)));
        }
    }

    #[track_caller]
    fn assert_dropped_for(mut self, reason: &str) {
        self.run(70);
        assert!(
            self.closed.clone().flatten().is_some_and(|given| given.contains(reason)),
            "{:?}",
            self.closed
        );
        assert!(self.server.is_empty() && self.server.world.population() == 0);
    }

    fn commands_run(&self) -> f64 {
        self.server
            .world
            .get(EntityId::RESOURCES, self.server.world.schema().find_field("Round.count").unwrap())
            .unwrap()
    }
}

#[test]
fn floods_garbage_and_time_travel_end_the_connection() {
    let mut client = RawClient::join();
    (0..4000).for_each(|_| client.steer(1, Vec2::X));
    client.assert_dropped_for("packets too fast");

    let mut client = RawClient::join();
    (0..6000).for_each(|_| client.say(1.0));
    client.run(1);
    assert_eq!(client.commands_run(), 0.0);
    client.assert_dropped_for("commands too fast");

    let mut client = RawClient::join();
    client.channel.send_message(&vec![2; ClientMessage::MAX_BYTES + 1]);
    client.assert_dropped_for("too long");

    let mut client = RawClient::join();
    client.server.receive(client.seat, client.now, vec![0; 1151]);
    client.assert_dropped_for("over 1150 bytes");

    let mut client = RawClient::join();
    client.channel.send(&[0xff; 20]);
    client.assert_dropped_for("could not understand");

    let mut client = RawClient::join();
    client.steer(100_000, Vec2::X);
    client.assert_dropped_for("faster than time");
}

#[test]
fn a_mismatch_says_which_side_to_update() {
    let other_game = ClientMessage::Hello(Identity { game: [1; 32], .."Mal".into() });
    let [older, newer] =
        [VERSION - 1, VERSION + 1].map(|version| ClientMessage::OtherVersionHello { version });
    for (hello, reason) in [
        (older, "your Gaggle needs"),
        (newer, "the server's Gaggle needs"),
        (other_game, "another version of the game"),
    ] {
        let mut client = RawClient::connect();
        client.channel.send_message(&hello.to_bytes());
        client.assert_dropped_for(reason);
    }
}

#[test]
fn one_who_never_says_hello_or_never_reads_loses_the_seat() {
    let mut deaf = RawClient::join();
    deaf.reads = false;
    for mut client in [RawClient::connect(), deaf] {
        client.run(590);
        assert_eq!(client.closed, None);
        client.run(20);
        assert!(client.closed == Some(None) && client.server.is_empty());
    }
}

#[test]
fn cheating_input_and_commands_gain_nothing() {
    let mut client = RawClient::join();
    for tick in 0..60 {
        (0..10).for_each(|extra| client.steer(3 + 10 * tick + extra, Vec2::new(50.0, 0.0)));
        client.say(if tick == 0 { 1.0 } else { 6.0 });
        client.run(1);
    }
    assert_eq!(
        (client.server.world.get(EntityId(1), POSITION), client.commands_run()),
        (Some(Vec2::new(60.0, 0.0)), 1.0)
    );
}

#[test]
fn a_shutdown_tells_the_players() {
    let game =
        game(&[("server/it.luau", "on.PlayerLeft(function(event) world.Round.answer = event.reason end)")]);
    let mut harness = Harness::new(game.server().unwrap(), 0);
    harness.join(game.client("Ann").unwrap()).unwrap();
    harness.server.shut_down("the server is closing");
    harness.run(8);
    assert!(harness.server.is_empty() && harness.server.world.population() == 0);
    let answer = harness.server.world.schema().find_field("Round.answer").unwrap();
    assert_eq!(harness.server.world.value(gaggle_world::Slot::RESOURCES, answer), Some("stopped".into()));
    assert_eq!(
        harness.guests[0].client.view().banner.as_deref(),
        Some("Disconnected: the server is closing")
    );
}

/// Damages real traffic, which reaches far deeper into a decoder than noise does. `GAGGLE_FUZZ_RUNS` makes it
/// run longer.
#[test]
fn no_damaged_packet_panics_either_side() {
    let talk = "each_tick('talk', function() send.Say({ text = 'héllo' }) end) on.Vanished(print)";
    let shared = "rule('shoot', { 'Stats', 'Input' }, function(e) e.Stats.long = time.tick % 9; if time.tick % 9 == 0 then world.spawn('chest') end end)";
    let packed = "on.SceneStarted(function() world.spawn('ball') world.spawn('pit') end)
        rule('stir', { 'Body' }, function(e) e.Body.velocity += vec2(1.3, 0.1) e.Body.spin += 0.3 end)
        rule('flicker', { 'Tilemap' }, function(e) for at = 0, 99 do tiles.set(e, vec2(at % 16, at // 16), math.random(0, 1)) end end)";
    let game = game(&[
        ("classes/ball.toml", "Transform = {}\nCollider = {}\nBody = {}"),
        ("classes/pit.toml", "Transform = {}\nTilemap.source = 'a.png'"),
        ("server/chaos.luau", CHAOS),
        ("server/packed.luau", packed),
        ("client/it.luau", talk),
        ("shared/it.luau", shared),
    ]);
    let runs = std::env::var("GAGGLE_FUZZ_RUNS").map_or(400, |runs| runs.parse().unwrap());
    let mut ended = 0;
    for seed in 0..runs {
        let game = game.clone().with_seed(seed);
        let (mut server, mut client) = (game.server().unwrap(), game.client("Ann").unwrap());
        let _quiet = (collect_errors(&mut server.rules), collect_errors(&mut client.rules));
        let (seat, mut draws) =
            (server.connect(Duration::ZERO, None), Draws::new(RandomKey::from_seed(seed), 0, 0));
        let mut damage = |packet: &[u8], is_hit: bool| {
            let (mut packet, mut below) =
                (packet.to_vec(), |limit: usize| (draws.unit() * limit as f64) as usize);
            for _ in 0..if is_hit && below(20) == 0 { 1 + below(2) } else { 0 } {
                let (at, byte) = (below(packet.len()), [0, 1, 0x7f, 0x80, 0xff, below(256) as u8][below(6)]);
                match below(5) {
                    0 => packet.truncate(at + 1),
                    1 => drop(packet.splice(at..at, vec![byte | 0x80; below(9)])),
                    2 => packet[at] ^= 1 << below(8),
                    _ => packet[at] = byte,
                }
            }
            packet
        };
        for step in 0..40 {
            let now = step * TICK;
            client.update(now, &[]);
            client.draw(now);
            client.drain_packets(|packet| server.receive(seat, now, damage(packet, seed % 3 == 0)));
            server.tick(now);
            server.drain_packets(|_, packet| client.receive(now, &damage(packet, seed % 3 != 0)));
        }
        ended += u64::from(client.ended().is_some());
    }
    assert!(ended > runs / 2 && ended < runs, "{ended} of {runs} connections ended");
}
