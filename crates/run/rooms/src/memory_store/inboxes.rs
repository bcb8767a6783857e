//! The inboxes and the lasting bans of a store in memory. Each message and each ban is also one of its entries.

use std::collections::BTreeMap;

use gaggle_store_api::{Ban, INBOX_PAGE, Inbox, Login, Receipt, StoreAction, StoredMessage};

use super::state::StoreState;
use super::to_json;

/// Each of these starts a key.
const MESSAGE: &str = "message ";
const BAN: &str = "ban ";

#[derive(Default)]
pub(super) struct Inboxes {
    waiting: BTreeMap<Inbox, BTreeMap<i64, StoredMessage>>,
    set_aside: Vec<StoredMessage>,
    last_number: i64,
    bans: Vec<Ban>,
}

impl Inboxes {
    pub fn read(&self, inbox: &Inbox) -> Vec<StoredMessage> {
        self.waiting.get(inbox).into_iter().flat_map(BTreeMap::values).take(INBOX_PAGE).cloned().collect()
    }

    pub fn has_messages(&self, inbox: &Inbox) -> bool {
        self.waiting.contains_key(inbox)
    }

    pub fn of_rooms(&self) -> impl Iterator<Item = &Inbox> {
        self.waiting.keys().take_while(|inbox| matches!(inbox, Inbox::Room(_)))
    }

    /// Oldest first.
    pub fn messages(&self) -> Vec<StoredMessage> {
        let all = self.waiting.values().flat_map(BTreeMap::values).chain(&self.set_aside);
        let mut by_number = BTreeMap::new();
        for message in all {
            by_number.insert(message.number, message.clone());
        }
        by_number.into_values().collect()
    }

    pub fn bans(&self) -> &[Ban] {
        &self.bans
    }

    pub fn ban_of(&self, login: &Login) -> Option<Ban> {
        let covers =
            |ban: &&Ban| ban.player == login.id || !ban.address.is_empty() && ban.address == login.address;
        self.bans.iter().filter(covers).max_by_key(|ban| ban.until_ms).cloned()
    }
}

impl StoreState {
    /// Reads the messages and the bans among the entries. `rename` gives each room's current name.
    pub fn index_entries(&mut self, rename: &dyn Fn(&str) -> String) -> Result<(), String> {
        let damaged = |cause| format!("it is damaged: {cause}");
        for (key, text) in self.entries.all.clone().iter().filter(|(key, _)| !key.contains('\n')) {
            if key.starts_with(MESSAGE) {
                let mut message: StoredMessage = serde_json::from_slice(text.as_bytes()).map_err(damaged)?;
                if let Inbox::Room(name) = &mut message.inbox {
                    *name = rename(name);
                }
                self.add_message(message);
            } else if key.starts_with(BAN) {
                self.add_ban(serde_json::from_slice(text.as_bytes()).map_err(damaged)?);
            }
        }
        Ok(())
    }

    pub fn carry_out(&mut self, room: &str, action: StoreAction) {
        match action {
            StoreAction::Post(inbox, text) => {
                let is_refused =
                    self.inboxes.waiting.get(&inbox).is_some_and(|all| all.len() >= inbox.capacity());
                let inbox = if is_refused { Inbox::Room(room.into()) } else { inbox };
                let number = self.inboxes.last_number.saturating_add(1);
                self.add_message(StoredMessage {
                    number,
                    posted_ms: 0,
                    inbox,
                    text,
                    is_refused,
                    problem: None,
                });
            }
            StoreAction::Receipt(receipt) => self.settle(receipt),
            StoreAction::Ban(ban) => self.add_ban(ban),
            StoreAction::Unban(player) => {
                self.inboxes.bans.retain(|ban| ban.player != player);
                self.entries.set(format!("{BAN}{player}"), None);
            }
            StoreAction::ResetRoom(parts) => {
                for name in self.entries.parts_of(room).keys() {
                    self.entries.set_part(room, name, None);
                }
                for (name, text) in parts {
                    self.entries.set_part(room, &name, Some(text));
                }
            }
        }
    }

    pub fn add_message(&mut self, message: StoredMessage) {
        self.entries.set(format!("{MESSAGE}{}", message.number), Some(to_json(&message)));
        let inboxes = &mut self.inboxes;
        inboxes.last_number = inboxes.last_number.max(message.number);
        match message.problem {
            Some(_) => inboxes.set_aside.push(message),
            None => {
                _ = inboxes.waiting.entry(message.inbox.clone()).or_default().insert(message.number, message)
            }
        }
    }

    fn settle(&mut self, Receipt { inbox, number, problem, .. }: Receipt) {
        let Some(messages) = self.inboxes.waiting.get_mut(&inbox) else { return };
        let Some(message) = messages.remove(&number) else { return };
        if messages.is_empty() {
            self.inboxes.waiting.remove(&inbox);
        }
        self.entries.set(format!("{MESSAGE}{number}"), None);
        if problem.is_some() {
            self.add_message(StoredMessage { problem, ..message });
        }
    }

    pub fn retry_messages(&mut self) {
        for message in std::mem::take(&mut self.inboxes.set_aside) {
            self.add_message(StoredMessage { problem: None, ..message });
        }
    }

    pub fn add_ban(&mut self, mut ban: Ban) {
        let bans = &mut self.inboxes.bans;
        if let Some(at) = bans.iter().position(|old| old.player == ban.player) {
            let old = bans.swap_remove(at);
            if ban.address.is_empty() {
                ban.address = old.address;
            }
        }
        self.entries.set(format!("{BAN}{}", ban.player), Some(to_json(&ban)));
        bans.push(ban);
    }
}
