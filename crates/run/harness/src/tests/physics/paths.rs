//! `paths.find`.

use super::{map, plays};

const MAZE: [&str; 5] = ["   #    ", "   #    ", "   # ###", "   # # #", "   * ###"];

#[test]
fn a_path_goes_around_what_is_solid_and_cuts_no_corner() {
    plays(
        &MAZE,
        &[],
        "ground.Transform.position = vec2(100, 0)
         local function cell(x, y) return tiles.center_of(ground, vec2(x, y)) end
         local path = paths.find(ground, cell(0, 0) + vec2(3, 3), cell(4, 0))
         assert(#path == 10 and path[4] == cell(2, 4) and path[5] == cell(3, 4) and path[6] == cell(4, 4) and path[10] == cell(4, 0))
         assert(#paths.find(ground, cell(0, 0), cell(4, 0), { diagonal = false }) == 12)
         assert(#paths.find(ground, cell(0, 0), cell(0, 0)) == 0 and #paths.find(ground, cell(3, 0), cell(4, 0)) == 1)
         assert(not paths.find(ground, cell(0, 0), cell(6, 3)) and not paths.find(ground, cell(0, 0), cell(3, 0)))
         assert(not paths.find(ground, cell(0, 0), cell(4, 0), { limit = 5 }))
         assert(not paths.find(ground, cell(0, 0), cell(4, 0), { costs = { [5] = math.huge } }))
         assert(#paths.find(ground, cell(0, 0), cell(4, 0), { costs = { [1] = 3 } }) == 4)
         assert(#paths.find(ground, cell(0, 0), cell(4, 0), { costs = { [1] = 30 } }) == 8)
         tiles.set(ground, vec2(3, 0), 0)
         assert(#paths.find(ground, cell(0, 0), cell(4, 0)) == 4)",
    );
}

#[test]
fn on_a_hexagonal_map_each_step_is_to_one_of_six_neighbours() {
    let hexagonal = map(&MAZE).replace(
        r#"orientation="orthogonal""#,
        r#"orientation="hexagonal" hexsidelength="8" staggeraxis="y" staggerindex="odd""#,
    );
    plays(
        &MAZE,
        &[("assets/a.tmx", &hexagonal)],
        "local last = tiles.center_of(ground, vec2(0, 0))
         local path = paths.find(ground, last, tiles.center_of(ground, vec2(4, 0)))
         for _, point in path do
             assert(vector.magnitude(point - last) <= 16 and tiles.get(ground, tiles.cell_at(ground, point)) ~= 1)
             last = point
         end
         assert(#path == 10, `{#path}`)",
    );
}

#[test]
fn a_search_is_charged_and_its_arguments_are_checked() {
    let far = "rule('far', { 'Tag' }, function()
                   paths.find(world.tilemap('Ground'), vec2(-9e6, -9e6), vec2(8, 8), { limit = 4e9 })
               end)";
    plays(
        &MAZE,
        &[("server/far.luau", far)],
        "local zero = vector.zero
         fails('within 10000000 pixels', function() paths.find(ground, zero, vec2(0 / 0, 0)) end)
         fails('cost of tile 1 must be from 1', function() paths.find(ground, zero, zero, { costs = { 0.5 } }) end)
         fails('which is a tile', function() paths.find(ground, zero, zero, { costs = { mud = 2 } }) end)
         fails('did you mean `diagonal`', function() paths.find(ground, zero, zero, { diagonals = true }) end)
         fails('has no Tilemap', function() paths.find(world.spawn('zone'), zero, zero) end)
         t.step(1)
         reported('budget')",
    );
}

#[test]
fn many_searches_that_cannot_succeed_fit_the_budget() {
    let chase = "rule('chase', { 'Tag' }, function(e)
                     assert(not paths.find(world.tilemap('Ground'), e.Transform.position, vec2(3208, 3208)))
                 end)";
    plays(
        &MAZE,
        &[("server/chase.luau", chase)],
        "tiles.fill(ground, vec2(199, 199), vec2(201, 201), 1)
         tiles.set(ground, vec2(200, 200), 0)
         tiles.set(ground, vec2(400, 400), 1)
         for i = 1, 100 do world.spawn('ghost', vec2(i * 16, 300)) end
         t.step(2)
         -- Two large regions.
         tiles.set(ground, vec2(200, 199), 0)
         tiles.fill(ground, vec2(0, 150), vec2(400, 150), 1)
         t.step(2)
         reported()",
    );
}
