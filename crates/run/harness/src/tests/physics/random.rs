//! What must hold whatever a mover is made to do. `math.random` is seeded.

use super::{TOP_DOWN, plays};

/// Two rooms with one wall between them.
const ROOMS: [&str; 10] = [
    "########################",
    "#              #       #",
    "#  ##   --  U  #       #",
    "#     #        #       #",
    "# #      /\\    #       #",
    "#   --   ##  # #       #",
    "#              #       #",
    "#\\   /#\\    # /#       #",
    "##\\ /###\\/\\  /##       #",
    "########################",
];

#[test]
fn a_mover_never_ends_inside_a_tile_and_never_gets_through_a_wall() {
    for files in [&[][..], &[TOP_DOWN]] {
        plays(
            &ROOMS,
            files,
            "local movers = {}
             for i = 1, 24 do
                 local e = world.spawn('walker', vec2(30, 30))
                 e.Collider.shape, e.Collider.size = ({ 'rect', 'circle', 'capsule' })[i % 3 + 1], vec2(math.random(1, 15), math.random(1, 20))
                 e.Mover.max_slope, e.Mover.step, e.Mover.snap = math.random() * 1.4, math.random(0, 6), math.random(0, 6)
                 e.Collider.ignores, e.Transform.rotation = { 'player' }, if i > 18 then math.random() else 0
                 table.insert(movers, e)
             end
             local function is_solid(point)
                 local cell = tiles.cell_at(ground, point)
                 local tile, within = tiles.get(ground, cell), point - cell * 16
                 local x = if tiles.flips(ground, cell).flip_x then 16 - within.x else within.x
                 return tile == 1 or tile == 2 and x + within.y > 16
             end
             for tick = 1, 400 do
                 for _, e in movers do
                     if math.random() < 0.2 then
                         e.Mover.velocity = vec2(math.random() - 0.5, math.random() - 0.5) * 10 ^ (1 + 4.5 * math.random())
                     end
                 end
                 t.step(1)
                 for i, e in movers do
                     local p, half = at(e), e.Collider.size / 2 - vec2(0.05, 0.05)
                     assert(p.x > 16 and p.x < 240 and p.y > 16 and p.y < 144 and not e.Mover.crushed, `{i} at {p} in {tick}`)
                     if e.Collider.shape ~= 'rect' or i > 18 then half = vector.one * math.min(half.x, half.y) * 0.7 end
                     for _, corner in { vec2(1, 1), vec2(1, -1), vec2(-1, 1), vec2(-1, -1) } do
                         assert(not is_solid(p + half * corner), `{i} is in a tile at {p} in {tick}`)
                     end
                 end
             end",
        );
    }
}

#[test]
fn no_value_that_a_field_takes_upsets_the_engine() {
    plays(
        &ROOMS,
        &[],
        "local values = { 0, 1e-38, 1e-4, 0.3, 1, 17, 1000, 99999, 1e6, 9.9e6, 1e12, 3e38 }
         local function number() return values[math.random(#values)] * (math.random(0, 3) == 0 and -1 or 1) end
         local function point() return vec2(number(), number()) end
         local function pick(...) return (select(math.random(select('#', ...)), ...)) end
         local all = { ground }
         for _ = 1, 12 do table.insert(all, world.spawn(pick('walker', 'block', 'zone', 'crate', 'ball'), vec2(100, 60))) end
         local function any() return all[math.random(#all)] end
         local fields = {
             Transform = { position = point, scale = point, rotation = number },
             Collider = {
                 size = point, offset = point, one_way = function() return pick(true, false) end,
                 shape = function() return pick('rect', 'circle', 'capsule', 'polygon', 'tiles') end,
                 points = function() return { point(), point(), point(), point(), point() } end,
             },
             Mover = { velocity = point, gravity_scale = number, max_slope = number, step = number, snap = number, mass = number },
             Body = {
                 kind = function() return pick('dynamic', 'dynamic', 'kinematic', 'static') end, velocity = point, spin = number,
                 mass = number, friction = number, bounce = number, damping = number, gravity_scale = number,
             },
             Joint = {
                 kind = function() return pick('fixed', 'hinge', 'slider', 'rope', 'spring') end, a = any, b = any,
                 anchor_a = point, anchor_b = point, axis = point, limited = function() return pick(true, false) end, min = number,
                 max = number, motor_speed = number, motor_force = number, length = number, stiffness = number, damping = number,
             },
         }
         local writes, written = {}, 0
         for component, makers in fields do for field, make in makers do table.insert(writes, { component, field, make }) end end
         table.sort(writes, function(a, b) return a[1] .. a[2] < b[1] .. b[2] end)
         for tick = 1, 1500 do
             for _ = 1, 6 do
                 local e, write = any(), writes[math.random(#writes)]
                 if write[1] == 'Joint' or write[1] == 'Body' then e:add(write[1]) end
                 written += pcall(function() e[write[1]][write[2]] = write[3]() end) and 1 or 0
             end
             local e = any()
             if tick % 2 == 0 and e ~= ground then e:become(e.class) e.Transform.position = vec2(100, 60) end
             if tick % 20 == 0 then ground.Transform.position, ground.Transform.scale = vector.zero, vector.one end
             t.step(1)
             -- A mover that is deep inside a huge collider may run out of steps.
             for _, error in t.errors() do assert(error:find('in its way'), error) end
             for _, e in all do assert(at(e) == at(e) and math.abs(at(e).x) < math.huge) end
         end
         assert(written > 4000)",
    );
}
