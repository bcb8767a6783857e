//! The state of one player's UI, and the start and the end of each frame.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use gaggle_catalog::Catalog;
use gaggle_present::{Action, AssetId, InputCapture, InputClaims, Interface, Nav, Request, Text};
use gaggle_text::{Font, TextBlock, TextLayouter};
use gaggle_world::{Schema, did_you_mean};
use glam::UVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::editor::LineEditor;
use crate::input::{KeyState, PointerState, SignalQueue};
use crate::keymap::Keymap;
use crate::rebinding::Rebinding;
use crate::session::Session;
use crate::style::{ComputedStyle, Styles};
use crate::tree::{Node, WidgetId, ancestors};
use crate::widgets::QrCode;
use crate::window::Window;

/// How long after a press a game may go fullscreen, or write to the clipboard.
const RECENT_PRESS: Duration = Duration::from_secs(1);

/// One player's UI. The client's world keeps it as a cache.
#[derive(Default)]
pub struct Ui {
    pub window: Window,
    pub session: Session,
    pub keymap: Keymap,
    pub measurer: TextMeasurer,
    /// For each bus, the title of its slider and what the player has chosen. A game without sound has none.
    pub volumes: Vec<(String, f32)>,
    pub(crate) requests: VecDeque<Request>,
    pub(crate) styles: Styles,
    pub(crate) root_look: ComputedStyle,
    pub(crate) catalog: Arc<Catalog>,
    missing_styles: FxHashSet<String>,

    pub(crate) is_in_frame: bool,
    pub(crate) now: Duration,
    /// The nodes that this frame has declared so far, and the stack of those that are open.
    pub(crate) nodes: Vec<Node>,
    pub(crate) open: Vec<usize>,
    pub(crate) new_root: Option<usize>,
    /// How many widgets of this frame have had each id.
    pub(crate) id_counts: FxHashMap<WidgetId, u32>,
    /// How many rules have gone over the limit on widgets in this frame.
    pub(crate) overflows: usize,
    /// How many QR codes this frame has had.
    pub(crate) qr_codes: usize,
    /// What the last frame showed.
    pub(crate) shown: Vec<Node>,
    pub(crate) memory: FxHashMap<WidgetId, WidgetMemory>,

    pub(crate) signals: SignalQueue,
    pub(crate) keys: KeyState,
    pub(crate) pointer: PointerState,
    pub(crate) focus: Option<WidgetId>,
    /// The widget to scroll into view.
    pub(crate) scroll_target: Option<WidgetId>,
    pub(crate) rebinding: Rebinding,
}

/// A widget's state between frames. It is dropped after a frame without the widget.
#[derive(Default)]
pub(crate) struct WidgetMemory {
    pub is_in_use: bool,
    pub scroll: f32,
    /// Where the focus last was in a modal box.
    pub focus: Option<WidgetId>,
    /// The entries that lead to a menu's open page, and the one that was just left.
    pub path: Vec<WidgetId>,
    pub came_from: Option<WidgetId>,
    /// A list's selected item, which is scrolled into view when it changes.
    pub selected: Option<usize>,
    pub editor: LineEditor,
    pub qr_code: Option<Arc<QrCode>>,
}

/// Measures text as the renderer will draw it.
#[derive(Default)]
pub struct TextMeasurer {
    /// The fonts that have loaded.
    pub fonts: Vec<(AssetId, Font)>,
    layouter: TextLayouter,
}

impl TextMeasurer {
    pub(crate) fn lay(&mut self, text: &str, look: &ComputedStyle, width: Option<f32>) -> Arc<TextBlock> {
        let loaded =
            |asset| self.fonts.iter().find(|(known, _)| known == asset).map(|(_, font)| font.clone());
        let fonts = Vec::from_iter(look.font.iter().filter_map(loaded));
        self.layouter.layout(text, &fonts, width.map(|width| width / look.size))
    }
}

impl Ui {
    /// `resolution` is the view's virtual resolution.
    pub fn new(schema: &Schema, resolution: UVec2, actions: &[Action]) -> Self {
        let styles = schema.attached::<Styles>().cloned().unwrap_or_default();
        Self {
            window: Window::new(resolution),
            keymap: Keymap::new(actions),
            root_look: styles.root_look(resolution.y as f32),
            styles,
            catalog: schema.catalog().clone(),
            ..Self::default()
        }
    }

    /// Takes over the player's settings, focus and scrolling from the UI of an earlier version of the game.
    pub fn inherit(&mut self, old: &mut Self) {
        self.keymap.restore(&old.keymap.save());
        std::mem::swap(&mut self.window, &mut old.window);
        std::mem::swap(&mut self.session, &mut old.session);
        std::mem::swap(&mut self.memory, &mut old.memory);
        std::mem::swap(&mut self.pointer, &mut old.pointer);
        std::mem::swap(&mut self.requests, &mut old.requests);
        std::mem::swap(&mut self.keys, &mut old.keys);
        self.focus = old.focus;
        // The waiting presses must be handled against a layout, so they wait for one.
        self.signals.waiting = std::mem::take(&mut old.signals.waiting);
        self.await_result();
    }

