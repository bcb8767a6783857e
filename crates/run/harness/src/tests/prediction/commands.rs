//! A command that `shared/` handles runs at once on its sender.

use super::{COUNT_EVENTS, LINKS, passes};

const COUNT: (&str, &str) = (
    "shared/count.luau",
    "on.Say(function(command, player)
         player.Stats.long += command.volume
         player.Stats.single = math.random()
         emit.Shout({ who = player })
     end)",
);

#[test]
fn it_shows_in_the_next_tick_and_never_flickers_or_doubles() {
    for link in LINKS {
        passes(
            &[COUNT, COUNT_EVENTS],
            &format!(
                "t.network({{ {link} }})
                 local ann = t.join('Ann')
                 t.step(60)
                 local sum, sent = 0, 0
                 for tick = 1, 600 do
                     for _ = 1, if tick > 400 then 0 elseif tick % 50 == 0 then 3 elseif tick % 7 == 0 then 1 else 0 do
                         ann.send.Say({{ text = '', volume = tick % 5 + 1 }})
                         sum += tick % 5 + 1
                         sent += 1
                     end
                     t.step(1)
                     local shown, heard = ann.world.me().Stats.long, ann.world.all({{}})[1].Stats.long
                     assert(shown == sum and heard == sent, `tick {{tick}}: {{shown}} of {{sum}}, heard {{heard}} of {{sent}}`)
                 end
                 assert(ann.player.Stats.long == sum)
                 assert({lossy} or ann.net.corrections == 0, `{{ann.net.mispredicted}}`)",
                lossy = link.contains("loss")
            ),
        );
    }
}

#[test]
fn it_is_taken_back_if_the_server_decides_otherwise() {
    let buy = "on.Say(function(_, player)
                   if player.Purse.coins > 0 then player.Purse.coins -= 1; world.spawn('ghost') end
               end)";
    passes(
        &[("shared/buy.luau", buy)],
        "t.network({ latency_ms = 100 })
         local ann = t.join('Ann')
         t.step(60)
         ann.send.Say({ text = '', volume = 1 })
         ann.player.Purse.coins = 0
         t.step(1)
         assert(ann.world.me().Purse.coins == 2 and ann.world.count({ 'Tag' }) == 1)
         t.step(30)
         assert(ann.world.me().Purse.coins == 0 and ann.world.count({ 'Tag' }) == 0)",
    );
}

#[test]
fn on_a_perfect_link_the_server_has_it_after_one_step() {
    passes(
        &[COUNT],
        "local ann = t.join('Ann')
         t.step(30)
         ann.send.Say({ text = '', volume = 2 })
         t.step(1)
         assert(ann.player.Stats.long == 2)",
    );
}
