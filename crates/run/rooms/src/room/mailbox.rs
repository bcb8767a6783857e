//! Reads a room's inboxes for its server, and turns what becomes of each message into a receipt.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gaggle_server::{Delivery, DeliveryOutcome, Server};
use gaggle_store_api::{INBOX_PAGE, Inbox, Receipt, RoomStore, StoreAction, StoreError, StoredMessage};

use super::status::RoomStatus;
use crate::executor::Task;
use crate::services::Services;

/// The text of the message that `world.delete_room` posts. A game's messages are JSON objects.
pub(super) const DELETE: &str = "\"delete the room\"";

/// An inbox, with the fence under which the room had it when it was read.
type Page = (Inbox, i64, Vec<StoredMessage>);

#[derive(Default)]
pub(super) struct Mailbox {
    /// The inboxes that may have new messages.
    pub woken: BTreeSet<Inbox>,
    /// The inboxes that had more than a page. The rest can be read once some receipts have been written.
    unfinished: Vec<Inbox>,
    reading: Option<Task<Result<Vec<Page>, StoreError>>>,
    /// The messages that the server has been given, by their numbers. A read returns each until its receipt is written.
    taken: BTreeMap<i64, Receipt>,
    /// The messages whose receipts have been written. A read that began before that may still return them.
    settled: Vec<i64>,
    /// The request to delete the room, once it has come. The messages behind it are for the next room of this name.
    pub deletion: Option<Receipt>,
}

impl Mailbox {
    /// Whether the room must stay open for its messages.
    pub fn is_busy(&self, server: &Server) -> bool {
        self.reading.is_some() || !server.inbox.waiting.is_empty() || !self.unfinished.is_empty()
    }

    /// Gives the server the messages that have been read.
    pub fn deliver(&mut self, server: &mut Server, status: &RoomStatus) {
        let Some(pages) = self.reading.as_ref().and_then(Task::poll) else { return };
        self.reading = None;
        // After a failure, the manager's next sweep wakes the inboxes again.
        for (inbox, fence, messages) in pages.unwrap_or_default() {
            // A player who has been away meanwhile may have had these messages in another room.
            if status.fence_of(&inbox) != Some(fence) {
                continue;
            }
            if messages.len() == INBOX_PAGE && !self.unfinished.contains(&inbox) {
                self.unfinished.push(inbox.clone());
            }
            let player = if let Inbox::Player(id) = &inbox { Some(Arc::from(id.as_str())) } else { None };
            for StoredMessage { number, posted_ms, inbox, text, is_refused, .. } in messages {
                if self.deletion.is_some() || self.taken.contains_key(&number) {
                    continue;
                }
                let receipt = Receipt { inbox, number, posted_ms, problem: None };
                if *text == *DELETE && !is_refused {
                    self.deletion = Some(receipt);
                    continue;
                }
                self.taken.insert(number, receipt);
                server.inbox.waiting.push_back(Delivery {
                    number: Some(number),
                    player: player.clone(),
                    text,
                    is_refused,
                });
            }
        }
    }

    /// Starts to read the inboxes that have been woken, unless the server has enough to do.
    pub fn start_reading(&mut self, server: &Server, status: &RoomStatus, services: &Services) {
        if self.woken.is_empty() || self.reading.is_some() || server.inbox.waiting.len() >= INBOX_PAGE {
            return;
        }
        let mut inboxes = Vec::new();
        self.woken.retain(|inbox| {
            let Some(fence) = status.fence_of(inbox) else { return false };
            let is_joining = matches!(inbox, Inbox::Player(id) if !server.has_joined(id));
            if !is_joining {
                inboxes.push((inbox.clone(), fence));
            }
            is_joining
        });
        if inboxes.is_empty() {
            return;
        }
        for number in self.settled.drain(..) {
            self.taken.remove(&number);
        }
        let read =
            |store: &dyn RoomStore, (inbox, fence)| store.read_inbox(&inbox).map(|page| (inbox, fence, page));
        self.reading =
            Some(services.with_store(move |store| inboxes.into_iter().map(|one| read(store, one)).collect()));
    }

    /// Adds a receipt to `actions` for each message that the server is done with.
    pub fn take_receipts(
        &mut self,
        server: &mut Server,
        services: &Services,
        actions: &mut Vec<StoreAction>,
    ) {
        for (number, outcome) in server.inbox.outcomes.drain(..) {
            let problem = match outcome {
                DeliveryOutcome::Returned => {
                    self.taken.remove(&number);
                    continue;
                }
                DeliveryOutcome::Handled => {
                    services.metrics.messages.increment();
                    None
                }
                DeliveryOutcome::SetAside(why) => {
                    services.report_set_aside(&why);
                    // PostgreSQL's text cannot hold a NUL.
                    Some(why.replace('\0', " "))
                }
            };
            if let Some(receipt) = self.taken.get(&number) {
                actions.push(StoreAction::Receipt(Receipt { problem, ..receipt.clone() }));
            }
        }
    }

    pub fn note_written(&mut self, actions: &[StoreAction]) {
        for action in actions {
            if let StoreAction::Receipt(receipt) = action {
                self.settled.push(receipt.number);
            }
        }
        if !actions.is_empty() {
            self.woken.extend(self.unfinished.drain(..));
        }
    }
}
