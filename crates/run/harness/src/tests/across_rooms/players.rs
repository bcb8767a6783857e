//! Listing, making and deleting rooms; parties; lasting bans; bots.

use super::*;

#[test]
fn rooms_are_listed_with_what_they_publish() {
    passes(
        &[],
        "for _, name in { 'Ann', 'Bo', 'Cy' } do t.join(name, { room = 'club' }) end
        t.room('club').Room.details.mode = 'duel'
        world.refuse_joins()
        t.step(3)
        local club, main = table.unpack(world.rooms())
        assert(#world.rooms() == 2 and #t.hub().rooms() == 2)
        assert(club.name == 'club' and club.scene == 'main' and club.players == 3 and club.is_full and club.details.mode == 'duel')
        assert(main.name == 'main' and main.is_locked and not main.is_full and main.max_players == 3)
        assert(world.find_room(' CLUB ').name == 'club')
        for _, typed in { '', 'other', 'no/such', '\\n' } do assert(world.find_room(typed) == nil) end",
    );
}

#[test]
fn a_party_goes_to_a_new_room_together_or_not_at_all() {
    let script = "on.RoomCreated(function(event)
        assert(event.error == '' and event.name == 'party' and world.find_room(event.room))
        table.insert(world.Round.log, event.room)
        event.entity.Bag.label = event.room
    end)";
    passes(
        &[("server/it.luau", script)],
        "local ann, bo = t.join('Ann'), t.join('Bo')
        world.create_room('party', ann.player)
        t.step(5)
        local code = ann.player.Bag.label
        assert(code:match('^%l%l%l%l%l$'), code)
        t.join('Cy', { room = code:upper() })
        local di = t.join('Di', { room = code })
        t.step(3)
        assert(not world.send_party({ ann.player, bo.player }, code))
        di.leave()
        t.step(10)
        assert(world.send_party({ ann.player, bo.player }, code))
        ann.follow()
        bo.follow()
        assert(ann.room == code and bo.room == code and t.room(code).count({ 'Player' }) == 3)
        local ed = t.join('Ed')
        for _ = 1, 20 do world.create_room('party', ed.player) end
        t.step(40)
        assert(#world.rooms() == 22)",
    );
}

#[test]
fn a_deleted_room_loses_its_save_and_its_players_go_to_the_first_room() {
    passes(
        &[],
        "local ann = t.join('Ann', { room = 'club' })
        ann.player.Purse.coins = 9
        post.Mail({ gold = 5 }, { room = 'club' })
        t.step(10)
        world.delete_room('club')
        post.Mail({ gold = 1 }, { room = 'club' })
        ann.follow()
        assert(ann.room == 'main' and ann.player.Purse.coins == 9)
        for _ = 1, 600 do if not world.find_room('club') then t.step(1) end end
        t.step(5)
        assert(t.room('club').Vault.gold == 1)
        fails('cannot be deleted', function() world.delete_room() end)
        fails('must be a string', function() world.delete_room(nil) end)",
    );
}

#[test]
fn a_lasting_ban_holds_in_every_room_and_across_restarts_until_it_ends_or_is_lifted() {
    passes(
        &[],
        "local ann, bo = t.join('Ann', { room = 'club' }), t.join('Bo')
        local id = bo.player.Player.id
        world.ban(ann.player.Player.id, { reason = 'spam', ms = 3 * 3600 * 1000 })
        world.ban(bo.player)
        t.step(10)
        assert(ann.ended == 'you are banned from this server for another 3 hours: spam', ann.ended)
        assert(bo.ended == 'you are banned from this server', bo.ended)
        t.restart()
        fails('spam', ann.reconnect)
        t.set_time(time.utc_ms + 3 * 3600 * 1000)
        ann.reconnect()
        fails('banned', bo.reconnect)
        world.unban(id)
        t.step(5)
        bo.reconnect()",
    );
}

#[test]
fn a_bot_is_a_player_whose_input_a_rule_writes() {
    let walk = "rule('walk', { 'Input', 'Transform' }, function(e)
        e.Transform.position += e.Input.move
        if e.Input.fire_pressed then e.Stats.long += 1 end
    end)";
    let log = "on.PlayerJoined(function(event) table.insert(world.Round.log, event.player.Player.name) end)
        on.PlayerLeft(function(event) table.insert(world.Round.log, event.reason) end)";
    passes(
        &[("shared/it.luau", walk), ("server/it.luau", log)],
        "local ann, bot = t.join('Ann'), world.add_bot('Robo')
        bot.Input.move, bot.Input.fire = vec2(1, 0), true
        t.step(10)
        assert(bot.Transform.position == vec2(10, 0) and bot.Stats.long == 1 and bot.owner == bot)
        bot.Input.fire_pressed = true
        t.step(5)
        assert(bot.Stats.long == 2)
        assert(ann.world.get(bot.id).Player.is_bot and not ann.player.Player.is_bot and world.find_room('main').players == 1)
        fails('a bot cannot be sent', function() bot:send_to('cave') end)
        fails('a bot has no inbox', function() post.Mail({}, { player = bot }) end)
        bot:kick()
        t.step(3)
        assert(not bot.alive and table.concat(world.Round.log, ' ') == 'Ann Robo kicked')
        world.add_bot('Unsaved')
        t.restart()
        assert(world.count({ 'Player' }) == 0)",
    );
}

#[test]
fn a_client_follows_a_room_that_sends_it_on_and_returns_there_after_a_restart() {
    passes(
        &[(
            "server/on.luau",
            "on.PlayerJoined(function(event) if world.Room.name == 'club' then event.player:send_to('cave') end end)",
        )],
        "local ann = t.join('Ann', { room = 'club' })
        assert(ann.room == 'cave')
        ann.player:send_to('cave/2')
        ann.follow()
        t.restart()
        ann.reconnect()
        assert(ann.room == 'cave/2', ann.room)",
    );
}
