//! The widgets of `ui`, and its queries about the player's input.

use gaggle_present::Nav;
use gaggle_ui::{SliderRange, TextInputOptions, WidgetOptions};
use gaggle_world::{Fault, did_you_mean};

use super::frame::{WIDGET_STEPS, call_function, declare, nested, with_ui};
use super::options;
use crate::native::Native;
use crate::vm::{Stack, ValueKind};

const MAX_ITEMS: usize = 1000;
/// In characters. It is the same as for a `string` field.
const DEFAULT_INPUT_LEN: f64 = 256.0;
const MAX_INPUT_LEN: f64 = 2048.0;

pub(in crate::api) const NATIVES: &[Native] = &[
    Native::function(c"ui.box", |stack| {
        let (table, body) = if stack.kind(1) == ValueKind::Function { (2, 1) } else { (1, 2) };
        stack.truncate(2);
        if !matches!(stack.kind(body), ValueKind::Function | ValueKind::Nil) {
            return Err(stack.argument_error(body, "the last argument", "a function"));
        }
        nested(stack, || {
            open_box(stack, table)?;
            if stack.kind(body) == ValueKind::Function {
                call_function(stack, body);
            }
            Ok(0)
        })
    }),
    Native::function(c"ui.label", |stack| {
        let (text, options) = labelled(stack, 2, &[])?;
        declare(stack, |ui| ui.label(text, &options)).map(|()| 0)
    }),
    Native::function(c"ui.image", |stack| {
        let mut options = arguments(stack, 2, &[])?;
        stack.text_argument(1, "the image")?;
        options.own.push(options::property(stack, "image", 1, &[])?);
        declare(stack, |ui| ui.image(&options)).map(|()| 0)
    }),
    Native::function(c"ui.qr_code", qr_code),
    Native::function(c"ui.bar", |stack| {
        let options = arguments(stack, 2, &[])?;
        let filled = stack.number_argument(1, "the share")?;
        declare(stack, |ui| ui.bar(filled, &options)).map(|()| 0)
    }),
    Native::function(c"ui.button", |stack| {
        let (text, options) = labelled(stack, 2, &[])?;
        stack.push_bool(declare(stack, |ui| ui.button(text, &options))?);
        Ok(1)
    }),
    Native::function(c"ui.toggle", |stack| {
        let (label, options) = labelled(stack, 3, &[])?;
        let was_on = stack.bool_argument(2, "the value")?;
        let is_on = declare(stack, |ui| ui.toggle(label, was_on, &options))?;
        stack.push_bool(is_on);
        and_flag(stack, is_on != was_on)
    }),
    Native::function(c"ui.slider", slider),
    Native::function(c"ui.choice", choice),
    Native::function(c"ui.list", list),
    Native::function(c"ui.input", input),
    Native::function(c"ui.pressed", pressed),
    Native::function(c"ui.binding", |stack| {
        stack.text_argument(1, "the action")?;
        let action = stack.action_argument(1)?;
        stack.push_text(&with_ui(stack, "ui", |ui| ui.binding(action))?);
        Ok(1)
    }),
];

/// Reads the options, which are the last of `count` arguments. Omitted arguments are filled with nil, so later
/// pushes do not take their place.
fn arguments(stack: Stack, count: i32, own: &[&str]) -> Result<WidgetOptions, Fault> {
    stack.truncate(count);
    options::read(stack, count, own, false)
}

fn labelled<'vm>(stack: Stack<'vm>, count: i32, own: &[&str]) -> Result<(&'vm str, WidgetOptions), Fault> {
    let options = arguments(stack, count, own)?;
    Ok((stack.label_argument(1, "the text")?, options))
}

/// Returns two results: the value on top of the stack, and the flag.
fn and_flag(stack: Stack, flag: bool) -> Result<i32, Fault> {
    stack.push_bool(flag);
    Ok(2)
}

fn refuse<T>(stack: Stack, why: &str) -> Result<T, Fault> {
    Err(Fault::new(format!("{}: {why}", stack.native_name())))
}

fn open_box(stack: Stack, table: i32) -> Result<(), Fault> {
    let mut options = options::read(stack, table, &["modal"], false)?;
    options.is_modal = stack.option(table, "modal", Stack::bool_argument)?.unwrap_or(false);
    declare(stack, |ui| ui.open_box(&options))
}

fn qr_code(stack: Stack) -> Result<i32, Fault> {
    /// The steps that each byte costs, to encode and to draw.
    const BYTE_STEPS: usize = 200;
    let options = arguments(stack, 2, &[])?;
    let text = stack.text_argument(1, "the text")?;
    with_ui(stack, "ui", |ui| ui.admit_qr_code(text))?
        .map_err(|why| Fault::new(format!("ui.qr_code {why}")))?;
    stack.charge(text.len() * BYTE_STEPS)?;
    declare(stack, |ui| ui.qr_code(text, &options)).map(|()| 0)
}

