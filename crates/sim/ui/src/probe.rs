//! Lets tests inspect the last frame.

use gaggle_present::Rect;

use crate::Ui;
use crate::tree::{NodeContent, ancestors, subtree};

impl Ui {
    fn text_at(&self, index: usize) -> Option<&str> {
        match &self.shown[index].content {
            NodeContent::Text(text) => Some(text),
            NodeContent::TextInput(placeholder) => {
                let typed = &self.memory.get(&self.shown[index - self.shown[index].up].id)?.editor.text;
                Some(if typed.is_empty() { placeholder } else { typed })
            }
            NodeContent::Children | NodeContent::Image | NodeContent::QrCode(_) => None,
        }
    }

    /// All texts in the order of their declaration, whether or not they are scrolled into view.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.shown.len()).filter_map(|index| self.text_at(index))
    }

    /// The first text of the widget that has the focus.
    pub fn focused_text(&self) -> Option<&str> {
        subtree(&self.shown, self.index_of(self.focus)?).find_map(|index| self.text_at(index))
    }

    pub fn is_typing(&self) -> bool {
        self.typing().is_some()
    }

    /// Finds a text, and prefers one in a widget that the player can reach.
    fn find_text(&self, text: &str) -> Option<usize> {
        let has_text = |&index: &usize| self.text_at(index) == Some(text);
        let is_in_widget = |&index: &usize| self.shown[self.widget_of(index)].is_widget();
        self.scope().filter(has_text).find(is_in_widget).or_else(|| (0..self.shown.len()).find(has_text))
    }

    fn widget_of(&self, index: usize) -> usize {
        ancestors(&self.shown, index).find(|&outer| self.shown[outer].is_widget()).unwrap_or(index)
    }

    /// The rectangles of the text and of its whole widget.
    pub fn zones_of(&self, text: &str) -> Option<[Rect; 2]> {
        self.find_text(text).map(|index| [index, self.widget_of(index)].map(|index| self.shown[index].zone))
    }

    /// Makes the next frame scroll the text into view.
    pub fn seek(&mut self, text: &str) {
        let hidden =
            self.find_text(text).filter(|&index| self.shown[index].visible() != self.shown[index].zone);
        self.scroll_target = hidden.map(|index| self.shown[self.widget_of(index)].id);
    }
}
