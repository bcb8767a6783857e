//! The clocks and the input of one connection, from the server's welcome on.

use std::collections::VecDeque;
use std::time::Duration;

use gaggle_protocol::{InputClock, InputPacket, PressSeries, Snapshot, ViewClock, Welcome};
use gaggle_world::Value;

pub(crate) struct ServerSession {
    pub input_clock: InputClock,
    pub view_clock: ViewClock,
    pub input: InputPacket,
    /// The last tick for which input has been taken.
    pub input_tick: u64,
    /// The input of the ticks that have not been predicted yet, because of the input delay.
    pub delayed: VecDeque<(u64, Vec<Value>)>,
    /// The input delay in ticks, and the tick at which it last changed.
    delay: Option<(u64, u64)>,
    /// The tick that the server's predicted entities are at.
    pub exact_tick: u64,
    pub has_resources: bool,
    /// Seconds from one update to the next, on average.
    update_interval: f64,
    last_update: Duration,
}

impl ServerSession {
    pub fn new(
        now: Duration,
        welcome: &Welcome,
        tick_rate: u32,
        round_trip: Duration,
        series: PressSeries,
    ) -> Self {
        Self {
            input_clock: InputClock::new(tick_rate, now, welcome.tick, round_trip),
            view_clock: ViewClock::new(tick_rate, now, welcome.tick),
            input: InputPacket { series, ..InputPacket::default() },
            input_tick: welcome.tick,
            delayed: VecDeque::new(),
            delay: None,
            exact_tick: welcome.tick,
            has_resources: false,
            update_interval: 0.0,
            last_update: now,
        }
    }

    pub fn set_clocks(&mut self, now: Duration, snapshot: &Snapshot) {
        self.view_clock.arrived(now, snapshot.tick);
        for &(server_tick, report) in &snapshot.reports {
            let speed = f64::from(report.speed) / 100.0;
            self.view_clock.set_speed(speed);
            self.input_clock.set_speed(speed);
            if let Some(input_tick) =
                report.input_tick.filter(|&tick| self.input_clock.report(server_tick, tick))
            {
                self.input.forget_until(input_tick);
            }
        }
    }

    /// The input delay in ticks. It stays below the round trip, since a client cannot predict what it has been told.
    pub fn input_delay(&mut self, most: Duration, round_trip: Duration, tick_rate: u32) -> u64 {
        let ticks = |time: Duration| time.as_secs_f64() * f64::from(tick_rate);
        let most = ticks(most).round() as u64;
        let wanted = most.min((ticks(round_trip) as u64).saturating_sub(1));
        let (delay, changed_at) = self.delay.get_or_insert((wanted, self.input_tick));
        // Each change skips or holds a tick, so jitter must not cause one.
        let is_off = wanted.abs_diff(*delay) > 1 || wanted == most && *delay != most;
        if is_off && self.input_tick.abs_diff(*changed_at) >= u64::from(tick_rate / 4) {
            *delay = if wanted > *delay { *delay + 1 } else { *delay - 1 };
            *changed_at = self.input_tick;
        }
        *delay
    }

    /// A client that draws less often than the server ticks asks for about one snapshot a frame.
    pub fn note_update(&mut self, now: Duration, tick_rate: u32) {
        const LONGEST: f64 = 0.125;
        let interval = now.saturating_sub(std::mem::replace(&mut self.last_update, now)).as_secs_f64();
        self.update_interval += (interval.min(LONGEST) - self.update_interval) / 16.0;
        self.input.client_report.snapshot_interval =
            (self.update_interval * f64::from(tick_rate) + 0.25) as u8;
    }
}
