//! How a native function reaches the world, the step budget and its caller.

use gaggle_world::{Call, CallState, Fault, Side};

use crate::handle::WorldId;
use crate::host::ScriptPhase;
use crate::vm::Stack;

impl Stack<'_> {
    /// Calls `action` with checked access to one of the worlds.
    #[inline]
    pub fn with_call<T>(
        self,
        world_id: WorldId,
        action: impl FnOnce(&mut Call) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.with_phase(|phase| match phase {
            ScriptPhase::Rule(call) => action(call),
            other => action(&mut call_outside_a_rule(other, world_id, &mut None)?),
        })
    }

    pub fn charge(self, steps: usize) -> Result<(), Fault> {
        self.with_state(|state| state.charge(steps.min(i64::MAX as usize) as i64))
    }

    /// The file and line of the nearest script on the call stack.
    pub fn caller(self) -> Option<(String, u32)> {
        (1..).map_while(|level| self.frame(level)).find_map(|frame| Some((frame.file, frame.line?)))
    }

    pub fn caller_place(self) -> String {
        self.caller().map(|(file, line)| format!("{file}:{line}")).unwrap_or_default()
    }
}

/// A test uses a client's world, or the hub's, as that one's scripts would, with a state that is kept in `client_state`.
#[cold]
fn call_outside_a_rule<'a>(
    phase: &'a mut ScriptPhase,
    world_id: WorldId,
    client_state: &'a mut Option<Box<CallState>>,
) -> Result<Call<'a>, Fault> {
    let ScriptPhase::Test(test, state) = phase else {
        return Err(Fault::new("there is no world while scripts load; do this in on.SceneStarted or a rule"));
    };
    let (world, side) = match world_id.client() {
        None => {
            let world = test.room_world(world_id.room()).map_err(Fault::new)?;
            if !world.outside.is_hub {
                return Ok(Call::new(world, state));
            }
            (world, Side::Hub)
        }
        client => {
            (test.world(client).ok_or_else(|| Fault::new("that client is of another test"))?, Side::Client)
        }
    };
    let state = client_state.insert(Box::new(CallState::new(side, state.key, state.steps.get())));
    Ok(Call::new(world, state))
}
