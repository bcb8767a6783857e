//! The world's hash.

use std::hash::{Hash, Hasher};

use siphasher::sip::SipHasher13;

use super::World;
use crate::{Slot, Value};

impl World {
    /// A digest of all simulation state. It does not depend on slots, rows or the machine.
    pub fn hash(&self) -> u64 {
        let mut hasher = SipHasher13::new();
        let word = |hasher: &mut SipHasher13, word: u64| hasher.write(&word.to_le_bytes());
        word(&mut hasher, self.tick);
        word(&mut hasher, self.next_id.0 as u64);

        let mut slots: Vec<Slot> = self.entities().chain([Slot::RESOURCES]).collect();
        slots.sort_unstable_by_key(|&slot| self.id(slot));
        for slot in slots {
            let components = self.components(slot);
            word(&mut hasher, self.id(slot).0 as u64);
            word(&mut hasher, self.class(slot).0.into());
            Value::Entity(self.owner(slot)).hash(&mut hasher);
            word(&mut hasher, components.len() as u64);
            for component in components.iter() {
                word(&mut hasher, component.0.into());
                let values = self.schema.fields(component).filter_map(|(field, _)| self.value(slot, field));
                values.for_each(|value| value.hash(&mut hasher));
            }
        }
        for (id, shelf) in &self.shelves {
            for (field, value) in shelf {
                word(&mut hasher, id.0 as u64);
                hasher.write(&[field.component.0, field.index]);
                value.hash(&mut hasher);
            }
        }
        for event in &self.events {
            word(&mut hasher, event.kind.0.into());
            event.fields.iter().for_each(|value| value.hash(&mut hasher));
        }
        hasher.finish()
    }
}
