//! Paints the laid-out widgets as shapes for the draw list.

use std::sync::Arc;
use std::time::Duration;

use gaggle_catalog::Region;
use gaggle_present::{Align, AssetId, PanelFill, Rect, Rgba, Text, TextField, UiShape};
use glam::{Vec2, vec2};

use crate::Ui;
use crate::editor::LineEditor;
use crate::frame::TextMeasurer;
use crate::layout::region;
use crate::style::{ComputedStyle, Paint};
use crate::tree::{Node, NodeContent};
use crate::widgets::QrCode;

const BLINK: Duration = Duration::from_millis(530);

/// Paints one node.
struct Painter<'a> {
    look: &'a ComputedStyle,
    clip: Rect,
    shapes: &'a mut Vec<(Rect, UiShape)>,
}

impl Ui {
    /// Paints all nodes. Returns the text input that has the focus, if any.
    pub(crate) fn paint(&mut self, shapes: &mut Vec<(Rect, UiShape)>) -> Option<TextField> {
        let view = Rect::at(Vec2::ZERO, self.window.resolution.as_vec2());
        let mut field = None;
        // Scroll bars go over what they scroll.
        let mut scrollers: Vec<usize> = Vec::new();
        for index in 0..=self.shown.len() {
            let parent = self.shown.get(index).filter(|node| node.up > 0).map(|node| index - node.up);
            while let Some(done) =
                scrollers.pop_if(|&mut scroller| parent.is_none_or(|parent| parent < scroller))
            {
                let node = &self.shown[done];
                let scroll = self.memory.get(&node.id).map_or(0.0, |memory| memory.scroll);
                Painter { look: &node.look, clip: node.clip, shapes }.scroll_bar(node, scroll);
            }
            let Some(node) = self.shown.get(index) else { break };
            if node.overflow > 0.0 {
                scrollers.push(index);
            }

            let look = &node.look;
            let mut painter = Painter { look, clip: view, shapes };
            painter.panel(view, 0.0, PanelFill::Solid, look.rgba(look.backdrop));
            painter.clip = node.clip;
            if node.zone.grown(look.glow + look.size).within(node.clip).is_empty() && !node.state.has_focus {
                continue;
            }
            painter.surface(node.zone, region(&self.catalog, look));
            match &node.content {
                NodeContent::Text(text) => {
                    let across = node.inner().min.x + node.content_width * look.text_align.share();
                    let text = painter.text(text.clone(), vec2(across, node.inner().center().y));
                    painter.add(UiShape::Text(Text { width: Some(node.content_width), ..text }));
                }
                NodeContent::TextInput(placeholder) => {
                    let Some(memory) = self.memory.get_mut(&self.shown[index - node.up].id) else { continue };
                    let caret = painter.field(node, placeholder, &mut memory.editor, &mut self.measurer);
                    if node.state.has_focus && self.focus == Some(self.shown[index - node.up].id) {
                        let still = self.now.saturating_sub(memory.editor.last_edit);
                        if self.window.state.is_focused
                            && (still.as_millis() / BLINK.as_millis()).is_multiple_of(2)
                        {
                            painter.panel(caret, 0.0, PanelFill::Solid, look.rgba(Paint::Accent));
                        }
                        let LineEditor { text, selection, .. } = &memory.editor;
                        field = Some(TextField {
                            text: text.clone(),
                            selection: *selection,
                            caret,
                            is_current: self.signals.waiting.is_empty(),
                        });
                    }
                }
                NodeContent::QrCode(code) => painter.qr_code(node.inner(), code),
                NodeContent::Children | NodeContent::Image => {}
            }
        }
        field
    }
}

