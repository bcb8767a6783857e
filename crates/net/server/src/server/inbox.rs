//! The messages that wait for a tick, and what becomes of each.

use std::collections::VecDeque;
use std::sync::Arc;

use gaggle_world::{Event, Message};

use super::Server;

/// The most messages that one tick handles.
const MESSAGES_PER_TICK: usize = 1000;
/// How many ticks a message may fail in before it is set aside. The messages behind it wait meanwhile, to stay in order.
const TRIES: u32 = 3;

/// A message from another room.
pub struct Delivery {
    /// What [`Inbox::outcomes`] calls it. A message to all rooms has no number, and no outcome.
    pub number: Option<i64>,
    /// The persistent id of the player whom it is for.
    pub player: Option<Arc<str>>,
    pub text: Arc<str>,
    /// Whether this room posted it, and has got it back.
    pub is_refused: bool,
}

pub enum DeliveryOutcome {
    Handled,
    /// With the reason.
    SetAside(String),
    /// Its player has left, so it is for the next room that has them.
    Returned,
}

#[derive(Default)]
pub struct Inbox {
    pub waiting: VecDeque<Delivery>,
    /// The room must take these in the checkpoint that has the effects of their handlers.
    pub outcomes: Vec<(i64, DeliveryOutcome)>,
    /// The deliveries whose messages are in the running tick.
    running: Vec<Delivery>,
    /// How often the first one has failed.
    failures: u32,
    /// Until this tick a message gets one try, so that a run of bad ones does not hold up the rest.
    is_impatient_until: u64,
}

impl Inbox {
    fn finish(&mut self, delivery: &Delivery, outcome: DeliveryOutcome) {
        self.outcomes.extend(delivery.number.map(|number| (number, outcome)));
    }
}

impl Server {
    /// Takes the next messages for a tick. They are read only now, since the game may have been reloaded.
    pub(super) fn take_messages(&mut self) -> Vec<Message> {
        let mut messages = Vec::new();
        while messages.len() < MESSAGES_PER_TICK
            && let Some(delivery) = self.inbox.waiting.pop_front()
        {
            let player =
                delivery.player.as_ref().map(|id| self.roster.find(id).and_then(|(_, guest)| guest.player));
            let event = self.save_state.plan.read_message(&delivery.text, delivery.is_refused);
            let inbox = &mut self.inbox;
            match (player, event) {
                (Some(None), _) => inbox.finish(&delivery, DeliveryOutcome::Returned),
                (_, Ok(event)) if self.rules.handles(event.kind) => {
                    let failures = if messages.is_empty() { inbox.failures } else { 0 };
                    let is_last_try = delivery.number.is_none()
                        || failures + 1 >= TRIES
                        || self.world.tick < inbox.is_impatient_until;
                    messages
                        .push(Message { event: Event { sender: player.flatten(), ..event }, is_last_try });
                    inbox.running.push(delivery);
                }
                (_, Ok(event)) => {
                    let folder = if self.world.outside.is_hub { "hub" } else { "server" };
                    let why = format!(
                        "{folder}/ has no handler on.{}",
                        self.world.schema().event(event.kind).name()
                    );
                    inbox.finish(&delivery, DeliveryOutcome::SetAside(why));
                }
                (_, Err(why)) => inbox.finish(&delivery, DeliveryOutcome::SetAside(why)),
            }
        }
        messages
    }

    /// Notes what the tick has done with its messages, and leaves in `messages` those that it tried.
    pub(super) fn finish_messages(&mut self, messages: &mut Vec<Message>) {
        let results = std::mem::take(&mut self.world.outside.message_results);
        messages.truncate(results.len());
        let inbox = &mut self.inbox;
        let mut running = VecDeque::from(std::mem::take(&mut inbox.running));
        for (result, message) in results.into_iter().zip(messages) {
            let outcome = match result {
                Ok(()) => DeliveryOutcome::Handled,
                Err(why) if message.is_last_try => {
                    inbox.is_impatient_until = self.world.tick + u64::from(self.world.tick_rate());
                    DeliveryOutcome::SetAside(why)
                }
                Err(_) => {
                    inbox.failures += 1;
                    break;
                }
            };
            inbox.failures = 0;
            if let Some(delivery) = running.pop_front() {
                inbox.finish(&delivery, outcome);
            }
        }
        while let Some(delivery) = running.pop_back() {
            inbox.waiting.push_front(delivery);
        }
    }
}
