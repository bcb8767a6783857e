//! An exported game and the ways to play it, which the command line and the start screen share.

use std::net::Ipv4Addr;
use std::path::Path;

use gaggle::Game;
use gaggle::host::{
    Hosting, ListenServer, Pacing, Package, PackageContents, Saves, Session, StartError, Tools,
};
use gaggle::protocol::LinkConditions;

use super::arguments::Arguments;
use crate::cli::failure::Failure;
use crate::cli::hosting::listen;
use gaggle::transport::local_network_address;

/// An exported game, with the arguments that it was started with.
pub struct ExportedGame<'a> {
    pub file: &'a Path,
    pub package: Package,
    pub arguments: Arguments,
}

/// A hosted game whose port and saves are open, but which has not started.
pub struct PendingHost {
    pub listen_server: ListenServer,
    hosting: Hosting,
    tools: Tools,
}

impl ExportedGame<'_> {
    /// The link of an export that only joins.
    pub fn own_server(&self) -> Option<&str> {
        match &self.package.contents {
            PackageContents::Link(link) => Some(link),
            PackageContents::Game(_) => None,
        }
    }

    pub fn game(&self) -> Result<&Game, Failure> {
        match &self.package.contents {
            PackageContents::Game(game) => Ok(game),
            PackageContents::Link(_) => {
                Err(Failure::Usage("this game is played only on its server, with `join`".into()))
            }
        }
    }

    pub fn alone(&self, pacing: Pacing) -> Result<Session, Failure> {
        let session =
            Session::alone(self.game()?.clone(), 1, pacing, LinkConditions::default(), self.tools()?)?;
        Ok(session.with_hosting(self.hosting()?, None))
    }

    pub fn relay(&self) -> Option<String> {
        self.arguments.relay.or(self.package.relay.as_deref())
    }

    fn hosting(&self) -> Result<Hosting, Failure> {
        self.arguments
            .hosting
            .hosting(self.relay(), || local_network_address().unwrap_or(Ipv4Addr::LOCALHOST.into()))
    }

    /// Opens the saves, and returns what opens the game to others. That may wait for a relay.
    pub fn opener(
        &self,
        is_public: bool,
    ) -> Result<impl FnOnce() -> Result<PendingHost, StartError> + Send + use<>, Failure> {
        let hosting = self.hosting()?;
        let mut listed = hosting.clone();
        if let Some(relay) = listed.relay.as_mut().filter(|_| is_public) {
            relay.public_title.get_or_insert_default();
        }
        let game = self.game()?.clone();
        let tools = self.tools()?;
        Ok(move || Ok(PendingHost { listen_server: listen(&game, listed, &tools)?, hosting, tools }))
    }

    pub fn host(
        &self,
        PendingHost { listen_server, hosting, tools }: PendingHost,
        name: Option<&str>,
    ) -> Result<Session, Failure> {
        Ok(Session::host(self.game()?.clone(), name.unwrap_or("Host"), listen_server, tools)?
            .with_hosting(hosting, None))
    }

    fn tools(&self) -> Result<Tools, Failure> {
        self.arguments.saves.tools(self.game()?, self.file, Saves::LEASE)
    }
}
