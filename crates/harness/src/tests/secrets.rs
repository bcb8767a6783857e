//! What a player may not see never reaches their bytes.

use super::game;
use crate::Harness;

/// Everything here that holds `{secret}` is hidden from Bo. `Round.count` sets the secret's length.
const SECRETS: &str = r#"
on.PlayerJoined(function(event)
	event.player.Transform.position = vec2(if event.player.Player.name == "Far" then 5000 else 0, 0)
end)

each_tick("keep secrets", function()
	local ann, far = table.unpack(world.all({ "Player" }))
	if time.tick < 20 then return end
	local secret = function(kind) return `<{kind}>` .. string.rep("!", world.Round.count * time.tick % 7) end
	ann.Purse.coins = world.Round.count * time.tick
	ann.Purse.plan = secret("server field")
	world.Round.answer = secret("server resource")
	far.Bag.label = secret("out of view")
	ann.Bag.label = "<public>"
	if world.Round.count > 0 and time.tick % 2 == 0 then
		ann:add("Hand")
		ann.Hand.card = secret("owner component")
		ann:add("Traitor")
		ann.Traitor.word = secret("server component")
		emit.Inner({ text = secret("server event") })
		emit.Whisper({ text = secret("owner event"), who = ann })
		emit.Gesture({ text = secret("viewers event"), who = far })
		emit.Shout({ text = secret("addressed event") }, { to = { ann } })
	else
		ann:remove("Hand")
		ann:remove("Traitor")
	end
end)
"#;

/// All the bytes sent to Ann, Far and Bo.
fn wiretaps(count: u32) -> [Vec<u8>; 3] {
    let schema = super::SCHEMA.replace("count = \"u32\"", "count = { type = \"u32\", seen_by = \"server\" }");
    let mut game = game(&[("server/secrets.luau", SECRETS), ("schema.toml", &schema)]);
    game.presets.push(game.project.parse_setting(&format!("Round.count={count}")).unwrap());
    let mut harness = Harness::new(game.server().unwrap(), 0);
    for (name, number) in ["Ann", "Far", "Bo"].into_iter().zip(1..) {
        let guest = harness.add(game.bot(gaggle_protocol::Identity::local(name, number)));
        harness.guests[guest].wiretap = Some(Vec::new());
    }
    harness.run(60);
    [0, 1, 2].map(|guest| harness.guests[guest].wiretap.take().unwrap())
}

#[test]
fn each_secret_is_in_the_bytes_of_those_who_may_know_it_and_no_others() {
    let taps = wiretaps(1).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    for (kind, expected) in [
        ("public", [true, false, true]),
        ("server field", [false; 3]),
        ("server resource", [false; 3]),
        ("server component", [false; 3]),
        ("server event", [false; 3]),
        ("owner component", [true, false, false]),
        ("owner event", [true, false, false]),
        ("addressed event", [true, false, false]),
        ("out of view", [false, true, false]),
        ("viewers event", [false, true, false]),
    ] {
        assert_eq!(taps.each_ref().map(|tap| tap.contains(&format!("<{kind}>"))), expected, "{kind}");
    }
}

#[test]
fn secrets_change_not_one_bit_of_what_others_get() {
    let ([ann_without, _, bo_without], [ann_with, _, bo_with]) = (wiretaps(0), wiretaps(5));
    assert_ne!(ann_without, ann_with);
    assert_eq!(bo_without, bo_with);
}
