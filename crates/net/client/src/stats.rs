//! Builds the text of the network overlay.

use std::time::Duration;

use gaggle_world::{MessageKind, World};

/// Time spent in each of a client's layers so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerTimes {
    pub decode: Duration,
    pub validate: Duration,
    pub merge: Duration,
    pub simulate: Duration,
    pub display: Duration,
}

/// Running totals. Rates are computed from two of these.
#[derive(Clone, Default)]
pub(crate) struct Totals {
    pub at: Duration,
    pub frames: u64,
    pub snapshots: u64,
    pub bytes: u64,
    pub bytes_by_component: Vec<u64>,
    pub times: LayerTimes,
}

#[derive(Default)]
pub(crate) struct StatsOverlay {
    pub last: Totals,
    pub server_times: [Duration; 5],
    pub lines: Vec<String>,
}

impl StatsOverlay {
    pub const REFRESH: Duration = Duration::from_millis(500);

    pub fn refresh(&mut self, world: &World, now: Totals) {
        let net = &world.net;
        let schema = world.schema();
        let last = std::mem::replace(&mut self.last, now.clone());
        let seconds = now.at.saturating_sub(last.at).as_secs_f64().max(1e-3);
        let rate = |now: u64, last: u64| now.saturating_sub(last) as f64 / seconds;
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let silence = net.stamps.get(MessageKind::Snapshot).queued.map(|at| now.at.saturating_sub(at));
        let mispredicted = net.mispredicted.map(|wrong| format!(", last {}", wrong.describe(schema)));
        self.lines = vec![
            format!(
                "round trip {:.0} ms, loss {:.0}%, drawn {:.0} ms back",
                ms(net.round_trip),
                net.loss * 100.0,
                ms(net.delay)
            ),
            format!(
                "{:.0} frames/s, {:.0} snapshots/s, last {:.0} ms ago",
                rate(now.frames, last.frames),
                rate(now.snapshots, last.snapshots),
                ms(silence.unwrap_or_default())
            ),
            format!("{} corrections{}", net.corrections, mispredicted.unwrap_or_default()),
            format!(
                "the last by {:.1} px, the largest by {:.1} px",
                net.correction_px, net.max_correction_px
            ),
            format!("{:>7.0} B/s in all", rate(now.bytes, last.bytes)),
        ];
        let mut components: Vec<(f64, &str)> = (schema.components().zip(&now.bytes_by_component))
            .map(|((id, component), &bytes)| {
                (
                    rate(bytes, last.bytes_by_component.get(usize::from(id.0)).copied().unwrap_or(0)),
                    &*component.name,
                )
            })
            .filter(|&(rate, _)| rate > 0.0)
            .collect();
        components.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.lines.extend(components.iter().take(6).map(|(rate, name)| format!("{rate:>7.0} B/s {name}")));

        let in_order =
            |times: LayerTimes| [times.decode, times.validate, times.merge, times.simulate, times.display];
        let frames = now.frames.saturating_sub(last.frames).max(1) as f64;
        self.lines.push("server, ms a tick  client, ms a frame".into());
        let names = ["decode", "validate", "simulate", "frame", "encode"]
            .into_iter()
            .zip(["decode", "validate", "merge", "simulate", "display"]);
        for (at, (server, client)) in names.enumerate() {
            let client_ms = ms(in_order(now.times)[at] - in_order(last.times)[at]) / frames;
            self.lines.push(format!(
                "{server:<9}{:>6.2}    {client:<9}{client_ms:>6.2}",
                ms(self.server_times[at])
            ));
        }
    }
}