fn slider(stack: Stack) -> Result<i32, Fault> {
    let (label, options) = labelled(stack, 3, &["min", "max", "step"])?;
    let old = stack.number_argument(2, "the value")?;
    let number = |name| stack.option(3, name, Stack::number_argument);
    let range = SliderRange {
        min: number("min")?.unwrap_or(0.0),
        max: number("max")?.unwrap_or(1.0),
        step: number("step")?,
    };
    if !(range.min < range.max && (range.max - range.min).is_finite()) {
        return refuse(
            stack,
            &format!("`min` must be below `max`, and they are {} and {}", range.min, range.max),
        );
    }
    if let Some(step) = range.step.filter(|step| !(*step > 0.0 && step.is_finite())) {
        return refuse(stack, &format!("`step` must be above 0, not {step}"));
    }
    let new = declare(stack, |ui| ui.slider(label, old, range, &options))?;
    stack.push_number(new);
    and_flag(stack, new.to_bits() != old.to_bits())
}

fn items<'vm>(stack: Stack<'vm>, table: i32) -> Result<Vec<&'vm str>, Fault> {
    let count = stack.len(stack.table_argument(table, "the items")?);
    if count > MAX_ITEMS {
        return refuse(stack, &format!("there can be {MAX_ITEMS} items at most, not {count}"));
    }
    (1..=count).map(|at| stack.label_argument(stack.push_element(table, at), "each item")).collect()
}

fn choice(stack: Stack) -> Result<i32, Fault> {
    let (label, options) = labelled(stack, 4, &[])?;
    let choices = items(stack, 2)?;
    let value = stack.label_argument(3, "the value")?;
    let Some(old) = choices.iter().position(|&choice| choice == value) else {
        let value = &value[..value.floor_char_boundary(60)];
        return refuse(
            stack,
            &format!("\"{value}\" is not one of the choices{}", did_you_mean(value, choices)),
        );
    };
    let new = declare(stack, |ui| ui.choice(label, &choices, old, &options))?;
    stack.push_element(2, new + 1);
    and_flag(stack, new != old)
}

fn list(stack: Stack) -> Result<i32, Fault> {
    let options = arguments(stack, 3, &[])?;
    let items = items(stack, 1)?;
    let selected = stack.optional(2, |index| stack.number_argument(index, "the selected item"))?;
    stack.charge(items.len() * WIDGET_STEPS)?;
    let picked = declare(stack, |ui| {
        ui.list(&items, selected.and_then(|position| (position as usize).checked_sub(1)), &options)
    })?;
    match picked {
        Some(index) => stack.push_number(index as f64 + 1.0),
        None => stack.push_copy(2),
    }
    and_flag(stack, picked.is_some())
}

fn input(stack: Stack) -> Result<i32, Fault> {
    let (label, options) = labelled(stack, 3, &["placeholder", "max_len"])?;
    let value = stack.optional(2, |index| stack.label_argument(index, "the value"))?;
    let placeholder = stack.option(3, "placeholder", Stack::label_argument)?.unwrap_or_default();
    let max_len = stack.option(3, "max_len", Stack::number_argument)?.unwrap_or(DEFAULT_INPUT_LEN);
    if !(1.0..=MAX_INPUT_LEN).contains(&max_len) {
        return refuse(stack, &format!("`max_len` must be from 1 to {MAX_INPUT_LEN}, not {max_len}"));
    }
    let field = TextInputOptions { placeholder, max_len: max_len as usize };
    let (text, is_entered) = declare(stack, |ui| ui.input(label, value, field, &options))?;
    stack.push_text(&text);
    and_flag(stack, is_entered)
}

fn pressed(stack: Stack) -> Result<i32, Fault> {
    let name = stack.text_argument(1, "the press")?;
    let Some(&(_, nav)) = Nav::NAMED.iter().find(|(known, _)| *known == name) else {
        let name = &name[..name.floor_char_boundary(60)];
        return refuse(
            stack,
            &format!("there is no press `{name}`{}", did_you_mean(name, Nav::NAMED.map(|(name, _)| name))),
        );
    };
    match with_ui(stack, "ui", |ui| ui.was_pressed(nav))? {
        Some(was_pressed) => stack.push_bool(was_pressed),
        None => return refuse(stack, "a press lasts for one frame, so ask in each_frame"),
    }
    Ok(1)
}
