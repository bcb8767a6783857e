//! The end that takes commands: it decides what is heard, and keeps the mixer supplied.

use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_present::{
    Control, Graph, NodeKind, Order, Setting, SoundCommand, SoundId, SoundSource, Soundscape, Target,
};
use kira::AudioManager;
use kira::track::{TrackBuilder, TrackHandle};

use crate::library::{File, Library};
use crate::mixer::{self, Handover, Mixer};
use crate::patch::{BusEffect, Panel, Voice, VoiceHandle, Workshop};
use crate::stream::Feed;

/// Beyond these, the least audible give way.
pub const MOST_VOICES: usize = 256;

pub struct Conductor {
    manager: AudioManager<Handover>,
    scape: Soundscape,
    workshop: Workshop,
    buses: Vec<Bus>,
    sounds: BTreeMap<SoundId, Sound>,
    /// Whether a sound is waiting for voices.
    is_crowded: bool,
    /// Whether anything has changed that decides who has them.
    is_unsettled: bool,
}

struct Bus {
    track: TrackHandle,
    order: Order,
    panel: Panel,
}

struct Sound {
    order: Order,
    graph: Arc<Graph>,
    voices: usize,
    stage: Stage,
    is_stopping: bool,
}

enum Stage {
    New,
    Playing {
        voice: VoiceHandle,
        panel: Panel,
        feeds: Vec<Feed>,
    },
    /// An endless sound that has given way. It starts again when there is room.
    Dormant,
}

impl Conductor {
    /// `rate` is the frames a second of the output.
    pub fn new(rate: u32) -> (Self, Mixer) {
        let ((manager, mixer), (scape, buses, sounds)) = (mixer::start(rate), Default::default());
        let workshop = Workshop { library: Library::default(), meters: Vec::new(), rate };
        (Self { manager, scape, workshop, buses, sounds, is_crowded: false, is_unsettled: false }, mixer)
    }

    /// A new sound starts at the next turn.
    pub fn obey(&mut self, command: SoundCommand) {
        match command {
            SoundCommand::Setup(scape) => self.set_up(scape),
            SoundCommand::Load { asset, name, bytes, is_short } => {
                self.workshop.library.load(asset, File { name: name.into(), bytes }, is_short);
            }
            SoundCommand::Unload(asset) => {
                self.settle();
                self.workshop.library.unload(asset);
            }
            SoundCommand::Play(id, order) => {
                let graph = self.scape.graph(order.source);
                let voices =
                    graph.nodes.iter().map(|node| self.voices(&node.kind)).sum::<usize>().min(MOST_VOICES);
                self.sounds.insert(id, Sound { order, graph, voices, stage: Stage::New, is_stopping: false });
                self.is_unsettled = true;
            }
            SoundCommand::Set(target, setting) => self.set(target, setting),
            SoundCommand::Stop { sound: id, fade_ms } => match self.sounds.get_mut(&id) {
                Some(Sound { stage: Stage::Playing { voice, .. }, is_stopping, .. }) => {
                    voice.stop(fade_ms);
                    *is_stopping = true;
                }
                _ => drop(self.sounds.remove(&id)),
            },
        }
    }

    /// Starts what is new, and decodes ahead. It takes a few milliseconds at most, and is due every 100 ms at least.
    pub fn take_turn(&mut self) {
        let count = self.sounds.len();
        self.sounds.retain(|_, sound| match &mut sound.stage {
            Stage::Playing { voice, feeds, .. } => {
                feeds.retain_mut(|feed| feed.take_turn(&mut self.workshop.library));
                voice.length().is_none()
            }
            Stage::New | Stage::Dormant => true,
        });
        self.is_unsettled |= self.is_crowded && self.sounds.len() < count;
        self.settle();
        self.workshop.library.take_turn();
    }

    /// Takes turns until no stream could run dry, for a caller that mixes faster than in real time.
    pub fn catch_up(&mut self) {
        let is_behind = |sound: &Sound| matches!(&sound.stage, Stage::Playing { feeds, .. } if feeds.iter().any(Feed::is_behind));
        self.take_turn();
        while self.sounds.values().any(is_behind) {
            self.take_turn();
        }
    }

    /// How many frames a sound lasted, between its end and the next turn.
    pub fn length(&self, sound: SoundId) -> Option<u64> {
        if let Stage::Playing { voice, .. } = &self.sounds.get(&sound)?.stage { voice.length() } else { None }
    }

    /// What has turned out to be wrong with files since the last call, a sentence each.
    pub fn take_problems(&mut self) -> Vec<String> {
        std::mem::take(&mut self.workshop.library.problems)
    }

