//! Players who show a token.

use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::json;

use super::*;

const SECRET: &str = "a secret that is long enough to be safe";

fn token(algorithm: Algorithm, key: &EncodingKey, changes: Json) -> String {
    let mut claims = json!({ "sub": "42", "aud": "bank", "iss": "us", "exp": get_current_timestamp() + 3600, "name": "Goose" });
    changes.as_object().unwrap().iter().for_each(|(name, value)| claims[name] = value.clone());
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    jsonwebtoken::encode(&Header::new(algorithm), &claims, key).unwrap()
}

fn with_accounts(more: &str) -> Bank {
    let bank = Bank::in_sqlite();
    bank.write("game.toml", &format!("{SETTINGS}[accounts]\naudience = 'bank'\nissuer = 'us'\n{more}"));
    bank
}

#[test]
fn a_save_follows_its_account_and_only_a_good_token_shows_one() {
    let bank = with_accounts("");
    assert_eq!(bank.run(&["serve", "game", "--bind", "127.0.0.1:0"]).status, 2);
    let openssl = |arguments: &str| {
        finish(bank.machine.confine(Command::new("openssl")).args(arguments.split(' '))).stdout
    };
    let [private, other] =
        [(); 2].map(|()| openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256"));
    fs::write(bank.machine.path("private.pem"), &private).unwrap();
    let public = openssl("pkey -in private.pem -pubout");
    fs::write(bank.machine.path("public.pem"), &public).unwrap();
    assert!(
        bank.run(&["serve", "game", "--bind", "127.0.0.1:0", "--token-key", "private.pem"])
            .stderr
            .contains("a public key")
    );
    let mut server = bank.serve(&["--token-key", "public.pem"]);
    let [key, other] = [private, other].map(|pem| EncodingKey::from_ec_pem(pem.as_bytes()).unwrap());
    let (link, signed) = (server.link.clone(), |changes| token(Algorithm::ES256, &key, changes));
    let join = |token: &str, name| bank.join(&format!("{link},token={token}"), name);

    for (token, why) in [
        (String::new(), "needs an account"),
        ("junk".into(), "it is damaged"),
        (token(Algorithm::ES256, &other, json!({})), "not signed by this game's key"),
        (
            token(Algorithm::HS256, &EncodingKey::from_secret(public.as_bytes()).unwrap(), json!({})),
            "not signed by this game's key",
        ),
        (signed(json!({ "aud": "chess" })), "for another game"),
        (signed(json!({ "iss": "them" })), "for another game"),
        (signed(json!({ "aud": null })), "it lacks"),
        (signed(json!({ "exp": null })), "it lacks"),
        (signed(json!({ "exp": 1000 })), "has run out"),
        (signed(json!({ "nbf": get_current_timestamp() + 3000 })), "not valid yet"),
    ] {
        let refusal = join(&token, "Mal").err().unwrap();
        assert!(refusal.contains(why), "{why}: {refusal}");
    }
    let [laptop, phone] = ["Laptop", "Phone"].map(|name| join(&signed(json!({})), name).unwrap());
    server.process.wait_for("Goose is in main (main) from <>, visit 1 of 1, as account:42");
    assert_eq!(laptop.ending(), "you have joined from somewhere else");
    drop(phone);
    let _again = join(&signed(json!({})), "Tablet").unwrap();
    server.process.wait_for("visit 2 of 2, as account:42");
}

#[test]
fn a_token_that_runs_out_during_play_still_leads_from_room_to_room() {
    let bank = with_accounts("guests = true");
    let mut command = bank.command(&["serve", "game", "--bind", "127.0.0.1:0"]);
    command.env("GAGGLE_TOKEN_SECRET", SECRET);
    bank.write("server/go.luau", "on.PlayerJoined(function(event) if event.player.Player.name == 'Mover' and event.from == '' then for _, e in world.all({ 'Player' }) do e:send_to('cave') end end end)");
    let mut server = Server::start(command);
    // A server allows a minute for clocks that differ.
    let runs_out = get_current_timestamp() + 8;
    let link = format!(
        "{},token={}",
        server.link,
        token(
            Algorithm::HS256,
            &EncodingKey::from_secret(SECRET.as_bytes()).unwrap(),
            json!({ "exp": runs_out - 60 })
        )
    );
    let _goose = bank.join(&link, "Laptop").unwrap();
    wait_until(|| get_current_timestamp() > runs_out);
    assert!(bank.join(&link, "Thief").err().unwrap().contains("has run out"));
    let _mover = bank.join(&server.link, "Mover");
    server.process.wait_for("Goose is in cave");
}

#[test]
fn a_jwk_set_is_read_again_when_it_changes_and_its_secrets_must_be_long() {
    // Each is the base64 of that many bytes of "a", "b" or "c".
    let [old, new, short] = [
        ("YWFh".repeat(10) + "YWE", "a".repeat(32)),
        ("YmJi".repeat(11), "b".repeat(33)),
        ("Y2Nj".repeat(10) + "Yw", "c".repeat(31)),
    ];
    let bank = with_accounts("");
    let publish = |keys: &[&(String, String)]| {
        let keys = Vec::from_iter(keys.iter().map(|(encoded, _)| json!({ "kty": "oct", "k": encoded })));
        fs::write(bank.machine.path("keys.json"), json!({ "keys": keys }).to_string()).unwrap();
    };
    publish(&[&old, &short]);
    let refused = bank.run(&["serve", "game", "--bind", "127.0.0.1:0", "--token-key", "keys.json"]);
    assert!(refused.status == 1 && refused.stderr.contains("at least 32 bytes"), "{}", refused.stderr);

    publish(&[&old]);
    let server = bank.serve(&["--token-key", "keys.json"]);
    let accepted = || {
        [&old, &new, &short].map(|(_, secret)| {
            let token =
                token(Algorithm::HS256, &EncodingKey::from_secret(secret.as_bytes()).unwrap(), json!({}));
            let joined = bank.join(&format!("{},token={token}", server.link), "Ann");
            joined.inspect_err(|why| assert!(why.contains("not signed by this game's key"), "{why}")).is_ok()
        })
    };
    assert_eq!(accepted(), [true, false, false]);
    publish(&[&new, &short]);
    assert_eq!(accepted(), [false, true, false]);
    fs::write(bank.machine.path("keys.json"), "{\"keys\": [").unwrap();
    assert_eq!(accepted(), [false, true, false]);
    publish(&[]);
    assert_eq!(accepted(), [false; 3]);
}
