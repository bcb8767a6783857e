//! A restored world is the same as the one that was backed up, and goes on in the same way.

use std::time::Duration;

use gaggle_world::builtin::{BODY, CHUNK};
use gaggle_world::{Query, ReadWorld, Slot};

use super::*;
use crate::tests::{SETTINGS, collect_errors, game};

const MAP: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="10" tileheight="10">
    <tileset firstgid="1" name="a" tilewidth="10" tileheight="10" tilecount="8" columns="4"><image source="a.png" width="40" height="20"/></tileset>
    <layer name="ground" width="2" height="1"><data encoding="csv">1,0</data></layer></map>"#;

const BUSY: &str = "
    on.SceneStarted(function()
        world.Round.count += 1000
        world.start_timer('beat', 70, { repeats = true })
        world.start_timer('later', 1500)
        tasks.start('early')
        local floor = world.spawn('block', vec2(0, 100))
        floor.Collider.size = vec2(400, 16)
        world.spawn('walker', vec2(0, 0))
        world.spawn('chest'):become('ghost')
    end)
    task('early', function() wait_ms(50) world.Round.count += 1 end)
    task('late', function() after('early') wait_ms(50) world.Round.count += 2 end)
    hook('Traitor.on_added', function(e) world.Round.count += 1 end)
    on.Touched(function() world.Round.count += 7 end)
    on.TimerFired(function(event)
        if event.entity then event.entity:despawn() return end
        if event.name == 'later' then
            tasks.start('late')
            for _, e in world.all({ 'Tag' }) do e:become('chest') end
        end
        local e = world.spawn('raft', vec2(math.random() * 90, math.random() * 90))
        e:add('Traitor')
        e.Traitor.word = `{math.random(1000)}`
        e:start_timer('end', 900)
        tweens.start(e.Stats, { single = math.random(50) }, 600, { ease = 'out_quad' })
        tiles.set(world.tilemap('ground'), vec2(math.random(-40, 40), 0), math.random(8))
        world.Round.answer = `{math.random()}`
        emit.Shout({ text = 'beat', who = e })
        world.save('beat')
    end)
    each_tick('recall', function() world.Round.count += #world.events('Shout') end)";

const SHARED: &str = "
    rule('drift', { 'Shape', 'Stats' }, function(e, dt) e.Transform.position += vec2(math.random(), 1) * dt end)
    machine('Stats.mood', {
        calm = { update = function(e, dt, ms) if ms > 200 then e.Stats.mood = 'angry' end end },
        angry = { enter = function(e) e.Stats.long += 1 e.Stats.mood = 'calm' end },
    })";

/// A game that keeps changing every kind of state.
pub(super) fn busy_game() -> Game {
    let settings =
        SETTINGS.replace("[network]", "[physics]\ngravity = [0, 900]\n[network]\nsnapshot_rate = 20");
    game(&[
        ("game.toml", &settings),
        ("scenes/main.toml", "map = 'm.tmx'\n[[entities]]\nclass = 'chest'"),
        ("assets/m.tmx", MAP),
        ("classes/block.toml", "[Transform]\n[Collider]"),
        ("classes/walker.toml", "extends = 'block'\n[Mover]"),
        ("classes/crate.toml", "extends = 'block'\n[Body]\n[Transform]\nposition = [40, 80]"),
        ("server/it.luau", BUSY),
        ("shared/it.luau", SHARED),
    ])
}

fn run(server: &mut Server, ticks: u64) {
    for _ in 0..ticks {
        server.tick(Duration::from_secs(server.world.tick) / 60);
    }
}

/// Also has the original skip the ids that the copy does.
fn restored(game: &Game, original: &mut Server) -> Server {
    let mut copy = game.clone().with_seed(99).server().unwrap();
    copy.restore_backup("main", &original.backup()).unwrap();
    assert!(copy.world.next_id().0 > original.world.next_id().0 + 1_000_000);
    original.world.skip_ids_to(copy.world.next_id());
    copy
}

#[test]
fn a_restored_world_has_the_same_hash_and_keeps_it() {
    let game = busy_game();
    let mut original = game.server().unwrap();
    let errors = collect_errors(&mut original.rules);
    run(&mut original, 10);
    // Each backup but the first reuses pages of the one before.
    for ticks in [1, 2, 3, 5, 31, 60] {
        let mut copy = restored(&game, &mut original);
        assert_eq!(copy.world.hash(), original.world.hash());
        assert_eq!(
            (copy.world.placed(), &copy.world.outbox),
            (original.world.placed(), &original.world.outbox)
        );
        if ticks == 31 {
            let inactive = copy.world.with_inactive_fields();
            assert!(!copy.world.inactive_fields(inactive[0]).is_empty());
        }
        for _ in 0..ticks {
            run(&mut original, 1);
            run(&mut copy, 1);
            assert_eq!(copy.world.hash(), original.world.hash(), "at tick {}", copy.world.tick);
        }
    }
    assert!(errors.borrow().is_empty(), "{:?}", errors.borrow());
    assert!(original.world.count(&Query::with([CHUNK])) > 2);
}

#[test]
fn events_that_wait_for_their_handlers_and_hooks_are_handled_once() {
    let hooks = "hook('Purse.on_added', function(e) world.Round.count += 1 end)
        hook('Purse.on_removed', function(e, last) world.Round.count += last.coins end)";
    let game = game(&[("server/it.luau", hooks)]);
    let mut original = game.server().unwrap();
    original.start();
    let chest = game.project.schema.find_class("chest").unwrap();
    let first = original.world.spawn(chest);
    run(&mut original, 1);
    let id = original.world.id(first);
    set(&mut original.world, id, "Purse.coins", 10_u32);
    original.world.despawn(first);
    original.world.spawn(chest);

    let mut copy = restored(&game, &mut original);
    run(&mut copy, 2);
    assert_eq!(get::<u32>(&copy.world, EntityId::RESOURCES, "Round.count"), 12);
}

#[test]
fn only_the_pages_that_changed_are_new() {
    let script = "on.SceneStarted(function() for i = 1, 1000 do world.spawn('thing') end end)";
    let mut server = game(&[("server/it.luau", script)]).server().unwrap();
    run(&mut server, 1);
    let before = server.backup();
    set(&mut server.world, EntityId(300), "Stats.byte", 1_u32);
    server.world.despawn(server.world.slot(EntityId(900)).unwrap());
    run(&mut server, 1);
    let after = server.backup();
    let mut changed = Vec::new();
    for ((name, old), (_, new)) in before.iter().zip(&after) {
        assert!(old != new || Arc::ptr_eq(old, new) || !name.starts_with("entities/"), "{name}");
        changed.extend((old != new).then_some(name));
    }
    assert_eq!(changed, ["entities/1", "entities/3", "head"]);
}

#[test]
fn a_task_that_is_waiting_ends_and_can_be_started_again() {
    let script = "task('slow', function() world.Round.count += 1 wait_ms(500) world.Round.count += 100 end)
        on.SceneStarted(function() tasks.start('slow') end)
        each_tick('watch', function() world.Round.answer = tasks.state('slow') end)";
    let game = game(&[("server/it.luau", script)]);
    let mut original = game.server().unwrap();
    run(&mut original, 5);
    let mut copy = restored(&game, &mut original);
    run(&mut copy, 60);
    assert_eq!(get::<u32>(&copy.world, EntityId::RESOURCES, "Round.count"), 1);
    assert_eq!(&*get::<Arc<str>>(&copy.world, EntityId::RESOURCES, "Round.answer"), "not_begun");
}

#[test]
fn a_stack_of_bodies_stays_standing_and_its_contacts_do_not_begin_again() {
    let script = "on.SceneStarted(function()
            world.spawn('block', vec2(0, 100)).Collider.size = vec2(400, 16)
            for i = 1, 4 do world.spawn('crate', vec2(0, 100 - 17 * i)) end
        end)
        on.Touched(function() world.Round.count += 1 end)";
    let game = game(&[
        ("game.toml", "physics.gravity = [0, 900]"),
        ("classes/block.toml", "[Transform]\n[Collider]"),
        ("classes/crate.toml", "extends = 'block'\n[Body]"),
        ("server/it.luau", script),
    ]);
    let mut original = game.server().unwrap();
    run(&mut original, 40);
    let mut copy = restored(&game, &mut original);
    assert_eq!(copy.world.hash(), original.world.hash());
    run(&mut original, 120);
    run(&mut copy, 120);
    // The solver's cached impulses are not in the world, so the two need not agree bit for bit.
    for &slot in original.world.matching(&Query::with([BODY])).iter() {
        let twin = copy.world.slot(original.world.id(slot)).unwrap();
        let apart = original.world.position(slot).unwrap().distance(copy.world.position(twin).unwrap());
        assert!(apart < 0.1, "{apart}");
    }
    let count = game.project.schema.find_field("Round.count").unwrap();
    assert_eq!(copy.world.value(Slot::RESOURCES, count), original.world.value(Slot::RESOURCES, count));
}
