//! `paths.next_step`.

use super::plays;

const MAZE: [&str; 5] = ["   #    ", "   #    ", "   # ###", "   # # #", "   * ###"];

#[test]
fn the_steps_lead_around_walls_and_end_at_the_goal() {
    plays(
        &MAZE,
        &[],
        "local function cell(x, y) return tiles.center_of(ground, vec2(x, y)) end
         local goal = cell(4, 0) + vec2(3, -2)
         local function walk(from, options)
             for count = 0, 99 do
                 if from == goal then return count end
                 from = paths.next_step(ground, from, goal, options)
                 if not from then return nil end
             end
         end
         assert(walk(cell(0, 0)) == 11 and walk(cell(0, 0), { diagonal = false }) == 13)
         assert(walk(cell(0, 0), { costs = { [1] = 3 } }) == 5 and not walk(cell(0, 0), { costs = { [5] = math.huge } }))
         assert(paths.next_step(ground, cell(3, 0), goal) == cell(4, 0), 'a wall has a way out')
         assert(not walk(cell(6, 3)) and not walk(cell(-1, 0)) and not paths.next_step(ground, cell(0, 0), cell(3, 0)))
         assert(not walk(cell(0, 0), { limit = 5 }) and walk(cell(5, 0), { limit = 5 }) == 2)
         tiles.set(ground, vec2(3, 0), 0)
         assert(walk(cell(0, 0)) == 5)
         fails('within 10000000 pixels', function() paths.next_step(ground, goal, vec2(0 / 0, 0)) end)
         fails('has no Tilemap', function() paths.next_step(world.spawn('zone'), goal, goal) end)",
    );
}

#[test]
fn a_crowd_fits_the_budget_on_a_layer_with_no_edge_and_a_field_stops_growing() {
    let chase = "rule('chase', { 'Tag' }, function(e)
                     e.Transform.position = paths.next_step(world.tilemap('made'), e.Transform.position, vec2(8, 8))
                 end)";
    plays(
        &MAZE,
        &[
            ("server/chase.luau", chase),
            ("classes/made.toml", "Transform = {}\nTilemap = { source = 'a.png', name = 'made' }"),
        ],
        "local made = world.spawn('made')
         local function cell(x, y) return tiles.center_of(made, vec2(x, y)) end
         local goal = tiles.cell_at(made, vec2(8, 8))
         tiles.fill(made, goal + vec2(2, -3), goal + vec2(2, 3), 1)
         local crowd = {}
         for i = 0, 2999 do table.insert(crowd, world.spawn('ghost', cell(goal.x + 5 + i % 30, goal.y + i // 100))) end
         t.step(45)
         for _, e in crowd do assert(at(e) == vec2(8, 8), `{at(e)}`) end
         assert(paths.next_step(made, cell(100, 0), cell(0, 0), { limit = 4e9 }))
         assert(not paths.next_step(made, cell(200, 0), cell(0, 0), { limit = 4e9 }))",
    );
}

#[test]
fn a_client_predicts_its_steps_through_walls_that_it_builds() {
    let follow = "rule('follow', { 'Input' }, function(e)
                      local ground = world.tilemap('Ground')
                      if not ground then return end
                      if e.Input.fire_pressed then
                          tiles.set(ground, vec2(3, 0), 1 - tiles.get(ground, vec2(3, 0)))
                      end
                      local from, to = vec2(40, 8), vec2(72, 8)
                      e.Stats.vector = paths.next_step(ground, from, to)
                      e.Stats.long = #paths.find(ground, from, to)
                  end)";
    plays(
        &MAZE,
        &[("shared/follow.luau", follow), ("classes/hero.toml", "Transform = {}\nStats = {}")],
        "t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         t.step(60)
         local corrections = ann.net.corrections
         for round = 1, 6 do
             ann.input.fire = true
             t.step(2)
             ann.input.fire = false
             local is_open = round % 2 == 1
             for tick = 1, 30 do
                 t.step(1)
                 local stats = ann.world.me().Stats
                 assert(stats.long == (if is_open then 2 else 10), `{stats.long} in {round}, {tick}`)
                 assert(stats.vector == (if is_open then vec2(56, 8) else vec2(40, 24)))
             end
         end
         assert(ann.net.corrections == corrections)",
    );
}
