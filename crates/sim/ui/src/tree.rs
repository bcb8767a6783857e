//! A frame's widget tree, as a flat list in which each node is followed by its descendants.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use gaggle_present::Rect;
use rustc_hash::FxBuildHasher;

use crate::style::{ComputedStyle, Property, WidgetState};
use crate::widgets::QrCode;

/// Identifies a widget from frame to frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WidgetId(u64, u64);

impl WidgetId {
    /// Derives another id. An id has two halves, since the hasher gives only 32 bits in a browser.
    pub fn with(self, more: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one((self, &more)), FxBuildHasher.hash_one((&more, self)))
    }
}

/// The options that every widget takes.
#[derive(Clone, Default)]
pub struct WidgetOptions {
    /// Without an id, a widget is identified by its parent, its `site` and its position among those that share both.
    pub id: Option<WidgetId>,
    /// Where in the game it is declared.
    pub site: WidgetId,
    /// Indices into the game's styles.
    pub classes: Vec<usize>,
    pub own: Vec<Property>,
    pub is_disabled: bool,
    /// Whether it takes the focus as it appears.
    pub wants_focus: bool,
    /// Whether it takes all of the player's input, like a menu.
    pub is_modal: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WidgetRole {
    Inert,
    Button,
    Slider,
    Choice,
    Input,
    /// The part of a widget that the pointer's position is measured against, such as a slider's track.
    Handle,
}

pub(crate) enum NodeContent {
    Children,
    Text(Arc<str>),
    /// The image of its look, at the image's own size.
    Image,
    /// The text of the input that it is in, or else this placeholder.
    TextInput(Arc<str>),
    QrCode(Arc<QrCode>),
}

pub(crate) struct Node {
    pub id: WidgetId,
    /// How many places before it its parent is, or 0 for a root.
    pub up: usize,
    pub look: ComputedStyle,
    /// How far its state styles, such as hover, have moved it.
    pub lift: glam::Vec2,
    pub content: NodeContent,
    pub role: WidgetRole,
    pub state: WidgetState,
    pub wants_focus: bool,
    pub is_modal: bool,
    /// For a menu: whether it has a page to go back to, and whether it can be closed.
    pub can_go_back: bool,
    pub can_close: bool,

    // The layout fills in the rest.
    pub zone: Rect,
    /// What the scrolling boxes around it leave visible.
    pub clip: Rect,
    pub content_width: f32,
    /// How far it can scroll.
    pub overflow: f32,
    /// Whether the UI takes a click on it.
    pub is_solid: bool,
}

impl Node {
    pub fn is_widget(&self) -> bool {
        !matches!(self.role, WidgetRole::Inert | WidgetRole::Handle)
    }

    pub fn takes_focus(&self) -> bool {
        self.is_widget() && !self.state.is_disabled
    }

    pub fn visible(&self) -> Rect {
        self.zone.within(self.clip)
    }

    /// Its position before `lift` counts too, or it would move out from under the pointer and flicker.
    pub fn is_at(&self, point: glam::Vec2) -> bool {
        [self.zone, self.zone.moved(-self.lift)].iter().any(|zone| zone.within(self.clip).contains(point))
    }

    /// The rectangle inside its border and its padding.
    pub fn inner(&self) -> Rect {
        let inset = self.look.inset();
        Rect { min: self.zone.min + inset.before, max: self.zone.max - inset.after }
    }
}

pub(crate) fn parent(nodes: &[Node], index: usize) -> Option<usize> {
    (nodes[index].up > 0).then(|| index - nodes[index].up)
}

/// The node's ancestors, starting with its parent.
pub(crate) fn ancestors(nodes: &[Node], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(parent(nodes, index), |&index| parent(nodes, index))
}

/// The node and all its descendants.
pub(crate) fn subtree(nodes: &[Node], index: usize) -> std::ops::Range<usize> {
    let is_outside = |&later: &usize| parent(nodes, later).is_none_or(|parent| parent < index);
    index..(index + 1..nodes.len()).find(is_outside).unwrap_or(nodes.len())
}
