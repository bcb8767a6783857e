//! `task`, `tasks`, `wait_ms` and `after`: coroutines that run over several ticks.

use std::rc::Rc;

use gaggle_behaviour::tasks::{TaskStage, set_stage, stage};
use gaggle_world::{Body, Call, Fault, Side, Slot, World, cost, did_you_mean};

use super::declare;
use crate::handle::WorldId;
use crate::host::{DeclarationKind, ScriptPhase, TaskWait};
use crate::native::{Native, Ref};
use crate::vm::{Coroutine, Stack, Vm};

const NOT_SHARED: &str = "a task cannot be predicted, so it belongs in server/ or client/";

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"task", |stack| {
        if declare::side(stack)? == Side::Shared {
            return Err(Fault::new(NOT_SHARED));
        }
        declare::add(stack, declare::name(stack)?, DeclarationKind::Task, 2)?;
        stack.host().tasks.borrow_mut().push((declare::name(stack)?, None));
        Ok(0)
    }),
    Native::function(c"wait_ms", wait_ms),
    Native::function(c"after", after),
    Native::function(c"tasks.start", |stack| {
        stack.push_bool(with_task(stack, |call, name| match stage(call.world(), name) {
            TaskStage::NotBegun => set_stage(call.unchecked(), name, TaskStage::Due).map(|()| true),
            _ => Ok(false),
        })?);
        Ok(1)
    }),
    Native::function(c"tasks.reset", |stack| {
        with_task(stack, |call, name| set_stage(call.unchecked(), name, TaskStage::NotBegun)).map(|()| 0)
    }),
    Native::function(c"tasks.state", |stack| {
        stack.push_text(with_task(stack, |call, name| Ok(stage(call.world(), name)))?.name());
        Ok(1)
    }),
];

fn find(stack: Stack) -> Result<usize, Fault> {
    let name = stack.text_argument(1, "the task's name")?;
    let tasks = stack.host().tasks.borrow();
    let unknown = || {
        Fault::new(format!(
            "this side has no task `{name}`{}",
            did_you_mean(name, tasks.iter().map(|(task, _)| &**task))
        ))
    };
    tasks.iter().position(|(task, _)| task == name).ok_or_else(unknown)
}

fn with_task<T>(stack: Stack, action: impl FnOnce(&mut Call, &str) -> Result<T, Fault>) -> Result<T, Fault> {
    let name = stack.text_argument(1, "the task's name")?;
    // A test has not loaded the game's scripts, so it cannot know their tasks.
    let is_test = stack.with_phase(|phase| matches!(phase, ScriptPhase::Test(..)));
    stack.with_call(WorldId::MAIN, |call| {
        if call.state.side == Side::Shared {
            return Err(Fault::new(NOT_SHARED));
        }
        if !is_test {
            find(stack)?;
        }
        call.state.charge(cost::EVENT).and_then(|()| action(call, name))
    })
}

fn suspend(stack: Stack, wait: TaskWait) -> Result<i32, Fault> {
    let error = "only a task can wait, and not from within a hook, a coroutine or a library's callback";
    let suspended = stack.suspend_task().ok_or_else(|| Fault::new(error))?;
    stack.host().wait.set(Some(wait));
    Ok(suspended)
}

fn wait_ms(stack: Stack) -> Result<i32, Fault> {
    let ms = stack.number_argument(1, "the time")?;
    if ms.is_nan() || ms < 0.0 {
        return Err(Fault::new(format!("wait_ms: the time must be from 0, not {ms}")));
    }
    // A wait lasts at least one tick. The small margin allows for rounding in a sum of tick lengths.
    let now = stack.with_call(WorldId::MAIN, |call| Ok(call.world().clock_ms(Slot::RESOURCES)))?;
    suspend(stack, TaskWait::UntilMs(now + (ms - 1e-3).max(1e-3)))
}

fn after(stack: Stack) -> Result<i32, Fault> {
    if with_task(stack, |call, name| has_finished(call.world(), name))? {
        return Ok(0);
    }
    suspend(stack, TaskWait::After(find(stack)?))
}

fn has_finished(world: &World, name: &str) -> Result<bool, Fault> {
    match stage(world, name) {
        TaskStage::Failed => Err(Fault::new(format!("it comes after the task `{name}`, which has failed"))),
        stage => Ok(stage == TaskStage::Finished),
    }
}

pub(crate) struct TaskBody {
    vm: Rc<Vm>,
    name: String,
    function: Ref,
    suspended: Option<(Coroutine, Option<TaskWait>)>,
}

impl TaskBody {
    pub fn new(vm: Rc<Vm>, name: String, function: Ref) -> Self {
        Self { vm, name, function, suspended: None }
    }

    fn is_waiting(&self, world: &World) -> Result<bool, Fault> {
        match self.suspended.as_ref().and_then(|&(_, wait)| wait) {
            Some(TaskWait::UntilMs(ms)) => Ok(world.clock_ms(Slot::RESOURCES) < ms),
            Some(TaskWait::After(task)) => {
                let tasks = self.vm.stack().host().tasks.borrow();
                let next = |&task: &usize| {
                    tasks[task].1.filter(|_| stage(world, &tasks[task].0) == TaskStage::Running)
                };
                if std::iter::successors(Some(task), next)
                    .take(tasks.len())
                    .any(|task| tasks[task].0 == self.name)
                {
                    return Err(Fault::new("a task cannot come after itself, even by way of others"));
                }
                has_finished(world, &tasks[task].0).map(|has| !has)
            }
            None => Ok(false),
        }
    }
}

impl Body for TaskBody {
    /// Runs the task until its next wait, or its end.
    fn call(&mut self, call: &mut Call) -> Result<(), Fault> {
        match stage(call.world(), &self.name) {
            _ if call.world().is_paused() => return Ok(()),
            TaskStage::Due => {
                self.suspended = Some((Coroutine::new(self.vm.clone(), self.function), None));
                set_stage(call.unchecked(), &self.name, TaskStage::Running)?;
            }
            TaskStage::Running if self.suspended.is_none() => {
                tracing::warn!(
                    "a change of host or the reload has ended the task `{}`, which can now be started again",
                    self.name
                );
                set_stage(call.unchecked(), &self.name, TaskStage::NotBegun)?;
            }
            TaskStage::Running if self.is_waiting(call.world())? => return Ok(()),
            TaskStage::Running => {}
            _ => self.suspended = None,
        }
        let Some((coroutine, _)) = self.suspended.take() else { return Ok(()) };
        let outcome = coroutine.resume(call.state, &mut ScriptPhase::Rule(call.reborrow()));
        let host = self.vm.stack().host();
        let wait = host.wait.take();
        let awaited = if let Some(TaskWait::After(task)) = wait { Some(task) } else { None };
        for (name, waits_for) in host.tasks.borrow_mut().iter_mut() {
            if *name == self.name {
                *waits_for = awaited;
            }
        }
        self.suspended = outcome?.map(|coroutine| (coroutine, wait));
        // The task may have reset itself.
        if self.suspended.is_none() && stage(call.world(), &self.name) == TaskStage::Running {
            set_stage(call.unchecked(), &self.name, TaskStage::Finished)?;
        }
        Ok(())
    }

    fn failed(&mut self, world: &mut World) {
        self.suspended = None;
        if matches!(stage(world, &self.name), TaskStage::Due | TaskStage::Running) {
            set_stage(world, &self.name, TaskStage::Failed).expect("it takes the place of the task's entry");
        }
    }
}
