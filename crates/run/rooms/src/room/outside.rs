//! Connects a room's rules to what is outside the room: the date, the other rooms, the store's inboxes and HTTP.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gaggle_server::{Delivery, Server};
use gaggle_store_api::{Ban, HUB, Inbox, StoreAction};
use gaggle_world::builtin::FIRST_ROOM;
use gaggle_world::http::{HttpRequest, HttpSettings};
use gaggle_world::{Address, EntityId, Request, RoomListing};

use super::mailbox::DELETE;
use super::{Room, RoomState};
use crate::connection::RoomConnection;
use crate::exchange::{Notice, RoomOrder};
use crate::routing::ban_message;
use crate::services::HttpCallback;

/// A room that has this many messages to all rooms waiting drops further ones.
const MAX_BROADCASTS: usize = 10_000;

impl<C: RoomConnection> Room<C> {
    /// Gives the server all that has come for its next tick. Call it before the server starts, too.
    pub fn look_outside(&mut self, server: &mut Server) {
        // A test's script may have made some between ticks.
        self.take_requests(server);
        let surroundings = &mut server.surroundings;
        surroundings.utc_ms = (self.services.date)();
        surroundings.is_outbox_full = self.saver.is_backed_up();
        let view = self.services.exchange.view();
        surroundings.rooms = view.rooms.clone();
        if let Some((schema, values)) = &view.values
            && Arc::ptr_eq(schema, server.world.schema())
            && !server.world.outside.is_hub
        {
            surroundings.game_values = values.clone();
        }
        drop(view);
        while let Some(answer) = self.status.answers.pop() {
            server.answers.push(answer);
        }
        if matches!(self.state, RoomState::Open { .. }) {
            self.mailbox.start_reading(server, &self.status, &self.services);
            self.mailbox.deliver(server, &self.status);
        }
    }

    pub(super) fn hear(&mut self, server: &mut Server, notice: Notice) {
        match notice {
            Notice::Mail(inbox) => _ = self.mailbox.woken.insert(inbox),
            Notice::Broadcast(text) if server.inbox.waiting.len() < MAX_BROADCASTS => {
                server.inbox.waiting.push_back(Delivery {
                    number: None,
                    player: None,
                    text,
                    is_refused: false,
                });
            }
            Notice::Broadcast(_) => {}
            Notice::Banned(ban) => server.kick(&ban.player, &ban_message(&ban, (self.services.date)())),
        }
    }

    /// Passes on what the rules have done. A checkpoint must not be taken without it.
    pub(super) fn report_outside(&mut self, server: &mut Server) {
        // First, so that a room which hears from the hub sees the values that the hub had then.
        if server.world.outside.is_hub && !self.is_closed() {
            self.publish_game_values(server);
        }
        self.take_requests(server);
        self.mailbox.take_receipts(server, &self.services, &mut self.saver.actions);
        let is_open = matches!(self.state, RoomState::Open { .. });
        if is_open && self.mailbox.deletion.is_some() && server.inbox.waiting.is_empty() {
            tracing::info!("the room is deleted");
            server.send_everyone_to(Some(FIRST_ROOM.into()));
            self.is_deleted = true;
            self.state = RoomState::Emptying;
        }
        self.publish_listing(server);
    }

    fn publish_game_values(&self, server: &Server) {
        let (schema, values) = (server.world.schema(), server.world.game_values());
        let old = self.services.exchange.view().values.clone();
        if old.is_none_or(|(old_schema, old)| !Arc::ptr_eq(&old_schema, schema) || old != values) {
            self.services.exchange.view().values = Some((schema.clone(), values));
        }
    }

    fn publish_listing(&self, server: &Server) {
        let is_listed = matches!(self.state, RoomState::Open { .. }) && !server.world.outside.is_hub;
        let listing = is_listed.then(|| RoomListing::of(&server.world, server.player_ids().count() as u32));
        let mut published = self.status.listing();
        if *published != listing {
            *published = listing;
            self.services.exchange.has_new_listings.store(true, Relaxed);
        }
    }

    fn take_requests(&mut self, server: &mut Server) {
        for request in std::mem::take(&mut server.world.outside.requests) {
            if !self.is_closed() {
                self.carry_out(server, request);
            }
        }
    }

    fn carry_out(&mut self, server: &mut Server, request: Request) {
        let exchange = &self.services.exchange;
        let action = match request {
            Request::Post { to, message } => {
                let text = server.save_state.plan.write_message(&message);
                let inbox = match to {
                    Address::Hub => Inbox::Room(HUB.into()),
                    Address::Room(name) => Inbox::Room(name),
                    Address::Player(id) => Inbox::Player(id),
                    Address::AllRooms => return exchange.notices.push(Notice::Broadcast(text)),
                };
                StoreAction::Post(inbox, text)
            }
            Request::DeleteRoom(name) => StoreAction::Post(Inbox::Room(name), DELETE.into()),
            Request::CreateRoom { name, entity } => {
                return exchange.orders.push(RoomOrder { asker: self.status.clone(), name, entity });
            }
            Request::Ban { player, reason, until_ms } => {
                let address =
                    server.address_to_ban(&player).map(|address| address.to_string()).unwrap_or_default();
                let ban = Ban { player, address, reason, until_ms };
                server.kick(&ban.player, &ban_message(&ban, server.surroundings.utc_ms));
                StoreAction::Ban(ban)
            }
            Request::Unban(player) => StoreAction::Unban(player),
            Request::Http { name, entity, request } => return self.send_http(server, name, entity, *request),
        };
        self.saver.add_action(action);
    }

    fn send_http(&self, server: &Server, name: Arc<str>, entity: Option<EntityId>, request: HttpRequest) {
        let answers = self.status.answers.clone();
        let done: HttpCallback =
            Box::new(move |outcome| answers.push(gaggle_world::http::answer(name, entity, outcome)));
        let settings = server.world.schema().attached::<Arc<HttpSettings>>().cloned().unwrap_or_default();
        match &self.services.http {
            Some(send) => send(settings, request, done),
            None => done(Err(
                "HTTP is not available in a browser, or in a game that was taken over from its host".into(),
            )),
        }
    }
}
