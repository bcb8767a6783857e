//! `tiles`: reading and changing the cells of a tilemap layer.

use gaggle_catalog::{CellRange, MAX_CELL, Scalar, Tile, TileKind};
use gaggle_world::Fault;
use glam::{IVec2, Vec2};

use crate::handle::Handle;
use crate::native::Native;
use crate::vm::Stack;

const FLIPS: [(&str, u32); 3] =
    [("flip_x", Tile::FLIP_X), ("flip_y", Tile::FLIP_Y), ("flip_diagonal", Tile::FLIP_DIAGONAL)];

pub(super) const NATIVES: &[Native] = &[
    Native::function(c"tiles.get", get),
    Native::function(c"tiles.flips", flips),
    Native::function(c"tiles.set", |stack| {
        fill(stack, CellRange::between(cell(stack, 2)?, cell(stack, 2)?), 3)
    }),
    Native::function(c"tiles.fill", |stack| {
        fill(stack, CellRange::between(cell(stack, 2)?, cell(stack, 3)?), 4)
    }),
    Native::function(c"tiles.cell_at", cell_at),
    Native::function(c"tiles.center_of", center_of),
    Native::function(c"tiles.bounds", bounds),
    Native::function(c"tiles.info", info),
];

fn layer(stack: Stack) -> Result<Handle, Fault> {
    stack.entity_argument(1, "the layer")
}

#[inline]
pub(crate) fn to_cell(vector: Vec2) -> Option<IVec2> {
    let cell = vector.as_ivec2();
    (cell.as_vec2() == vector && vector.abs().max_element() <= MAX_CELL as f32).then_some(cell)
}

#[inline]
pub(crate) fn to_tile(number: f64) -> Option<Tile> {
    Some(number as u32).filter(|&whole| f64::from(whole) == number && whole <= Tile::MAX_NUMBER).map(Tile)
}

fn cell(stack: Stack, index: i32) -> Result<IVec2, Fault> {
    let cell = stack.vec2_argument(index, "the cell")?;
    to_cell(cell).ok_or_else(|| {
        let advice = "tiles.cell_at gives the cell of a position";
        Fault::new(format!("a cell is two whole numbers up to {MAX_CELL}, not {cell}; {advice}"))
    })
}

fn number(stack: Stack, index: i32) -> Result<u32, Fault> {
    let number = stack.number_argument(index, "the tile")?;
    let whole = to_tile(number).map(|tile| tile.0);
    whole.ok_or_else(|| Fault::new(format!("a tile is a whole number from 1, or 0 for none, not {number}")))
}

fn tile(stack: Stack) -> Result<Tile, Fault> {
    let Handle { world_id, id } = layer(stack)?;
    let cell = cell(stack, 2)?;
    stack.with_call(world_id, |call| call.tile(id, cell))
}

fn get(stack: Stack) -> Result<i32, Fault> {
    stack.push_number(tile(stack)?.number().into());
    Ok(1)
}

fn flips(stack: Stack) -> Result<i32, Fault> {
    let tile = tile(stack)?;
    let table = stack.push_table(0, FLIPS.len());
    for (name, flag) in FLIPS {
        stack.push_bool(tile.has(flag));
        stack.set_field(table, name);
    }
    Ok(1)
}

/// The tile is the argument at `index`, and its flips are the next argument.
fn fill(stack: Stack, cells: CellRange, index: i32) -> Result<i32, Fault> {
    let Handle { world_id, id } = layer(stack)?;
    let mut tile = Tile(number(stack, index)?);
    let flips = stack.options(index + 1, &FLIPS.map(|(name, _)| name))?;
    for (name, flag) in FLIPS {
        if flips.read(name, Stack::bool_argument)? == Some(true) {
            tile.0 |= flag;
        }
    }
    stack.with_call(world_id, |call| call.fill_tiles(id, cells, tile)).map(|()| 0)
}

fn cell_at(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = layer(stack)?;
    let point = stack.vec2_argument(2, "the position")?;
    if !point.is_finite() {
        return Err(Fault::new(format!("no cell is at {point}")));
    }
    stack.push_vec2(stack.with_call(world_id, |call| call.cell_at(id, point))?.as_vec2());
    Ok(1)
}

fn center_of(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = layer(stack)?;
    let cell = cell(stack, 2)?;
    stack.push_vec2(stack.with_call(world_id, |call| call.cell_center(id, cell))?);
    Ok(1)
}

fn bounds(stack: Stack) -> Result<i32, Fault> {
    let Handle { world_id, id } = layer(stack)?;
    match stack.with_call(world_id, |call| call.tile_bounds(id))? {
        Some(CellRange { first, last }) => {
            stack.push_vec2(first.as_vec2());
            stack.push_vec2(last.as_vec2());
        }
        None => {
            stack.push_nil();
            stack.push_nil();
        }
    }
    Ok(2)
}

fn info(stack: Stack) -> Result<i32, Fault> {
    static PLAIN: TileKind = TileKind {
        region: None,
        class: String::new(),
        properties: Vec::new(),
        collision: Vec::new(),
        animation: Vec::new(),
    };
    let Handle { world_id, id } = layer(stack)?;
    let number = number(stack, 2)?;
    let (source, index) = stack
        .with_call(world_id, |call| Ok(call.world().tile_source(call.tile_layer(id)?.0)))?
        .unwrap_or_default();
    let kind = stack.host().schema.catalog().layer(source, index).kind(number).unwrap_or(&PLAIN);

    let table = stack.push_table(0, 3);
    stack.push_text(&kind.class);
    stack.set_field(table, "class");
    let properties = stack.push_table(0, kind.properties.len());
    // Properties that set an entity's fields are left out, because clients do not download them.
    for property in
        kind.properties.iter().filter(|property| stack.host().schema.split_property(&property.name).is_none())
    {
        match &property.values[..] {
            [value] if !property.is_list => push_scalar(stack, value),
            values => stack.push_list(values, |value| push_scalar(stack, value)),
        }
        stack.set_field(properties, &property.name);
    }
    stack.set_field(table, "properties");
    stack.push_list(&kind.collision, |outline| {
        let shape = stack.push_table(0, 2);
        stack.push_list(&outline.points, |&point| stack.push_vec2(point));
        stack.set_field(shape, "points");
        stack.push_bool(outline.is_closed);
        stack.set_field(shape, "closed");
    });
    stack.set_field(table, "collision");
    Ok(1)
}

fn push_scalar(stack: Stack, value: &Scalar) {
    match value {
        Scalar::Bool(flag) => stack.push_bool(*flag),
        Scalar::Number(number) => stack.push_number(*number),
        Scalar::Text(text) | Scalar::Untyped { text, .. } | Scalar::Object(text) => stack.push_text(text),
        Scalar::Point(point) => stack.push_vec2(*point),
    }
}