impl Painter<'_> {
    fn add(&mut self, shape: UiShape) {
        self.shapes.push((self.clip, shape));
    }

    fn panel(&mut self, zone: Rect, radius: f32, finish: PanelFill, color: Rgba) {
        if color[3] > 0 && !zone.is_empty() {
            self.add(UiShape::Panel { rect: zone, radius, fill: finish, color });
        }
    }

    fn surface(&mut self, zone: Rect, image: Option<Region>) {
        let look = self.look;
        let layer = |this: &mut Self, finish, paint| this.panel(zone, look.radius, finish, look.rgba(paint));
        if look.glow > 0.0 {
            layer(self, PanelFill::Blurred(look.glow), look.glow_color);
        }
        layer(self, PanelFill::Solid, look.background);
        if let Some(image) = image {
            self.nine_slices(zone, image);
        }
        layer(self, PanelFill::Solid, look.overlay);
        if look.border > 0.0 {
            layer(self, PanelFill::Rim(look.border), look.border_color);
        }
        layer(self, PanelFill::Rim((look.size / 11.0).round().max(1.0)), look.ring);
    }

    /// Corners that do not fit all shrink by the same factor.
    fn nine_slices(&mut self, zone: Rect, region: Region) {
        let look = self.look;
        let [left, top, ..] = region.texels;
        let texels = Rect::at(vec2(left.into(), top.into()), region.size());
        let lines = |whole: Rect, scale: f32| {
            let before = look.slice.before * scale;
            let after = look.slice.after * scale;
            let fit = (whole.size() / (before + after).max(Vec2::splat(0.001))).min(Vec2::ONE);
            [whole.min, whole.min + before * fit, whole.max - after * fit, whole.max]
        };
        let to = lines(zone, look.scale);
        let from = lines(texels, 1.0);
        for (column, row) in (0..9).map(|cell| (cell % 3, cell / 3)) {
            let cell = |lines: [Vec2; 4]| Rect {
                min: vec2(lines[column].x, lines[row].y),
                max: vec2(lines[column + 1].x, lines[row + 1].y),
            };
            let zone = cell(to);
            let texels = cell(from);
            let color = look.rgba(look.tint);
            if !zone.is_empty() && !texels.is_empty() {
                self.add(UiShape::Picture { rect: zone, image: AssetId(region.image), texels, color });
            }
        }
    }

    /// Makes a text that is centred vertically on `position`.
    fn text(&self, text: Arc<str>, position: Vec2) -> Text {
        let look = self.look;
        Text {
            color: look.rgba(look.color),
            align: look.text_align,
            rise: 0.5,
            fonts: look.font.clone(),
            outline: (look.outline > 0.0).then(|| (look.outline, look.rgba(look.outline_color))),
            shadow: (look.shadow != Vec2::ZERO).then(|| (look.shadow, look.rgba(look.shadow_color))),
            ..Text::plain(text, position, look.size)
        }
    }

    /// Paints a text input, and returns the caret's rectangle.
    fn field(
        &mut self,
        node: &Node,
        placeholder: &Arc<str>,
        editor: &mut LineEditor,
        measurer: &mut TextMeasurer,
    ) -> Rect {
        let look = self.look;
        let inner = node.inner();
        let (shown, composed) = editor.shown();
        let block = measurer.lay(&shown, look, None);
        let thin = (look.size / 14.0).round().max(1.0);
        let line = &block.lines[0];
        let room = (inner.size().x - thin).max(0.0);
        let caret = if node.state.has_focus { line.caret(composed.end) * look.size } else { 0.0 };
        editor.shift = editor.shift.min(line.width * look.size - room).max(caret - room).min(caret).max(0.0);
        let left = inner.min.x - editor.shift;
        let stretch = |from: f32, to: f32| Rect {
            min: vec2(left + from, inner.min.y),
            max: vec2(left + to, inner.max.y),
        };
        let stretches = |bytes| {
            line.selection_ranges(bytes)
                .into_iter()
                .map(|span| stretch(span.start * look.size, span.end * look.size))
        };

        self.clip = self.clip.within(Rect {
            min: vec2(inner.min.x, node.zone.min.y),
            max: vec2(inner.max.x, node.zone.max.y),
        });
        if node.state.has_focus && composed.is_empty() {
            for rect in stretches(editor.selected()) {
                self.panel(rect, 0.0, PanelFill::Solid, faded(look.rgba(Paint::Accent)));
            }
        }
        for Rect { min, max } in stretches(composed) {
            self.panel(
                Rect { min: vec2(min.x, max.y - thin), max },
                0.0,
                PanelFill::Solid,
                look.rgba(look.color),
            );
        }
        let mut text =
            Text { align: Align::Left, ..self.text(shown.as_str().into(), vec2(left, inner.center().y)) };
        if shown.is_empty() {
            text.text = placeholder.clone();
            text.color = faded(text.color);
        }
        self.add(UiShape::Text(text));
        stretch(caret, caret + thin)
    }

    /// Paints black on white, whatever the style is, with modules of a whole number of pixels.
    fn qr_code(&mut self, zone: Rect, code: &QrCode) {
        let side = code.side_with_quiet_zone() as f32;
        let module = (zone.size().min_element() / side).floor().max(1.0);
        let size = Vec2::splat(side * module);
        let corner = (zone.center() - size / 2.0).floor();
        self.panel(Rect::at(corner, size), 0.0, PanelFill::Solid, [255; 4]);
        for run in &code.dark_runs {
            let rect = Rect { min: corner + run.min * module, max: corner + run.max * module };
            self.panel(rect, 0.0, PanelFill::Solid, [0, 0, 0, 255]);
        }
    }

    fn scroll_bar(&mut self, node: &Node, scroll: f32) {
        let thickness = (self.look.size / 5.0).round().max(1.0);
        let track = node.zone.grown(-self.look.border - 1.0);
        let room = track.size().y;
        let length = (room * room / (room + node.overflow)).max(self.look.size).min(room);
        let top = track.min.y + (room - length) * (scroll / node.overflow).min(1.0);
        let thumb = Rect::at(vec2(track.max.x - thickness, top), vec2(thickness, length));
        self.panel(thumb, thickness, PanelFill::Solid, faded(self.look.rgba(self.look.color)));
    }
}

fn faded([red, green, blue, alpha]: Rgba) -> Rgba {
    [red, green, blue, alpha / 5 * 2]
}
