//! Lays out the widgets with taffy's flexbox, and then applies anchors and scrolling.

use gaggle_catalog::{Catalog, Region};
use gaggle_present::Rect;
use glam::{Vec2, vec2};
use taffy::prelude::*;
use taffy::{Overflow, Point};

use crate::Ui;
use crate::frame::TextMeasurer;
use crate::style::{ComputedStyle, Length, Sides};
use crate::tree::{Node, NodeContent, ancestors, parent};

/// The image frame that a look shows, or a placeholder.
pub(crate) fn region(catalog: &Catalog, look: &ComputedStyle) -> Option<Region> {
    let asset = look.image?.0;
    let frames = catalog.image(asset).map(|image| image.frames);
    let region = frames.and_then(|frames| frames.region(asset, look.frame - 1));
    Some(region.unwrap_or_else(|| Region::placeholder(frames.map(|frames| frames.size))))
}

impl Ui {
    pub(crate) fn lay_out(&mut self) {
        let scroll_target = self.scroll_target.take();
        if self.shown.is_empty() {
            return;
        }
        let boxes = self.flex().expect("the tree has every node that it is asked about");
        for (index, &Rect { max, .. }) in boxes.iter().enumerate() {
            if let Some(parent) = parent(&self.shown, index).filter(|&parent| self.shown[parent].look.scroll)
            {
                let scroller = &mut self.shown[parent];
                let beyond = max.y + scroller.look.inset().after.y - boxes[parent].size().y;
                scroller.overflow = scroller.overflow.max(beyond.round());
            }
        }
        self.place(&boxes);
        if let Some(scroll_target) = self.index_of(scroll_target) {
            self.scroll_to(scroll_target);
            self.place(&boxes);
        }
    }

    /// Returns each node's box, relative to its parent's corner.
    fn flex(&mut self) -> Result<Vec<Rect>, taffy::TaffyError> {
        let nodes = &self.shown;
        let view = self.window.resolution.as_vec2();
        let mut tree = TaffyTree::<usize>::with_capacity(nodes.len() + 1);
        tree.disable_rounding();
        let screen = tree.new_leaf(style(&self.screen(), None, None))?;
        let mut ids = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let parent = parent(nodes, index);
            let image = match &node.content {
                NodeContent::Image => region(&self.catalog, &node.look).map(|image| image.size()),
                NodeContent::QrCode(code) => Some(Vec2::splat(code.natural_size(node.look.size))),
                _ => None,
            };
            let style = style(&node.look, parent.map(|parent| &nodes[parent].look), image);
            ids.push(tree.new_leaf_with_context(style, index)?);
            tree.add_child(parent.map_or(screen, |parent| ids[parent]), ids[index])?;
        }
        let room = Size { width: view.x, height: view.y }.map(AvailableSpace::Definite);
        tree.compute_layout_with_measure(screen, room, |input, _, index, style| {
            taffy::compute_leaf_layout(
                input,
                style,
                |_, _| 0.0,
                |_, room| {
                    let measured =
                        |index: &mut usize| measure(&nodes[*index], room.width, &mut self.measurer);
                    let size = index.map_or(Vec2::ZERO, measured);
                    Size { width: size.x, height: size.y }
                },
            )
        })?;
        let boxes = ids.into_iter().map(|id| {
            let Layout { location, size, .. } = *tree.layout(id)?;
            Ok(Rect::at(vec2(location.x, location.y), vec2(size.width, size.height)))
        });
        boxes.collect()
    }

    /// The look of the root box. Widgets without an anchor are stacked down its left side.
    fn screen(&self) -> ComputedStyle {
        let view = self.window.resolution.as_vec2();
        let gap = (self.root_look.size / 2.0).round();
        let (width, height) = (Length::Pixels(view.x), Length::Pixels(view.y));
        ComputedStyle {
            width,
            height,
            gap,
            padding: Sides::even(gap, gap),
            align: Some(AlignItems::START),
            ..ComputedStyle::default()
        }
    }

    fn place(&mut self, boxes: &[Rect]) {
        let view = Rect::at(Vec2::ZERO, self.window.resolution.as_vec2());
        let screen = self.screen();
        for (index, own) in boxes.iter().enumerate() {
            let outer = parent(&self.shown, index).map(|parent| &self.shown[parent]);
            let scroll =
                outer.and_then(|outer| Some(self.memory.get(&outer.id)?.scroll.min(outer.overflow).round()));
            let room = outer.map_or(view, |outer| outer.zone).moved(Vec2::NEG_Y * scroll.unwrap_or(0.0));
            let clip = outer.map_or(view, |outer| match outer.look.scroll {
                true => outer.zone.grown(-outer.look.border).within(outer.clip),
                false => outer.clip,
            });
            let is_root = outer.is_none();

            let node = &mut self.shown[index];
            let ComputedStyle { anchor, margin, width, height, offset, .. } = node.look;
            let corner = anchor.map_or(own.min, |anchor| {
                let is_spaced = |length| f32::from(is_root && !matches!(length, Length::Share(_)));
                let default_margin =
                    Sides::even(is_spaced(width) * screen.gap, is_spaced(height) * screen.gap);
                let Sides { before, after } = margin.unwrap_or(default_margin);
                before + (room.size() - own.size() - before - after) * anchor
            });
            let corner = (room.min + corner + offset).round();
            let inset = node.look.inset();
            node.zone = Rect::at(corner, own.size().round());
            node.clip = clip;
            node.content_width = own.size().x - inset.before.x - inset.after.x;
        }
    }

    /// Scrolls a node into view with a little room around it, so that the player sees that there is more.
    fn scroll_to(&mut self, index: usize) {
        let mut scroll_target = self.shown[index].zone.grown(self.shown[index].look.size);
        for outer in Vec::from_iter(ancestors(&self.shown, index)) {
            let Node { id, zone, overflow, .. } = self.shown[outer];
            if overflow > 0.0 {
                let wanted =
                    (scroll_target.max.y - zone.max.y).max(0.0).min(scroll_target.min.y - zone.min.y);
                scroll_target = scroll_target.moved(Vec2::NEG_Y * self.scroll_by(id, overflow, wanted));
            }
        }
    }

    /// Returns how far it scrolled.
    pub(crate) fn scroll_by(&mut self, id: crate::WidgetId, overflow: f32, distance: f32) -> f32 {
        let scroll = &mut self.remember(id).scroll;
        let from = scroll.min(overflow);
        *scroll = (from + distance).min(overflow).max(0.0);
        *scroll - from
    }
}

