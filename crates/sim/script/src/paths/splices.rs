//! Changes to a script's text that leave every line at its number.

use std::ops::Range;

use luau_syntax::location::Location;

/// A range of the text, in bytes.
pub(super) type Span = Range<usize>;

struct Splice {
    replaced: Span,
    /// Orders the splices at one offset, so that what they open and close nests as their nodes do.
    rank: (bool, usize),
    text: String,
}

pub(super) struct Splices<'a> {
    source: &'a str,
    line_starts: Vec<usize>,
    all: Vec<Splice>,
}

impl<'a> Splices<'a> {
    pub fn new(source: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { source, line_starts, all: Vec::new() }
    }

    pub fn span(&self, Location { begin, end }: Location) -> Span {
        let [start, end] = [begin, end].map(|at| self.line_starts[at.line as usize] + at.column as usize);
        start..end
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span]
    }

    /// Replaces the text from the start of a node to `until`.
    pub fn open(&mut self, node: &Span, until: usize, text: impl Into<String>) {
        self.all.push(Splice { replaced: node.start..until, rank: (true, !node.end), text: text.into() });
    }

    /// Replaces text of a node that follows one of its children.
    pub fn follow(&mut self, node: &Span, replaced: Span, text: impl Into<String>) {
        self.all.push(Splice { replaced, rank: (false, !node.start), text: text.into() });
    }

    pub fn close(&mut self, node: &Span, text: impl Into<String>) {
        self.follow(node, node.end..node.end, text);
    }

    /// Returns `None` if nothing changes.
    pub fn finish(mut self) -> Option<String> {
        if self.all.is_empty() {
            return None;
        }
        self.all.sort_by_key(|splice| (splice.replaced.start, splice.rank));
        let mut out = String::new();
        let mut copied = 0;
        for Splice { replaced, text, .. } in self.all {
            out += &self.source[copied..replaced.start];
            out += &text;
            copied = replaced.end;
            out.extend(self.source[replaced].matches('\n'));
        }
        Some(out + &self.source[copied..])
    }
}
