//! A database as running rooms use it. Each call is one transaction.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gaggle_store_api::{
    FleetMember, Heartbeat, Inbox, Journal, LeaseTransaction, RoomStore, StoreContents, StoreError,
    StoredMessage,
};

use crate::database::TransactionKind;
use crate::leases::SqlLeases;
use crate::messages::InboxSizes;
use crate::store::Store;
use crate::{checkpoint, contents, fleet, messages, segments};

impl Store {
    /// Gives the serial that the store had for each journal.
    fn write_together(&self, journals: &[&Journal]) -> Vec<Result<i64, StoreError>> {
        let outcome = self.transact(TransactionKind::Write, |database| {
            let mut sizes = InboxSizes::new();
            journals
                .iter()
                .map(|journal| checkpoint::write(database, &self.id, journal, &mut sizes))
                .collect()
        });
        match outcome {
            Ok(serials) => Vec::into_iter(serials).map(Ok).collect(),
            Err(error) if journals.len() == 1 => vec![Err(error)],
            // One room's lost lease must not fail the others.
            Err(StoreError::Fenced) => journals.chunks(1).flat_map(|one| self.write_together(one)).collect(),
            Err(error) => journals.iter().map(|_| Err(StoreError::Failed(error.to_string()))).collect(),
        }
    }
}

impl RoomStore for Store {
    fn with_leases(&self, work: &mut LeaseTransaction) -> Result<(), StoreError> {
        self.transact(TransactionKind::Exclusive, |database| {
            fleet::free_expired_leases(database, &self.id, self.lease)?;
            work(&mut SqlLeases { database, server: &self.id })
        })
    }

    fn write(&self, journal: &mut Journal) -> Result<i64, StoreError> {
        if journal.confirmed == journal.serial {
            return Ok(0);
        }
        let stored = if journal.has_new_actions() {
            self.group_commit.write(journal, |journals| self.write_together(journals))?
        } else {
            self.write_together(&[journal]).remove(0)?
        };
        let lost = (journal.confirmed - stored).max(0);
        journal.confirm(self.is_shared());
        Ok(lost)
    }

    fn close_room(&self, room: &str, fence: i64) -> Result<(), StoreError> {
        self.transact(TransactionKind::Write, |database| {
            let sql = "DELETE FROM gaggle_leases WHERE room = $1 AND fence = $2 RETURNING fence";
            if database.first(sql, &[&room, &fence])?.is_some() {
                segments::drop_unused(database, room)?;
            }
            let unsaved = "DELETE FROM gaggle_players WHERE lease = $1 AND data = '' AND is_sent = 0";
            database.run(unsaved, &[&fence]).map(drop)
        })
    }

    fn retire(&self) -> Result<(), StoreError> {
        self.transact(TransactionKind::Write, |database| {
            database.run("DELETE FROM gaggle_leases WHERE holder = $1", &[&self.id])?;
            database.run("DELETE FROM gaggle_bans WHERE holder = $1", &[&self.id])?;
            database.run("DELETE FROM gaggle_servers WHERE id = $1", &[&self.id]).map(drop)
        })
    }

    fn contents(&self) -> Result<StoreContents, StoreError> {
        self.transact(TransactionKind::Read, contents::read)
    }

    fn parts_of(&self, room: &str) -> Result<BTreeMap<String, Arc<str>>, StoreError> {
        self.transact(TransactionKind::Read, |database| segments::parts_of(database, room))
    }

    fn read_inbox(&self, inbox: &Inbox) -> Result<Vec<StoredMessage>, StoreError> {
        self.with(|database| messages::read_inbox(database, inbox))
    }

    fn waiting_inboxes(&self) -> Result<Vec<Inbox>, StoreError> {
        self.with(|database| messages::waiting_inboxes(database, &self.id))
    }

    fn retry_messages(&self) -> Result<(), StoreError> {
        self.with(messages::retry_all)
    }

    fn exchange_notices(&self, outgoing: Option<&str>) -> Result<Vec<String>, StoreError> {
        self.with(|database| fleet::exchange_notices(database, &self.id, outgoing))
    }

    fn fleet_timeout(&self) -> Option<Duration> {
        self.is_shared().then_some(self.lease)
    }

    fn heartbeat(&self, member: &FleetMember) -> Result<Heartbeat, StoreError> {
        self.with_spare(|database| fleet::heartbeat(database, &self.id, self.lease, member))
    }
}
