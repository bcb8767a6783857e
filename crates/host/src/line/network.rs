//! A line over the network, which dials again when it is lost.

use std::sync::Arc;
use std::time::Duration;

use gaggle_client::{Client, Status};
use gaggle_present::ActionState;
use gaggle_transport::{Connection, Dialer, Dialing, Ending, Transport};

use super::Line;
use crate::clock::Clock;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
const GIVE_UP: Duration = Duration::from_secs(120);

enum State {
    Dialing(Dialing),
    Open(Connection),
    Paused { until: Duration },
}

pub struct NetworkLine {
    state: State,
    /// After the state, so that it is still there to close the connection when the line is dropped.
    dialer: Arc<Dialer>,
    wanted: Option<Transport>,
    /// The one that the client's updates follow.
    clock: Clock,
    pause: Duration,
    /// When it last carried play or, before that, when it first opened.
    last_good: Option<Duration>,
    /// How often an open connection was lost.
    pub losses: usize,
}

impl NetworkLine {
    pub fn new(dialer: Arc<Dialer>, wanted: Option<Transport>, clock: Clock) -> Self {
        let state = State::Dialing(dialer.dial(wanted));
        Self { state, dialer, wanted, clock, pause: FIRST_PAUSE, last_good: None, losses: 0 }
    }

    pub fn transport(&self) -> Option<Transport> {
        if let State::Open(connection) = &self.state { Some(connection.transport()) } else { None }
    }

    fn dial(&mut self, client: &mut Client, now: Duration) {
        match &mut self.state {
            State::Paused { until } if now >= *until => {
                self.state = State::Dialing(self.dialer.dial(self.wanted))
            }
            State::Dialing(dialing) => match dialing.poll() {
                Some(Ok(connection)) => {
                    client.reconnect();
                    self.last_good.get_or_insert(now);
                    self.state = State::Open(connection);
                }
                Some(Err(error)) if error.is_final() || self.last_good.is_none() => {
                    client.end(&error.to_string())
                }
                Some(Err(error)) => self.back_off(client, now, &error.to_string()),
                None => {}
            },
            _ => {}
        }
    }

    fn back_off(&mut self, client: &mut Client, now: Duration, cause: &str) {
        if self.last_good.is_some_and(|last| now > last + GIVE_UP) {
            client.end(&format!("the connection is lost, and cannot be made again: {cause}"));
        }
        // By chance, so that a server that comes back is not met by everyone at once.
        let share = 0.5 + f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX) / 2.0;
        self.state = State::Paused { until: now + self.pause.mul_f64(share) };
        self.pause = LONGEST_PAUSE.min(2 * self.pause);
    }
}

impl Line for NetworkLine {
    fn exchange(&mut self, client: &mut Client, now: Duration, controls: &[ActionState]) {
        if client.ended().is_none() {
            self.dial(client, now);
        }
        let State::Open(connection) = &mut self.state else { return };
        while let Some(packet) = connection.receive() {
            client.receive(self.clock.at(packet.arrived).min(now), &packet.bytes);
        }
        client.update(now, controls);
        client.drain_packets(|packet| connection.send(packet));

        match (client.status(), connection.ending()) {
            (Status::Ended(_), _) => {}
            (_, Some(Ending::Told(reason))) => client.end(reason),
            (Status::Lost, _) | (_, Some(_)) => {
                client.reconnect();
                self.losses += 1;
                // A machine that slept has not yet tried at all.
                if self.pause == FIRST_PAUSE {
                    self.last_good = Some(now);
                }
                self.back_off(client, now, "the server does not answer");
            }
            (Status::Playing, None) => (self.last_good, self.pause) = (Some(now), FIRST_PAUSE),
            (Status::Joining, None) => {}
        }
    }
}
