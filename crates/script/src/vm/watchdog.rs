//! Charges for steps that are slow, such as comparing two huge strings, which no count can foresee.

use std::cell::Cell;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Watchdog {
    interrupts: Cell<u32>,
    /// The CPU time and the steps left at the call's last check.
    last: Cell<Option<(Duration, i64)>>,
}

impl Watchdog {
    /// Most calls end before their first check, and so never read the clock.
    const INTERRUPTS_PER_CHECK: u32 = 1024;
    /// Several times what a step should take, so that an ordinary call's charge does not depend on the machine.
    /// A browser is slower, and its clock runs on while the page waits for a core.
    const STEP_NANOS: u128 = if cfg!(target_family = "wasm") { 200 } else { 40 };

    #[inline]
    pub fn reset(&self) {
        self.interrupts.set(0);
        self.last.set(None);
    }

    #[inline]
    pub fn step(&self, steps: &Cell<i64>) {
        self.interrupts.update(|count| count + 1);
        if self.interrupts.get() == Self::INTERRUPTS_PER_CHECK {
            self.check(steps);
        }
    }

    #[cold]
    fn check(&self, steps: &Cell<i64>) {
        let now = time_spent();
        if let Some((then, steps_then)) = self.last.get() {
            steps.update(|left| {
                left.min(steps_then - (now.saturating_sub(then).as_nanos() / Self::STEP_NANOS) as i64)
            });
        }
        self.interrupts.set(0);
        self.last.set(Some((now, steps.get())));
    }
}

#[cfg(not(target_family = "wasm"))]
fn time_spent() -> Duration {
    cpu_time::ThreadTime::now().as_duration()
}

#[cfg(target_family = "wasm")]
fn time_spent() -> Duration {
    static START: std::sync::LazyLock<web_time::Instant> = std::sync::LazyLock::new(web_time::Instant::now);
    START.elapsed()
}
