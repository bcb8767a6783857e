//! Connects the client to the HUD, the UI, the window and the session.

use std::time::Duration;

use gaggle_catalog::{AssetKind, Catalog};
use gaggle_present::{Action, Align, AssetId, SessionRequest, Text};
use gaggle_ui::Ui;
use gaggle_world::builtin::{
    AUDIO_SET, AUDIO_SET_VOLUME, AUDIO_STOP, HUD_TEXT, SESSION_GAMES, SESSION_HOST, SESSION_JOIN,
    SESSION_LEAVE, SESSION_LOCK, UI_ROOT, WINDOW_COPY, WINDOW_FULLSCREEN, WINDOW_QUIT,
};
use gaggle_world::{Event, Value};
use glam::UVec2;

use super::Client;

impl Client {
    /// The reason that is given when the player ends the connection.
    pub const LEFT: &str = "you left the game";

    /// Tells the UI the view's virtual resolution, and how the game binds its actions.
    pub fn set_up_ui(&mut self, resolution: UVec2, actions: &[Action]) {
        let new = Ui::new(self.world.schema(), resolution, actions);
        self.with_ui(|ui| *ui = new);
    }

    pub fn with_ui<T>(&mut self, work: impl FnOnce(&mut Ui) -> T) -> T {
        self.world.with_cache(|ui, _| work(ui))
    }

    /// Runs before the frame's rules. Window events are delivered here, since a pause would hold up the next tick.
    pub(super) fn begin_interface(&mut self, now: Duration) {
        for event in self.with_ui(|ui| ui.window.take_events()).into_iter().flatten() {
            self.rules.deliver(&mut self.world, &event);
        }
        self.with_ui(|ui| ui.begin_frame(now));
    }

    pub(super) fn end_interface(&mut self) {
        let events = &self.hud;
        let interface = &mut self.list.interface;
        let of_kind = |kind| events.iter().filter(move |event| event.kind == kind);
        self.world.with_cache(|ui: &mut Ui, world| {
            interface.hud.clear();
            interface.hud.extend(of_kind(HUD_TEXT).filter_map(|event| text(world.schema().catalog(), event)));
            for text in &mut interface.hud {
                ui.add_default_fonts(text);
            }
            let roots = of_kind(UI_ROOT).filter_map(|event| match *event.fields {
                [Value::Number(root)] => Some(root as usize),
                _ => None,
            });
            ui.end_frame(roots, interface);
        });
    }

    /// Carries out a rule's request to the window, the audio or the session. Other events are ignored.
    pub(super) fn handle_request(&mut self, event: &Event) {
        match (event.kind, &*event.fields) {
            (WINDOW_QUIT, _) => self.disconnect(Self::LEFT),
            (WINDOW_FULLSCREEN, &[Value::Bool(is_wanted)]) => self.with_ui(|ui| ui.set_fullscreen(is_wanted)),
            (WINDOW_COPY, [Value::Text(text)]) => self.with_ui(|ui| ui.copy(text)),
            (AUDIO_SET | AUDIO_STOP, _) => self.sounds.queue_request(event),
            (AUDIO_SET_VOLUME, &[Value::Choice(bus @ 1..), Value::Number(volume)]) => {
                self.with_ui(|ui| ui.set_volume(bus as usize - 1, volume as f32));
            }
            _ => {
                if let Some(request) = session_request(event) {
                    self.with_ui(|ui| ui.request_session(request));
                }
            }
        }
    }
}

fn session_request(event: &Event) -> Option<SessionRequest> {
    Some(match (event.kind, &*event.fields) {
        (SESSION_HOST, &[Value::Text(ref title), Value::Bool(is_public), Value::Bool(hides_addresses)]) => {
            SessionRequest::Host { title: title.to_string(), is_public, hides_addresses }
        }
        (SESSION_JOIN, [Value::Text(code), Value::Text(name)]) => {
            SessionRequest::Join { code: code.to_string(), name: name.to_string() }
        }
        (SESSION_LEAVE, _) => SessionRequest::Leave,
        (SESSION_LOCK, &[Value::Bool(is_locked)]) => SessionRequest::Lock(is_locked),
        (SESSION_GAMES, _) => SessionRequest::ListGames,
        _ => return None,
    })
}

fn text(catalog: &Catalog, event: &Event) -> Option<Text> {
    let [
        Value::Text(text),
        Value::Vec2(position),
        Value::Number(size),
        Value::Color(color),
        Value::Choice(align),
        Value::Number(width),
        Value::Choice(font),
    ] = &*event.fields
    else {
        return None;
    };
    let fonts = Some(AssetId(*font)).filter(|_| matches!(catalog.kind(*font), AssetKind::Font));
    Some(Text {
        color: color.0,
        align: Align::NAMED[*align as usize].1,
        fonts: fonts.map(|font| [font].into()).unwrap_or_default(),
        width: (*width > 0.0).then_some(*width as f32),
        ..Text::plain(text.clone(), *position, *size as f32)
    })
}
