//! The web runtime, which is compiled in if `scripts/build-web` ran first.

use std::path::Path;

use include_dir::{Dir, include_dir};

static BUILT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../web/dist");

pub const PAGE: &str = "index.html";

#[derive(Clone, Copy)]
pub struct WebPlayer {
    template: &'static str,
    folder: &'static Dir<'static>,
}

impl WebPlayer {
    pub fn built_in() -> Option<Self> {
        Some(Self { template: BUILT.get_file(PAGE)?.contents_utf8()?, folder: BUILT.dirs().next()? })
    }

    pub fn page(&self, page: &Page) -> String {
        page.fill(self.template)
    }

    /// The folder of the page's other files, which is named by their hash.
    pub fn folder(&self) -> &'static Path {
        self.folder.path()
    }

    pub fn files(&self) -> impl Iterator<Item = (&'static str, &'static [u8])> + use<> {
        self.folder.files().filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents())))
    }
}

/// What differs from one game's page to another's. With no pack, link or relay, the page joins the server that
/// it came from.
#[derive(Default)]
pub struct Page<'a> {
    pub title: &'a str,
    /// The file that holds a whole game, to play alone.
    pub pack: &'a str,
    /// The link to join.
    pub server: &'a str,
    /// The relay at which codes are looked up and games are hosted.
    pub relay: &'a str,
    /// The file that holds what a host's guests download, apart from the assets.
    pub bundle: &'a str,
}

impl Page<'_> {
    /// A fallback page that says how to join natively, and how to build the player.
    pub fn without_player(&self) -> String {
        self.fill(include_str!("no_player.html"))
    }

    fn fill(&self, template: &str) -> String {
        let mut page = template.to_owned();
        let Self { title, pack, server, relay, bundle } = *self;
        let values = [
            ("{title}", title),
            ("{pack}", pack),
            ("{server}", server),
            ("{relay}", relay),
            ("{bundle}", bundle),
        ];
        for (placeholder, text) in values {
            page = page.replace(placeholder, &escape(text));
        }
        page
    }
}

/// Escapes text for an element or a quoted attribute, and so that it is never taken for a placeholder.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('{', "&#123;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_the_player_a_page_says_how_to_get_it() {
        let page = Page { title: "<b>\"{pack}", ..Page::default() }.without_player();
        assert!(page.contains("<h1>&lt;b>&quot;&#123;pack}</h1>"), "{page}");
        assert!(page.contains("gaggle join") && page.contains("scripts/build-web"));
    }
}
