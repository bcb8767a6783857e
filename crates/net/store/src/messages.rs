//! The statements that post messages, read inboxes, and take messages out of them.

use std::collections::BTreeMap;

use gaggle_store_api::{INBOX_PAGE, Inbox, Receipt, StoreError, StoredMessage};

use crate::database::{Database, Row};

/// How many messages are in the inboxes that one transaction has posted to. Counting for each post would be slow.
pub(crate) type InboxSizes = BTreeMap<Inbox, usize>;

fn columns_of(inbox: &Inbox) -> (i64, &str) {
    match inbox {
        Inbox::Room(name) => (0, name),
        Inbox::Player(id) => (1, id),
    }
}

pub(crate) fn inbox_of(is_to_player: bool, recipient: &str) -> Inbox {
    if is_to_player { Inbox::Player(recipient.into()) } else { Inbox::Room(recipient.into()) }
}

pub(crate) fn post(
    database: &mut Database,
    sizes: &mut InboxSizes,
    sender: &str,
    inbox: &Inbox,
    text: &str,
) -> Result<(), StoreError> {
    let (is_to_player, recipient) = columns_of(inbox);
    let size = match sizes.get(inbox) {
        Some(&size) => size,
        None => {
            let sql = "SELECT count(*) FROM gaggle_messages WHERE is_set_aside = 0 AND is_to_player = $1 AND recipient = $2";
            database.run(sql, &[&is_to_player, &recipient])?[0].number(0) as usize
        }
    };
    let is_refused = size >= inbox.capacity();
    sizes.insert(inbox.clone(), size + usize::from(!is_refused));
    let (is_to_player, recipient) = if is_refused { (0, sender) } else { (is_to_player, recipient) };
    let sql = "INSERT INTO gaggle_messages (posted_at, is_to_player, recipient, data, is_refused) VALUES (NOW_MS, $1, $2, $3, $4)";
    database.run(sql, &[&is_to_player, &recipient, &text, &i64::from(is_refused)]).map(drop)
}

/// Adds an exported message. It gets a new number.
pub(crate) fn import(database: &mut Database, message: &StoredMessage) -> Result<(), StoreError> {
    let StoredMessage { posted_ms, inbox, text, is_refused, problem, .. } = message;
    let (is_to_player, recipient) = columns_of(inbox);
    let [is_refused, is_set_aside] = [*is_refused, problem.is_some()].map(i64::from);
    let problem = problem.as_deref().unwrap_or_default();
    let sql = "INSERT INTO gaggle_messages (posted_at, is_to_player, recipient, data, is_refused, is_set_aside, problem)
        VALUES ($1, $2, $3, $4, $5, $6, $7)";
    database
        .run(sql, &[posted_ms, &is_to_player, &recipient, &&**text, &is_refused, &is_set_aside, &problem])
        .map(drop)
}

pub(crate) fn settle(database: &mut Database, receipt: &Receipt) -> Result<(), StoreError> {
    let Receipt { number, posted_ms, problem, .. } = receipt;
    let found = match problem {
        Some(problem) => database.first(
            "UPDATE gaggle_messages SET is_set_aside = 1, problem = $3 WHERE number = $1 AND posted_at = $2 RETURNING number",
            &[number, posted_ms, problem],
        )?,
        None => database
            .first("DELETE FROM gaggle_messages WHERE number = $1 AND posted_at = $2 RETURNING number", &[number, posted_ms])?,
    };
    found.map(drop).ok_or(StoreError::Fenced)
}

pub(crate) fn read_inbox(database: &mut Database, inbox: &Inbox) -> Result<Vec<StoredMessage>, StoreError> {
    let (is_to_player, recipient) = columns_of(inbox);
    let sql = "SELECT number, posted_at, is_to_player, recipient, data, is_refused, is_set_aside, problem FROM gaggle_messages
        WHERE is_set_aside = 0 AND is_to_player = $1 AND recipient = $2 ORDER BY number LIMIT $3";
    Ok(database
        .run(sql, &[&is_to_player, &recipient, &(INBOX_PAGE as i64)])?
        .iter()
        .map(message_in)
        .collect())
}

pub(crate) fn read_all(database: &mut Database) -> Result<Vec<StoredMessage>, StoreError> {
    let sql = "SELECT number, posted_at, is_to_player, recipient, data, is_refused, is_set_aside, problem FROM gaggle_messages
        ORDER BY number";
    Ok(database.run(sql, &[])?.iter().map(message_in).collect())
}

fn message_in(row: &Row) -> StoredMessage {
    StoredMessage {
        number: row.number(0),
        posted_ms: row.number(1),
        inbox: inbox_of(row.number(2) != 0, row.text(3)),
        text: row.text(4).into(),
        is_refused: row.number(5) != 0,
        problem: (row.number(6) != 0).then(|| row.text(7).into()),
    }
}

pub(crate) fn waiting_inboxes(database: &mut Database, server: &str) -> Result<Vec<Inbox>, StoreError> {
    let rooms = "SELECT DISTINCT recipient FROM gaggle_messages WHERE is_set_aside = 0 AND is_to_player = 0";
    let players = "SELECT p.id FROM gaggle_leases l JOIN gaggle_players p ON p.lease = l.fence WHERE l.holder = $1
        AND EXISTS (SELECT 1 FROM gaggle_messages WHERE is_set_aside = 0 AND is_to_player = 1 AND recipient = p.id)";
    let mut inboxes =
        Vec::from_iter(database.run(rooms, &[])?.iter().map(|row| Inbox::Room(row.text(0).into())));
    inboxes.extend(database.run(players, &[&server])?.iter().map(|row| Inbox::Player(row.text(0).into())));
    Ok(inboxes)
}

pub(crate) fn retry_all(database: &mut Database) -> Result<(), StoreError> {
    database
        .run("UPDATE gaggle_messages SET is_set_aside = 0, problem = '' WHERE is_set_aside = 1", &[])
        .map(drop)
}