fn measure(node: &Node, room: AvailableSpace, measurer: &mut TextMeasurer) -> Vec2 {
    let look = &node.look;
    match &node.content {
        NodeContent::Text(text) if room == AvailableSpace::MinContent => {
            let block = measurer.lay(text, look, None);
            (vec2(block.widest_word, block.size().y) * look.size).ceil()
        }
        NodeContent::Text(text) => (measurer.lay(text, look, room.into_option()).size() * look.size).ceil(),
        NodeContent::TextInput(_) => (measurer.lay("", look, None).size() * look.size).ceil(),
        NodeContent::Children | NodeContent::Image | NodeContent::QrCode(_) => Vec2::ZERO,
    }
}

/// `image` is the size of the image, if the node is an image widget or a QR code.
fn style(look: &ComputedStyle, parent: Option<&ComputedStyle>, image: Option<Vec2>) -> Style {
    let mut width = look.width;
    let mut height = look.height;
    if let Some(image) = image.filter(|_| (width, height) == (Length::Auto, Length::Auto)) {
        width = Length::Pixels(image.x * look.scale);
        height = Length::Pixels(image.y * look.scale);
    }
    let is_in_row = parent.is_some_and(|parent| parent.direction);
    let aligns = |look: &ComputedStyle| {
        look.align.unwrap_or(if look.direction { AlignItems::CENTER } else { AlignItems::STRETCH })
    };
    let would_stretch = parent.is_some_and(|parent| aligns(parent) == AlignItems::STRETCH);
    // An explicit size overrides the theme's limits.
    let limit = |size, limit, otherwise| match (size, limit) {
        (Length::Pixels(_), _) | (_, Length::Auto) => otherwise,
        (_, Length::Pixels(pixels)) => LengthPercentageAuto::length(pixels),
        (_, Length::Share(share)) => LengthPercentageAuto::percent(share),
    };
    let widest = if width == Length::Auto { percent(1.0) } else { auto() };
    let dimension = |length| match length {
        Length::Auto => Dimension::auto(),
        Length::Pixels(pixels) => Dimension::length(pixels),
        Length::Share(share) => Dimension::percent(share),
    };
    Style {
        position: if look.anchor.is_some() { Position::Absolute } else { Position::Relative },
        size: Size { width, height }.map(dimension),
        min_size: Size {
            width: limit(width, look.min_width, if is_in_row { auto() } else { zero() }),
            height: limit(height, look.min_height, zero()),
        },
        max_size: Size {
            width: limit(width, look.max_width, widest),
            height: limit(height, look.max_height, auto()),
        },
        aspect_ratio: image
            .filter(|_| width == Length::Auto || height == Length::Auto)
            .map(|image| image.x / image.y.max(1.0)),
        margin: rect(look.margin.unwrap_or_default()).map(LengthPercentageAuto::length),
        padding: rect(look.inset()).map(LengthPercentage::length),
        gap: length(look.gap),
        overflow: Point {
            x: Overflow::Visible,
            y: if look.scroll { Overflow::Scroll } else { Overflow::Visible },
        },
        flex_direction: if look.direction { FlexDirection::Row } else { FlexDirection::Column },
        flex_wrap: if look.wrap { FlexWrap::Wrap } else { FlexWrap::NoWrap },
        flex_grow: look.grow,
        // Where there is too little room, text wraps and scrolling boxes scroll. Nothing else shrinks.
        flex_shrink: f32::from(if is_in_row {
            image.is_none() && !matches!(width, Length::Pixels(_))
        } else {
            look.scroll
        }),
        align_items: aligns(look),
        align_self: (image.is_some() && would_stretch).then_some(AlignSelf::CENTER),
        align_content: if look.wrap { AlignContent::START } else { AlignContent::STRETCH },
        justify_content: look.justify,
        ..Style::default()
    }
}

fn rect(Sides { before, after }: Sides) -> taffy::Rect<f32> {
    taffy::Rect { left: before.x, top: before.y, right: after.x, bottom: after.y }
}
