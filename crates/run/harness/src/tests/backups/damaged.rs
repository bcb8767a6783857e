//! A backup is a stranger's bytes: it is refused, or it runs.

use gaggle_world::builtin::{CHUNK, CHUNK_LAYER, PAUSED_AFTER, POSITION};
use gaggle_world::schedule::{Schedule, Tween};
use gaggle_world::{Draws, Query, RandomKey, Slot};
use glam::Vec2;

use super::worlds::busy_game;
use super::*;

fn busy_session() -> Session {
    let mut session = Session::start(&busy_game(), &["Ann", "Bo", "Cy"], LinkConditions::default());
    let body = session.game.project.schema.find_class("crate").unwrap();
    session.main().spawn(body);
    session.guests[2].client.leave();
    session.run(20);
    // Events pile up for a player who is away.
    session.guests[1].is_cut = true;
    session.run(20);
    session
}

fn mutate(backup: &mut Backup, draws: &mut Draws) {
    let mut below = |limit: usize| (draws.unit() * limit as f64) as usize;
    // Larger parts are chosen more often.
    let [a, b] = [(); 2].map(|()| below(backup.len()));
    let index = if backup[a].1.len() > backup[b].1.len() { a } else { b };
    let mut bytes = backup[index].1.to_vec();
    let at = below(bytes.len());
    match below(12) {
        _ if bytes.is_empty() => bytes.push(below(256) as u8),
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, [0xff; 5])),
        2 => bytes = backup[below(backup.len())].1.to_vec(),
        3..6 => bytes[at] = below(256) as u8,
        _ => bytes[at] ^= 1 << below(8),
    }
    backup[index].1 = bytes.into();
}

#[test]
fn a_damaged_backup_is_refused_or_runs_without_a_panic() {
    let mut session = busy_session();
    let sound = session.backup();
    let game = session.game.clone();
    let mut draws = Draws::new(RandomKey::from_seed(5), 0, 0);
    let (mut refused, mut ran) = (0, 0);
    for _ in 0..600 {
        let mut backup = sound.clone();
        mutate(&mut backup, &mut draws);
        let Ok(host) = Host::restore(&game, &backup) else {
            refused += 1;
            continue;
        };
        ran += 1;
        session.host = host;
        session.guests.clear();
        for name in ["Ann", "Bo", "Cy"] {
            let (connection, links) = session.connect(session.guests.len(), name);
            session.guests.push(Guest::new(game.bot(name), connection, links));
        }
        session.run(16);
        session.host.manager.stop_with_backup(session.now());
        session.run_until(|session| session.stopped.is_some());
        session.stopped = None;
    }
    assert!(refused > 100 && ran > 100, "{refused} were refused, and {ran} ran");
}

#[test]
fn a_missing_part_or_a_world_over_the_memory_limit_is_refused() {
    let mut session = busy_session();
    let sound = session.backup();
    for index in 0..sound.len() {
        let mut backup = sound.clone();
        let (name, _) = backup.remove(index);
        assert!(Host::restore(&session.game, &backup).is_err(), "{name}");
    }
    session.game.project.settings.limits.memory_bytes =
        sound.iter().map(|(name, bytes)| name.len() + bytes.len()).sum();
    assert!(
        Host::restore(&session.game, &sound).err().unwrap().contains("more than the game's limits allow")
    );
}

#[test]
fn a_world_that_the_engine_could_not_have_made_is_refused() {
    type Damage = fn(&mut World);
    let cases: [(&str, Damage); 5] = [
        ("does not fit its field", |world| {
            world.store(world.slot(EntityId(1)).unwrap(), POSITION, Vec2::NAN.into())
        }),
        ("clock is impossible", |world| world.store(Slot::RESOURCES, PAUSED_AFTER, 1e9.into())),
        ("chunk of tiles is impossible", |world| {
            let chunk = world.matching(&Query::with([CHUNK]))[0];
            world.store(chunk, CHUNK_LAYER, world.id(chunk).into());
        }),
        ("tween is of no field", |world| {
            let all = Vec::from_iter(world.entities().flat_map(|slot| Schedule::all(world, slot)));
            for schedule in all {
                let tweens =
                    schedule.read(world).map(|tween| Tween { field: PAUSED_AFTER.to_bits(), ..tween });
                schedule.write(world, Vec::from_iter(tweens));
            }
        }),
        ("no entity of their own", |world| {
            let player = world.matching(&Query::with([gaggle_world::builtin::PLAYER]))[0];
            world.despawn(player);
        }),
    ];
    for (expected, damage) in cases {
        let mut session = busy_session();
        damage(session.main());
        let backup = session.room("main").unwrap().backup();
        let error = session.game.server().unwrap().restore_backup("main", &backup).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