    /// Warns once about a missing style, naming the place where it was first used.
    pub fn miss_style(&mut self, name: &str, place: &str) {
        const MAX_WARNINGS: usize = 100;
        let name = name[..name.floor_char_boundary(60)].escape_debug().to_string();
        if self.missing_styles.len() < MAX_WARNINGS && self.missing_styles.insert(name.clone()) {
            let suggestion = did_you_mean(&name, self.styles.names());
            tracing::warn!(
                "{place}: there is no `styles/{name}.toml`, so the usual look is used{suggestion}"
            );
        }
    }

    /// Lets a text of the HUD fall back on the default style's fonts.
    pub fn add_default_fonts(&self, text: &mut Text) {
        if !self.root_look.font.is_empty() {
            text.fonts = text.fonts.iter().chain(&*self.root_look.font).copied().collect();
        }
    }

    pub fn wall_time(&self) -> Duration {
        self.window.wall_clock.map_or(self.now, |clock| clock())
    }

    /// As in a browser, going fullscreen needs a recent press, so that no game can force it on the player.
    pub fn set_fullscreen(&mut self, is_wanted: bool) {
        let is_prompted = |at: &mut Duration| self.now <= *at + RECENT_PRESS;
        if is_wanted != self.window.state.is_fullscreen
            && (self.signals.last_press.take_if(is_prompted).is_some() || !is_wanted)
        {
            self.window.state.is_fullscreen = is_wanted;
            self.request(Request::Fullscreen(is_wanted));
        }
    }

    /// Puts text on the clipboard. It needs a recent press, so that no game can replace the clipboard unasked.
    pub fn copy(&mut self, text: &str) {
        if self.signals.last_press.is_some_and(|at| self.now <= at + RECENT_PRESS) {
            self.request(Request::Copy(text.into()));
        }
    }

    pub fn take_request(&mut self) -> Option<Request> {
        self.requests.pop_front()
    }

    /// Queues a request. Only the latest of each kind is kept, in case nothing takes them.
    pub(crate) fn request(&mut self, request: Request) {
        self.requests.retain(|older| std::mem::discriminant(older) != std::mem::discriminant(&request));
        self.requests.push_back(request);
    }

    pub(crate) fn remember(&mut self, id: WidgetId) -> &mut WidgetMemory {
        let memory = self.memory.entry(id).or_default();
        memory.is_in_use = true;
        memory
    }

    pub(crate) fn index_of(&self, id: Option<WidgetId>) -> Option<usize> {
        id.and_then(|id| self.shown.iter().position(|node| node.id == id))
    }

    pub fn begin_frame(&mut self, now: Duration) {
        self.now = now;
        self.overflows = 0;
        self.qr_codes = 0;
        self.measurer.layouter.next_frame();
        self.handle_signals();
        for memory in self.memory.values_mut() {
            memory.is_in_use = false;
        }
        self.is_in_frame = true;
    }

    /// `roots` holds the numbers that [`Ui::take_new_root`] returned to the rules that did not fail.
    pub fn end_frame(&mut self, roots: impl Iterator<Item = usize>, interface: &mut Interface) {
        self.is_in_frame = false;
        self.open.clear();
        self.id_counts.clear();
        self.memory.retain(|_, memory| memory.is_in_use);
        let roots = FxHashSet::from_iter(roots);
        let mut index = 0;
        let mut is_kept = false;
        self.nodes.retain(|node| {
            is_kept = if node.up == 0 { roots.contains(&index) } else { is_kept };
            index += 1;
            is_kept
        });
        std::mem::swap(&mut self.nodes, &mut self.shown);
        self.update_focus();
        self.nodes.clear();
        self.lay_out();

        interface.shapes.clear();
        let field = self.paint(&mut interface.shapes);
        interface.claims = InputClaims { field, ..self.claims() };
    }

    /// Works out which input the UI takes away from the game.
    fn claims(&mut self) -> InputClaims {
        // A panel with a widget in it takes the clicks that miss the widget.
        for index in 0..self.shown.len() {
            if self.shown[index].is_widget() || self.shown[index].overflow > 0.0 {
                let panel = ancestors(&self.shown, index)
                    .filter(|&outer| self.shown[outer].look.has_surface())
                    .last();
                for solid in [index].into_iter().chain(panel) {
                    self.shown[solid].is_solid = true;
                }
            }
        }
        let capture = match (self.modal(), self.focus) {
            _ if self.rebinding.is_listening() => InputCapture::Everything,
            (Some(_), _) => InputCapture::Menu,
            (None, Some(_)) => InputCapture::Navigation,
            (None, None) => InputCapture::Nothing,
        };
        let rects = self.shown.iter().filter(|node| node.is_solid).map(Node::visible).collect();
        let can_close = self.modal().is_some_and(|menu| self.shown[menu].can_close);
        InputClaims {
            capture,
            rects,
            field: None,
            listens_for_menu: self.keys.asked[Nav::Menu as usize] || can_close,
        }
    }
}
