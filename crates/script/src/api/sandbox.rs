//! Luau's own library, less what is unsafe or differs from run to run, and with its heavy calls charged.

use gaggle_world::{Fault, cost};

use crate::vm::{Kind, Stack};

const REMOVED: [&str; 5] = ["_G", "getfenv", "setfenv", "newproxy", "gcinfo"];

/// Functions whose work follows the size of their arguments, though they allocate little or nothing.
const HEAVY: [(&str, &[&str]); 4] = [
    ("table", &["sort", "find", "move", "concat", "clear", "maxn", "insert", "remove"]),
    ("string", &["find", "split"]),
    ("buffer", &["fill", "copy", "writestring"]),
    ("utf8", &["len", "offset"]),
];

/// Returns the index of the globals.
pub(super) fn push_globals(stack: Stack) -> i32 {
    let globals = stack.push_standard_globals();
    for name in REMOVED {
        stack.push_nil();
        stack.set_field(globals, name);
    }
    stack.push_native(c"print", print);
    stack.set_field(globals, "print");
    stack.push_native(c"vec2", |stack| {
        let (x, y) = (stack.number_argument(1, "x")?, stack.number_argument(2, "y")?);
        // Luau's fast path for this call takes a third number too.
        stack.push_vector([x as f32, y as f32, stack.number(3).unwrap_or(0.0) as f32]);
        Ok(1)
    });
    stack.set_field(globals, "vec2");

    let math = stack.push_field(globals, "math");
    stack.push_native(c"math.random", random);
    stack.set_field(math, "random");
    stack.push_native(c"math.randomseed", |_| {
        Err(Fault::new("the engine seeds math.random; use --seed to repeat a run"))
    });
    stack.set_field(math, "randomseed");
    for (library, names) in HEAVY {
        let library = stack.push_field(globals, library);
        for name in names {
            stack.push_field(library, name);
            stack.push_text(name);
            stack.push_closure(c"library call", 2, charged);
            stack.set_field(library, name);
        }
    }

    let frozen = stack.each_pair(globals, |_, value| {
        if stack.kind(value) == Kind::Table {
            stack.freeze(value);
        }
        Ok::<_, std::convert::Infallible>(())
    });
    let Ok(()) = frozen;
    stack.push_text("");
    stack.push_vector([0.0; 3]);
    for index in [stack.top() - 1, stack.top()] {
        stack.push_metatable(index).into_iter().for_each(|metatable| stack.freeze(metatable));
    }
    stack.truncate(globals);
    globals
}

fn charged(stack: Stack) -> Result<i32, Fault> {
    let (arguments, number) = (stack.top(), |index| stack.number(index).unwrap_or_default());
    let len = |index| {
        if matches!(stack.kind(index), Kind::Table | Kind::String | Kind::Buffer) {
            stack.len(index)
        } else {
            0
        }
    };
    let after = |position: f64| len(1).saturating_sub(position as usize);
    let bytes = |bytes: usize| bytes / cost::BYTES_PER_STEP;
    stack.charge(match stack.text(stack.captured(1)).unwrap_or_default() {
        "sort" => len(1) * (len(1) + 1).ilog2() as usize,
        "move" => (number(3) - number(2)) as usize,
        "insert" if arguments < 3 => 0,
        "remove" if arguments < 2 => 0,
        // Inserting far below the start shifts every index in between.
        "insert" | "remove" => after(number(2)) / 4 + (-number(2)) as usize,
        "fill" if arguments < 4 => bytes(len(1)),
        "fill" => bytes(number(4) as usize),
        "copy" if arguments == 5 => bytes(number(5) as usize),
        "copy" | "writestring" => bytes(len(3)),
        _ if stack.kind(1) == Kind::Table => len(1),
        _ => bytes(len(1).saturating_mul(len(2).max(1))),
    })?;
    stack.push_copy(stack.captured(0));
    (1..=arguments).for_each(|index| stack.push_copy(index));
    stack.call(arguments, None);
    Ok(stack.top() - arguments)
}

fn print(stack: Stack) -> Result<i32, Fault> {
    const LINE: usize = 2000;
    let count = stack.top();
    // A `__tostring` may raise, so nothing is owned until all have run.
    for index in 1..=count {
        stack.push_display(index);
    }
    let parts: Vec<&[u8]> = (count + 1..=stack.top()).filter_map(|index| stack.bytes(index)).collect();
    stack.charge(LINE + parts.iter().map(|part| part.len()).sum::<usize>())?;
    let text = String::from_utf8_lossy(&parts.join(&b'\t'))
        .replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "");
    tracing::info!("{}: {text}", stack.caller_place());
    Ok(0)
}

fn random(stack: Stack) -> Result<i32, Fault> {
    let bounds = match stack.top() {
        0 => None,
        1 => Some((1.0, stack.number_argument(1, "the greatest")?)),
        _ => Some((stack.number_argument(1, "the least")?, stack.number_argument(2, "the greatest")?)),
    };
    stack.charge(cost::FIELD as usize)?;
    let unit = stack.with_state(gaggle_world::CallState::random);
    let number = bounds.map_or(unit, |(least, greatest)| random_between(unit, least, greatest));
    if let Some((least, greatest)) = bounds.filter(|_| number.is_nan()) {
        return Err(Fault::new(format!("math.random: there is no whole number from {least} to {greatest}")));
    }
    stack.push_number(number);
    Ok(1)
}

/// A whole number within the bounds, whose fractions are cut as Luau cuts them. NaN if there is none.
pub(crate) fn random_between(unit: f64, least: f64, greatest: f64) -> f64 {
    let (least, count) = (least.trunc(), greatest.trunc() - least.trunc() + 1.0);
    if count >= 1.0 && count.is_finite() { least + (unit * count).floor() } else { f64::NAN }
}
