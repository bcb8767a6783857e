//! The rooms of a game that is played alone or hosted where there are no threads, as in a browser.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gaggle_client::Client;
use gaggle_protocol::{Backup, LinkConditions};
use gaggle_rooms::{
    GameVersion, LocalListener, MemoryStore, OpenError, Policy, RestoredGame, RoomConfig, RoomManager,
    RoomObserver, RoomRunner, Services,
};
use gaggle_runtime::Game;
use gaggle_saves::SaveParts;
use gaggle_server::Server;
use gaggle_world::Stopwatch;

use crate::guest_connection::{Connection, GuestConnection};
use crate::local_players::LocalPlayers;
use crate::notices::Reporter;
use crate::transport::MemoryTransport;

/// A client that has left repeats its goodbye this often.
const GOODBYE_STEP: Duration = Duration::from_millis(50);
/// The server takes a client's last commands at the usual pace, for at most this many of those steps.
const MAX_GOODBYE_STEPS: u32 = 200;

/// The platform's clocks.
#[derive(Clone, Copy)]
pub struct Clocks {
    pub stopwatch: Option<Stopwatch>,
    /// Gives the milliseconds since 1970.
    pub utc_ms: fn() -> i64,
}

pub struct InlineServer {
    manager: RoomManager<Connection>,
    listener: LocalListener,
    /// The id of the local player, if they joined as a guest and have taken the game over.
    player_id: Option<Arc<str>>,
    has_guests: bool,
}

impl InlineServer {
    /// Starts the first room. The errors of the game's scripts go to `reporter`.
    pub fn start(
        game: Game,
        store: Arc<MemoryStore>,
        reporter: Reporter,
        clocks: Clocks,
    ) -> Result<Self, OpenError> {
        game.check_hub()?;
        let mut server = Self::new(game, store, reporter.clone(), clocks);
        if let Some(config) = server.manager.lease_first_room()? {
            server.manager.inline_rooms.push(open_room(config, &reporter)?);
        }
        Ok(server)
    }

    /// Goes on with the game of a host that has gone. The local player is the guest with this id.
    pub fn take_over(
        game: Game,
        backup: &Backup,
        player_id: Arc<str>,
        reporter: Reporter,
        clocks: Clocks,
    ) -> Result<Self, OpenError> {
        let restored = RestoredGame::read(backup, &game).map_err(OpenError::Other)?;
        let mut server = Self::new(game, restored.store.clone(), reporter.clone(), clocks);
        server.player_id = Some(player_id);
        for config in server.manager.lease_restored_rooms(restored)? {
            server.manager.inline_rooms.push(open_room(config, &reporter)?);
        }
        Ok(server)
    }

    fn new(game: Game, store: Arc<MemoryStore>, reporter: Reporter, clocks: Clocks) -> Self {
        let launcher =
            move |config| open_room(config, &reporter).inspect_err(|error| tracing::error!("{error}")).ok();
        let services = Services {
            stopwatch: clocks.stopwatch,
            date: Arc::new(clocks.utc_ms),
            ..Services::inline(store)
        };
        let version = GameVersion::of_game(game, [0; 32]);
        let manager = RoomManager::new(services, Policy::default(), version, Box::new(launcher));
        Self { manager, listener: LocalListener::default(), player_id: None, has_guests: false }
    }

    /// Lets guests in, who know the game by `hash`.
    pub fn open_to_guests(&mut self, hash: [u8; 32], max_players: usize) {
        self.has_guests = true;
        self.manager.policy.max_players = Some(max_players);
        self.manager.open_to_guests(hash);
    }

    /// While it is locked, only those who have played in this game can join.
    pub fn set_locked(&mut self, is_locked: bool) {
        self.manager.policy.is_locked = is_locked;
    }

    /// The guest has proved `player_id`.
    pub fn accept(
        &mut self,
        connection: Box<dyn GuestConnection>,
        player_id: Arc<str>,
        address: Option<IpAddr>,
        now: Duration,
    ) {
        self.manager.accept(Connection::Guest { connection, player_id, address }, now);
    }

    pub fn player_count(&self) -> usize {
        self.manager.player_count()
    }

    /// Returns a backup of the whole game if one is ready. Otherwise it starts to gather one, if one `is_wanted`.
    pub fn poll_backup(&mut self, is_wanted: bool) -> Option<Backup> {
        let backup = self.manager.take_backup();
        if backup.is_none() && is_wanted {
            self.manager.request_backup();
        }
        backup
    }

    pub fn connect(&self) -> MemoryTransport {
        MemoryTransport::new(0, LinkConditions::default(), self.listener.clone())
    }

    /// Runs the ticks that are due. Call it after each update of the players.
    pub fn advance(&mut self, now: Duration) {
        while let Some(link) = self.listener.accept() {
            self.manager.accept(Connection::Local { link, player_id: self.player_id.clone() }, now);
        }
        self.manager.advance(now);
    }

    /// Writes a checkpoint of every room to the store before it returns.
    pub fn flush(&mut self, now: Duration) {
        for room in &mut self.manager.inline_rooms {
            room.flush(now);
        }
    }

