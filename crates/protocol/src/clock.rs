//! Three clocks: the server's fixed step, a client's ticks ahead of it, and a client's view behind it.

use std::collections::VecDeque;
use std::time::Duration;

/// Says when a server's ticks are due.
pub struct FixedStep {
    step: Duration,
    next: Duration,
}

impl FixedStep {
    /// Ticks that are made up for after a stall. Beyond these, simulated time slips instead.
    const CATCH_UP: u32 = 4;

    pub fn new(tick_rate: u32) -> Self {
        Self { step: Duration::from_secs(1) / tick_rate, next: Duration::ZERO }
    }

    pub fn next_tick(&self) -> Duration {
        self.next
    }

    /// Whether a tick is due. If so, it counts as run.
    pub fn take_tick(&mut self, now: Duration) -> bool {
        let is_due = self.next <= now;
        if is_due {
            self.next = self.next.max(now.saturating_sub(Self::CATCH_UP * self.step)) + self.step;
        }
        is_due
    }
}

/// Keeps a client's ticks just far enough ahead that each input reaches the server before its tick.
pub struct InputClock {
    tick_rate: f64,
    now: Duration,
    /// The tick that is due, and how far into it we are.
    ticks: f64,
    /// All the shifts decided on, and the part of them that `ticks` has absorbed.
    shift: f64,
    absorbed: f64,
    /// `absorbed` as it was when each tick was run.
    history: VecDeque<(u64, f64)>,
    /// Ticks to spare. A link that has never wavered needs none.
    margin: f64,
    least_slack: f64,
    window_ends: Duration,
}

impl InputClock {
    /// How long inputs must have been early before the clock falls back.
    const WINDOW: Duration = Duration::from_secs(2);
    /// A shift of more ticks than this is made at once rather than by running fast or slow.
    const GENTLE: f64 = 4.0;

    pub fn new(tick_rate: u32, now: Duration, server_tick: u64, round_trip: Duration) -> Self {
        let tick_rate = f64::from(tick_rate);
        // Starting mid-tick keeps rounding from deciding which frame a tick falls in.
        let ticks = server_tick as f64 + (round_trip.as_secs_f64() * tick_rate).ceil() + 0.5;
        let (history, window_ends) = (VecDeque::new(), now + Self::WINDOW);
        let least_slack = f64::INFINITY;
        Self {
            tick_rate,
            now,
            ticks,
            shift: 0.0,
            absorbed: 0.0,
            history,
            margin: 0.0,
            least_slack,
            window_ends,
        }
    }

    /// Returns the last tick that is due.
    pub fn advance(&mut self, now: Duration) -> u64 {
        let elapsed = now.saturating_sub(self.now).as_secs_f64() * self.tick_rate;
        self.now = self.now.max(now);
        let owed = self.shift - self.absorbed;
        let step = if owed.abs() > Self::GENTLE {
            owed.max(-elapsed)
        } else {
            owed.clamp(-elapsed / 10.0, elapsed / 4.0)
        };
        self.absorbed += step;
        self.ticks += elapsed + step;
        self.ticks as u64
    }

    /// How far the present is from the last due tick to the next, from 0 to 1.
    pub fn phase(&self) -> f32 {
        self.ticks.fract() as f32
    }

    /// Notes that the input for `tick` is being sent.
    pub fn sent(&mut self, tick: u64) {
        const REMEMBERED: usize = 1024;
        if self.history.len() == REMEMBERED {
            self.history.pop_front();
        }
        self.history.push_back((tick, self.absorbed));
    }

    /// The server ran `server_tick` when the newest input that it had was for `input_tick`.
    pub fn report(&mut self, server_tick: u64, input_tick: u64) {
        while self.history.pop_front_if(|(tick, _)| *tick < input_tick).is_some() {}
        // Of the same input reported again, only the first report says when it arrived.
        let Some((_, absorbed_then)) = self.history.pop_front_if(|(tick, _)| *tick == input_tick) else {
            return;
        };
        // The slack as it will be once the shifts decided since have had their effect.
        let slack = (input_tick as f64 - server_tick as f64 + self.shift - absorbed_then).round();
        if slack < 0.0 || self.least_slack.is_finite() && slack != self.least_slack {
            self.margin = 1.0;
        }
        self.least_slack = self.least_slack.min(slack);
        let spare = self.least_slack - self.margin;
        if slack < 0.0 || spare > 2.0 * Self::GENTLE || self.now >= self.window_ends {
            self.shift -= spare;
            (self.least_slack, self.window_ends) = (f64::INFINITY, self.now + Self::WINDOW);
        }
    }
}

/// The moment of the server's past that a client draws: far enough back to have a snapshot on both sides.
pub struct ViewClock {
    tick_rate: f64,
    now: Duration,
    shown: f64,
    newest: u64,
    /// A snapshot's tick less the time of its arrival in ticks: the mean, and the mean deviation.
    offset: f64,
    jitter: f64,
    /// Ticks from one snapshot to the next: a maximum that fades.
    gap: f64,
}

impl ViewClock {
    pub fn new(tick_rate: u32, now: Duration, tick: u64) -> Self {
        let tick_rate = f64::from(tick_rate);
        let offset = tick as f64 - now.as_secs_f64() * tick_rate;
        Self { tick_rate, now, shown: tick as f64 - 1.0, newest: tick, offset, jitter: 0.0, gap: 1.0 }
    }

    pub fn arrived(&mut self, now: Duration, tick: u64) {
        if tick <= self.newest {
            return;
        }
        let deviation = tick as f64 - now.as_secs_f64() * self.tick_rate - self.offset;
        if deviation.abs() > self.tick_rate / 2.0 {
            // A stall on either side is no measure of the link.
            self.offset += deviation;
        } else {
            self.offset += deviation / 16.0;
            self.jitter += (deviation.abs() - self.jitter) / 32.0;
            self.gap = (self.gap * 0.995).max(((tick - self.newest) as f64).min(self.tick_rate / 4.0));
        }
        self.newest = tick;
    }

    /// How far behind the newest snapshot the view aims to be, in ticks.
    pub fn delay(&self) -> f64 {
        self.gap + 2.0 * self.jitter
    }

    /// Returns the tick to draw, with its fraction. It never runs backward.
    pub fn advance(&mut self, now: Duration) -> f64 {
        let elapsed = now.saturating_sub(self.now).as_secs_f64() * self.tick_rate;
        self.now = self.now.max(now);
        let target = self.now.as_secs_f64() * self.tick_rate + self.offset - self.delay();
        let error = target - (self.shown + elapsed);
        let correction =
            if error > self.tick_rate / 4.0 { error } else { elapsed * (error / 20.0).clamp(-0.5, 0.5) };
        self.shown = (self.shown + elapsed + correction).min(self.newest as f64).max(self.shown);
        self.shown
    }
}
