//! A backup has each message once, wherever it is on its way.

use gaggle_world::builtin::HUB;

use super::*;
use crate::tests::across_rooms::MORE_SCHEMA;
use crate::tests::{SCHEMA, game};

/// Gold goes round the rooms and the hub, until a room is told to stop.
const PAY: &str = "on.Mail(function(message) world.Vault.gold += message.gold end)
    each_tick('pay', function()
        if world.Vault.gold > 0 and world.Board.count == 0 then
            local gold = math.random(world.Vault.gold)
            world.Vault.gold -= gold
            post.Mail({ gold = gold }, ({ { room = 'main' }, { room = 'a' }, { room = 'b' } })[math.random(4)])
        end
    end)";

#[test]
fn gold_that_is_being_mailed_survives_each_change_of_host() {
    let game = game(&[
        ("schema.toml", &format!("{SCHEMA}{MORE_SCHEMA}")),
        ("server/it.luau", PAY),
        ("hub/it.luau", PAY),
    ]);
    let mut session = Session::start(&game, &["Ann"], LinkConditions::default());
    set(session.main(), EntityId::RESOURCES, "Vault.gold", 1000_u32);
    for steps in 20..40 {
        session.run(steps);
        let backup = session.backup();
        session.host = Host::restore(&game, &backup).unwrap();
    }
    set(&mut session.room(HUB).unwrap().world, EntityId::RESOURCES, "Board.count", 1_u32);
    session.run(200);
    let rooms = session.host.manager.inline_rooms.iter();
    let vaults =
        Vec::from_iter(rooms.map(|room| get::<u32>(&room.server.world, EntityId::RESOURCES, "Vault.gold")));
    assert_eq!((vaults.len(), vaults.iter().sum::<u32>()), (4, 1000));
}