    /// Has the players leave, and saves. The page may be closing, so the rooms run ahead of the clock until they are empty. If it
    /// `hands_over`, it returns the backup from which a guest goes on.
    pub fn finish(
        &mut self,
        players: &mut LocalPlayers,
        mut now: Duration,
        hands_over: bool,
    ) -> Option<Backup> {
        players.leave();
        for _ in 0..MAX_GOODBYE_STEPS {
            // Its error only says that the player has left.
            players.exchange(now, &[]).ok();
            self.advance(now);
            let is_empty =
                self.manager.inline_rooms.iter().all(|room| room.server.player_ids().next().is_none());
            if is_empty || self.has_guests && players.clients().all(Client::is_settled) {
                break;
            }
            now += GOODBYE_STEP;
        }
        self.flush(now);
        if self.has_guests { self.dismiss_guests(now, hands_over) } else { None }
    }

    fn dismiss_guests(&mut self, mut now: Duration, hands_over: bool) -> Option<Backup> {
        if hands_over {
            self.manager.stop_with_backup(now);
        } else {
            self.manager.stop(now, Duration::ZERO);
        }
        for _ in 0..MAX_GOODBYE_STEPS {
            if self.manager.advance(now).is_some() {
                break;
            }
            now += GOODBYE_STEP;
        }
        self.manager.take_last_backup()
    }
}

fn open_room(
    config: RoomConfig<Connection>,
    reporter: &Reporter,
) -> Result<RoomRunner<Connection>, OpenError> {
    RoomRunner::open(config, Box::new(reporter.clone()))
}

impl RoomObserver for Reporter {
    fn opening(&mut self, server: &mut Server, _game: &Game, _parts: &SaveParts) -> Result<(), String> {
        server.rules.on_error = self.clone().into_handler();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use gaggle_assets::Memory;
    use gaggle_protocol::Identity;
    use gaggle_saves::SavePlan;
    use gaggle_world::Slot;
    use gaggle_world::builtin::ROOM_NAME;

    use super::*;

    /// A page that plays alone, and writes to its database only when it is told to.
    struct Page {
        store: Arc<MemoryStore>,
        solo: InlineServer,
        players: LocalPlayers,
        now: Duration,
    }

    impl Page {
        fn open(stored: &str, script: &str) -> Self {
            let files = [
                ("game.toml", "[game]\nplayer = \"hero\"\nscene = \"main\""),
                ("schema.toml", "[components.Purse]\ncoins = { type = \"u32\", saved = true }"),
                ("classes/hero.toml", "[Transform]\n[Purse]"),
                ("scenes/main.toml", ""),
                ("scenes/cave.toml", ""),
                ("server/it.luau", script),
            ];
            let game = Game::load(Arc::new(Memory::new(files))).unwrap_or_else(|errors| panic!("{errors}"));
            let store = Arc::new(MemoryStore::open(stored, &SavePlan::of(&game.project.schema)).unwrap().0);
            let mut players = LocalPlayers::new(game.clone());
            let solo = InlineServer::start(
                game,
                store.clone(),
                players.reporter(),
                Clocks { stopwatch: None, utc_ms: || 0 },
            )
            .unwrap();
            players.seat(Identity::local("Ann", 1), solo.connect()).unwrap();
            Self { store, solo, players, now: Duration::ZERO }
        }

        /// Plays for a second, and returns the player's room and coins.
        fn play(&mut self) -> (String, u32) {
            for _ in 0..50 {
                self.now += Duration::from_millis(20);
                self.players.exchange(self.now, &[]).unwrap();
                self.solo.advance(self.now);
            }
            let world = &self.players.client_mut(0).world;
            let coins = world.get(world.me.unwrap(), world.schema().find_field("Purse.coins").unwrap());
            (world.field::<Arc<str>>(Slot::RESOURCES, ROOM_NAME).unwrap().to_string(), coins.unwrap())
        }
    }

    #[test]
    fn a_script_gets_its_saved_event_only_once_the_page_has_written_the_save() {
        let script = "on.PlayerJoined(function() world.save('joined') end)
            on.Saved(function() for _, e in world.all({ 'Purse' }) do e.Purse.coins += 1 end end)";
        let mut page = Page::open("{}", script);
        assert_eq!(page.play().1, 0);
        assert!(page.store.take_writes().is_some());
        assert_eq!(page.play().1, 0);
        page.store.confirm_writes();
        assert_eq!(page.play().1, 1);
    }

    #[test]
    fn a_player_changes_rooms_while_nothing_can_be_written_and_a_closing_page_saves_at_once() {
        let script = "on.PlayerJoined(function(event)
            event.player.Purse.coins += 1
            if world.Room.name == 'main' then world.save('joined') event.player:send_to('cave') end
        end)
        on.PlayerLeft(function(event) event.player.Purse.coins += 10 end)";
        let mut page = Page::open("{}", script);
        assert_eq!(page.play(), ("cave".into(), 12));
        page.solo.finish(&mut page.players, page.now, false);
        assert_eq!(Page::open(&page.store.to_json(), script).play(), ("cave".into(), 23));
    }
}
