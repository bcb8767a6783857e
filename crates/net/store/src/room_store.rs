//! A database as running rooms use it. Each call is one transaction.

use std::time::Duration;

use gaggle_store_api::{
    FleetMember, Heartbeat, Journal, LeaseTransaction, RoomStore, StoreContents, StoreError,
};

use crate::database::TransactionKind;
use crate::leases::SqlLeases;
use crate::store::Store;
use crate::{checkpoint, contents, fleet};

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
        let stored =
            self.transact(TransactionKind::Write, |database| checkpoint::write(database, &self.id, journal))?;
        let lost = (journal.confirmed - stored).max(0);
        journal.confirm(self.is_shared());
        Ok(lost)
    }

    fn close_room(&self, room: &str, fence: i64) -> Result<(), StoreError> {
        self.transact(TransactionKind::Write, |database| {
            database.run("DELETE FROM gaggle_leases WHERE room = $1 AND fence = $2", &[&room, &fence])?;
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

    fn fleet_timeout(&self) -> Option<Duration> {
        self.is_shared().then_some(self.lease)
    }

    fn heartbeat(&self, member: &FleetMember) -> Result<Heartbeat, StoreError> {
        self.with_spare(|database| fleet::heartbeat(database, &self.id, self.lease, member))
    }
}
