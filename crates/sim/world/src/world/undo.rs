//! Transactions: changes take effect at once, and a log can take them back.

use super::memory::event_bytes;
use super::{Header, InactiveFields, World};
use crate::{ComponentId, Edit, EntityId, FieldId, Slot, Value};

/// The capacity that the log keeps between calls.
const KEPT_ENTRIES: usize = 1 << 18;

pub(super) enum Undo {
    Wrote {
        slot: Slot,
        field: FieldId,
        old: Value,
    },
    WroteElement {
        slot: Slot,
        field: FieldId,
        index: usize,
        old: Value,
    },
    Edited {
        slot: Slot,
        field: FieldId,
        inverse: Edit,
    },
    Raised,
    Requested {
        bytes: usize,
    },
    TookId,
    Inserted(Slot),
    Reshaped(Slot, Header),
    Linked(Slot, ComponentId),
    /// The row keeps its values until the transaction commits.
    Unlinked {
        slot: Slot,
        component: ComponentId,
        row: u32,
    },
    SetInactiveFields(EntityId, InactiveFields),
}

impl World {
    /// Keeps all that `change` did if it returns `Ok`, and none of it otherwise.
    #[inline]
    pub fn transact<T, E>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        assert!(!self.in_transaction, "transactions do not nest");
        self.transact_or_join(change)
    }

    /// Like [`World::transact`], but within a transaction it is a part of that one, whose caller must pass a failure on.
    #[inline]
    pub(crate) fn transact_or_join<T, E>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let is_outermost = !self.in_transaction;
        if is_outermost {
            self.begin();
        }
        let result = change(self);
        if is_outermost {
            self.finish(result.is_ok());
        }
        result
    }

    /// A part of a transaction, which is undone by itself if `change` returns false. Outside one, it does nothing.
    #[inline]
    pub(crate) fn attempt(&mut self, change: impl FnOnce(&mut Self) -> bool) -> bool {
        if !self.in_transaction {
            return false;
        }
        let (entries, bytes) = (self.undo.len(), self.memory.undo);
        // An entity that the transaction has spawned so far outlasts this undo, so writes to it are logged.
        let first_new_id = std::mem::replace(&mut self.first_new_id, self.next_id);
        let is_kept = change(self);
        if !is_kept {
            self.revert_to(entries);
            self.memory.undo = bytes;
        }
        self.first_new_id = first_new_id;
        is_kept
    }

    #[cold]
    fn revert_to(&mut self, entries: usize) {
        self.in_transaction = false;
        for entry in self.undo.split_off(entries).into_iter().rev() {
            self.revert(entry);
        }
        self.in_transaction = true;
    }

    #[inline]
    fn begin(&mut self) {
        self.in_transaction = true;
        self.first_new_id = self.next_id;
    }

    #[inline]
    fn finish(&mut self, is_kept: bool) {
        self.in_transaction = false;
        while let Some(entry) = self.undo.pop() {
            match entry {
                Undo::Unlinked { component, row, .. } if is_kept => self.free_row(component, row),
                _ if is_kept => {}
                entry => self.revert(entry),
            }
        }
        self.memory.undo = 0;
        self.undo.shrink_to(KEPT_ENTRIES);
    }

    /// Whether writes to this entity need undo entries. Those to a new entity do not, since an undo removes it
    /// whole, and building a world in one call would fill the log.
    #[inline]
    pub(super) fn logs_writes_to(&self, slot: Slot) -> bool {
        let new_ids = self.first_new_id..self.next_id;
        self.in_transaction && (new_ids.is_empty() || !new_ids.contains(&self.id(slot)))
    }

    #[inline]
    pub(super) fn log(&mut self, entry: Undo) {
        if self.in_transaction {
            self.undo.push(entry);
        }
    }

    fn revert(&mut self, entry: Undo) {
        match entry {
            Undo::Wrote { slot, field, old } => self.store(slot, field, old),
            Undo::WroteElement { slot, field, index, old } => self.store_element(slot, field, index, old),
            Undo::Edited { slot, field, inverse } => {
                self.edit(slot, field, inverse).expect("later changes are undone first")
            }
            Undo::Raised => self.memory.events[0] -= self.events.pop().as_ref().map_or(0, event_bytes),
            Undo::Requested { bytes } => {
                self.memory.events[0] -= bytes;
                self.outside.requests.pop();
            }
            Undo::TookId => self.next_id.0 -= 1,
            Undo::Inserted(slot) => {
                self.set_header(slot, Header { is_alive: false, ..self.headers[slot.index()] })
            }
            Undo::Reshaped(slot, header) => self.set_header(slot, header),
            Undo::Linked(slot, component) => {
                let row = self.table_mut(component).unlink(slot);
                self.free_row(component, row);
            }
            Undo::Unlinked { slot, component, row } => self.table_mut(component).link(slot, row),
            Undo::SetInactiveFields(id, inactive_fields) => {
                drop(self.swap_inactive_fields(id, inactive_fields))
            }
        }
    }
}
