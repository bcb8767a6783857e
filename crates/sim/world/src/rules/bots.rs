//! Bots: players that have no connection, and whose `Input` a rule writes.

use super::{Call, Side, cost};
use crate::builtin::*;
use crate::{ActionKind, ClassId, EntityId, Event, Fault, Query, Slot, Value, World};

impl Call<'_> {
    /// Adds a player of the game's player class, and raises `PlayerJoined` for it.
    pub fn add_bot(&mut self, name: &str) -> Result<EntityId, Fault> {
        if self.state.side != Side::Server {
            return Err(Fault::new("only server/ can add a bot"));
        }
        self.state.charge(2 * cost::RESHAPE)?;
        self.check_entity_limit()?;
        let name = self.schema().field(PLAYER_NAME).admit(name.into());
        let name = name.map_err(|why| Fault::new(format!("a bot's name {why}")))?;
        let joined = self.admit_fields(PLAYER_JOINED, vec![Value::Entity(None), false.into(), "".into()])?;
        let world = self.unchecked();
        let slot = world.spawn(world.outside.player_class.unwrap_or(ClassId::EMPTY));
        let bot = world.id(slot);
        for component in [PLAYER, INPUT, BOT] {
            world.add(slot, component);
        }
        world.store(slot, PLAYER_NAME, name);
        world.store(slot, PLAYER_ID, format!("bot:{bot}").as_str().into());
        world.store(slot, PLAYER_CONNECTED, true.into());
        world.store(slot, PLAYER_IS_BOT, true.into());
        world.set_owner(slot, Some(bot));
        world.raise(Event::new(PLAYER_JOINED, [bot.into(), joined[1].clone(), joined[2].clone()]));
        Ok(bot)
    }
}

impl World {
    /// Makes each bot's `_pressed` fields true for the one tick after a rule has pressed the button, as a player's are.
    pub fn press_bots_buttons(&mut self) {
        if self.is_unused(BOT) {
            return;
        }
        for &slot in self.matching(&Query::with([BOT])).iter() {
            self.press_buttons(slot);
        }
    }

    fn press_buttons(&mut self, bot: Slot) {
        let [were_down, were_pressed] =
            [BOT_DOWN, BOT_PRESSED].map(|field| self.field::<u32>(bot, field).unwrap_or(0));
        let (mut down, mut pressed) = (0_u32, 0_u32);
        let schema = self.schema().clone();
        let buttons = schema.actions().iter().filter(|(kind, _)| *kind == ActionKind::Button);
        // A component's 64 fields hold at most 32 buttons.
        for (number, &(_, field)) in buttons.enumerate() {
            let (bit, pressed_field) = (1 << number, INPUT.field(field.index + 1));
            let is_down = self.field(bot, field) == Some(true);
            let was_set_by_rule = self.field(bot, pressed_field) == Some(true) && were_pressed & bit == 0;
            let is_pressed = is_down && were_down & bit == 0 || was_set_by_rule;
            self.store(bot, pressed_field, is_pressed.into());
            down |= if is_down { bit } else { 0 };
            pressed |= if is_pressed { bit } else { 0 };
        }
        self.store(bot, BOT_DOWN, down.into());
        self.store(bot, BOT_PRESSED, pressed.into());
    }
}