    /// The output is another device's from now on.
    pub fn set_rate(&mut self, mixer: &mut Mixer, rate: u32) {
        self.workshop.rate = rate;
        // Buses that are still on their way to the mixer would not hear of it.
        mixer.mix(&mut [], 2);
        mixer.set_rate(rate);
    }

    fn set_up(&mut self, scape: Soundscape) {
        self.sounds.clear();
        self.buses.clear();
        self.workshop.meters = scape.buses.iter().map(|_| Default::default()).collect();
        for (place, bus) in scape.buses.iter().enumerate() {
            let mut order = Order::new(SoundSource::Graph(0), place);
            order.note(Setting::at_once(Control::Volume, bus.volume));
            let (patch, panel, _) = self.workshop.build(&bus.graph, &order);
            // Those that have given way are still there while they fade.
            let mut track = TrackBuilder::new().sound_capacity(8 * MOST_VOICES);
            track.add_built_effect(Box::new(BusEffect(patch, self.workshop.meters[place].clone())));
            let track = match bus.into {
                Some(parent) => self.buses[parent].track.add_sub_track(track),
                None => self.manager.add_sub_track(track),
            };
            self.buses.push(Bus {
                track: track.expect("a game has fewer buses than kira has room for"),
                order,
                panel,
            });
        }
        self.scape = scape;
    }

    /// What a node counts for, by the work that it takes.
    fn voices(&self, kind: &NodeKind) -> usize {
        match kind {
            NodeKind::Bus | NodeKind::Gain | NodeKind::Fade { .. } | NodeKind::Duck(_) => 0,
            NodeKind::Files(files) if self.workshop.library.is_clip(files) => 1,
            NodeKind::Tone { .. } => 2,
            _ => 8,
        }
    }

    fn set(&mut self, target: Target, setting: Setting) {
        self.is_unsettled |= self.is_crowded;
        let (order, panel) = match target {
            Target::Bus(bus) => {
                let Bus { order, panel, .. } = &mut self.buses[bus];
                (order, Some(panel))
            }
            Target::Sound(id) => match self.sounds.get_mut(&id) {
                Some(Sound { order, stage: Stage::Playing { panel, .. }, .. }) => (order, Some(panel)),
                Some(Sound { order, .. }) => (order, None),
                None => return,
            },
        };
        order.note(setting);
        panel.into_iter().for_each(|panel| panel.set(setting));
    }

    fn audibility(&self, sound: &Sound) -> f32 {
        let gain = |order: &Order| -> f32 {
            [Control::Volume, Control::Share]
                .iter()
                .map(|&control| order.goal(&sound.graph, control))
                .product()
        };
        let buses = std::iter::successors(Some(sound.order.bus), |&bus| self.scape.buses[bus].into);
        // One that has given way must be clearly louder to come back, or two would take turns.
        let claim = if matches!(sound.stage, Stage::Dormant) || sound.is_stopping { 0.5 } else { 1.0 };
        claim * gain(&sound.order) * buses.map(|bus| gain(&self.buses[bus].order)).product::<f32>()
    }

    /// Gives the voices to the most audible sounds, and among equals to the newest.
    fn settle(&mut self) {
        if !std::mem::take(&mut self.is_unsettled) {
            return;
        }
        let mut ranks = Vec::from_iter(self.sounds.iter().map(|(&id, sound)| (self.audibility(sound), id)));
        ranks.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        let mut wanted = 0;
        for (_, id) in ranks {
            let Some(mut sound) = self.sounds.remove(&id) else { continue };
            wanted += sound.voices;
            let is_heard = wanted <= MOST_VOICES && self.start(&mut sound);
            if !is_heard
                && let Stage::Playing { mut voice, .. } = std::mem::replace(&mut sound.stage, Stage::Dormant)
            {
                voice.stop(0.0);
            }
            if is_heard || !sound.is_stopping && sound.graph.is_endless(sound.order.is_looped) {
                self.sounds.insert(id, sound);
            }
        }
        self.is_crowded = self.sounds.values().any(|sound| matches!(sound.stage, Stage::Dormant));
    }

    /// Says whether it is playing.
    fn start(&mut self, sound: &mut Sound) -> bool {
        const RETURN_MS: f32 = 100.0;
        match sound.stage {
            Stage::Playing { .. } => return true,
            Stage::New => {}
            Stage::Dormant => {
                sound.order.settle();
                sound.order.fade_in_ms = RETURN_MS;
            }
        }
        let (patch, panel, feeds) = self.workshop.build(&sound.graph, &sound.order);
        let (new, voice) = Voice::new(patch, sound.order.fade_in_ms);
        sound.stage = Stage::Playing { voice, panel, feeds };
        self.buses[sound.order.bus].track.play(new).is_ok()
    }
}
