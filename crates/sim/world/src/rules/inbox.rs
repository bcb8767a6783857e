//! Handles the messages that come from other rooms.

use super::runner::RunCause;
use super::{Rules, Trigger};
use crate::{Event, Fault, Message, World};

enum Failure {
    /// The message is not to blame, and waits for the next tick.
    OutOfBudget,
    Error(Fault),
}

impl Rules {
    /// Handles messages in order, until one has to wait. The results go to [`crate::Outside::message_results`].
    pub fn deliver_messages(&mut self, world: &mut World, messages: &[Message]) {
        world.outside.message_results.clear();
        for (index, Message { event, is_last_try }) in messages.iter().enumerate() {
            self.handle_raised(world);
            let result = match self.handle_message(world, event, index == 0) {
                Ok(()) => Ok(()),
                Err(Failure::OutOfBudget) => break,
                Err(Failure::Error(fault)) => {
                    Err(format!("{}: {fault}", world.schema().event(event.kind).name()))
                }
            };
            let must_wait = result.is_err() && !is_last_try;
            world.outside.message_results.push(result);
            if must_wait {
                break;
            }
        }
        self.handle_raised(world);
    }

    /// All the handlers are one transaction, so that trying the message again does nothing twice.
    fn handle_message(&mut self, world: &mut World, event: &Event, is_first: bool) -> Result<(), Failure> {
        let mut handlers = Vec::new();
        for trigger in [Trigger::Default(event.kind), Trigger::On(event.kind)] {
            handlers
                .extend((0..self.runners.len()).filter(|&index| self.runners[index].rule.trigger == trigger));
        }
        if !is_first && handlers.iter().any(|&index| self.runners[index].is_low_on_steps(self.budget)) {
            return Err(Failure::OutOfBudget);
        }
        self.serial += 1;
        let serial = self.serial;
        world.transact(|world| {
            for index in handlers {
                self.runners[index].last_fault = None;
                self.run(index, world, RunCause::Event { event, chain: 0, serial, subject: event.sender });
                if let Some(fault) = self.runners[index].last_fault.take() {
                    return Err(Failure::Error(fault));
                }
            }
            Ok(())
        })?;
        world.recent.this_tick.push(event.clone());
        Ok(())
    }
}
