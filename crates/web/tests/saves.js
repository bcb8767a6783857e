// Saves and rooms: alone in IndexedDB, and on a server.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { giveName, openBrowser, outcome, picture, sees, visit } from "./support/browser.js";
import { exportGame, serveFolder, serveGame, temporaryFolder, until } from "./support/system.js";
import { copyOfGame, diary, openPage, play, step, storedKeys } from "./support/wanderer.js";

const CAVE = 0x302010;

test("a game alone keeps its rooms and its player in IndexedDB, for one tab at a time", async (t) => {
  const [game, site, context] = [copyOfGame(t), temporaryFolder(t), await openBrowser(t)];
  const publish = (name) => cpSync(exportGame(t, game), join(site, name), { recursive: true });
  const url = await serveFolder(t, site);
  publish("one");
  const first = await play(context, `${url}one/`);
  await first.logs("main: visit 1 of 1");
  await first.page.keyboard.press("g");
  await first.logs("cave: visit 2 of 1");
  await sees(() => picture(first.page), CAVE);

  const second = await play(context, `${url}one/`);
  await second.logs("cave: visit 3 of 2");
  await first.page.bringToFront();
  await first.page.keyboard.press("g");
  await until("the first tab stops", async () => (await outcome(first.page)) === "The game is open in another tab.");
  await second.page.close();

  for (const file of ["schema.toml", "server/visits.luau"]) {
    writeFileSync(join(game, file), readFileSync(join(game, file), "utf8").replaceAll("Diary", "Journal"));
  }
  writeFileSync(join(game, "classes/hero.toml"), "[Journal]");
  publish("two");
  await play(context, `${url}two/`, { expected: "left as it is: `Diary.\\w+` is saved" });
  writeFileSync(join(game, "migrations.toml"), "[[migrations]]\nrename.Diary = 'Journal'");
  publish("three");
  const third = await play(context, `${url}three/`);
  await third.logs("cave: visit 4 of 3");
  assert.equal((await storedKeys(third.page, "backups")).length, 1);
});

test("a game alone runs its hub, whose state outlasts a reload", async (t) => {
  const game = copyOfGame(t);
  mkdirSync(join(game, "hub"));
  appendFileSync(
    join(game, "schema.toml"),
    `[messages.Came]
    id = "string"
    [resources.Board]
    scope = "game"
    visits = { type = "map<string, u32>", saved = true }`,
  );
  writeFileSync(
    join(game, "hub/board.luau"),
    `on.Came(function(message)
      world.Board.visits[message.id] = (world.Board.visits[message.id] or 0) + 1
      post.Came(message, { player = message.id })
    end)`,
  );
  writeFileSync(
    join(game, "server/board.luau"),
    `on.PlayerJoined(function(event) post.Came({ id = event.player.Player.id }) end)
    on.Came(function(message) world.save("the hub counts " .. world.Board.visits[message.id] .. " in " .. os.date("%Y")) end)`,
  );
  const ann = await play(await openBrowser(t), await serveFolder(t, exportGame(t, game)));
  await ann.logs(`the hub counts 1 in ${new Date().getUTCFullYear()}`);
  await ann.page.reload();
  await ann.logs("the hub counts 2");
});

/** Keeps the game's writes from starting for as long as this other page of its origin lives. */
async function blockWrites(context, url) {
  const page = await context.newPage();
  await page.route("**/blank", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(`${url}blank`);
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open("gaggle Wanderer").onsuccess = ({ target }) => {
          const store = target.result.transaction("saves", "readwrite").objectStore("saves");
          const hold = () => {
            resolve();
            store.count().onsuccess = hold;
          };
          store.count().onsuccess = hold;
        };
      }),
  );
  return page;
}

for (const hasJournal of [true, false]) {
  test(`a reload, Quit and a navigation lose nothing, ${hasJournal ? "with" : "without"} localStorage`, async (t) => {
    const [url, context] = [await serveFolder(t, exportGame(t, copyOfGame(t))), await openBrowser(t)];
    if (!hasJournal) await context.addInitScript(() => Object.defineProperty(window, "localStorage", { value: null }));
    const ann = await play(context, url);
    assert.equal(await diary(ann), "Ann has 0 steps and 0 farewells");
    await ann.logs("visit 1 of 1");
    await step(ann);
    await ann.page.reload();
    assert.deepEqual([await diary(ann), await outcome(ann.page)], ["Ann has 1 steps and 1 farewells", "playing"]);

    await step(ann);
    await ann.page.keyboard.press("q");
    await ann.page.getByRole("button", { name: "Play again" }).click();
    assert.deepEqual([await diary(ann), await outcome(ann.page)], ["Ann has 2 steps and 2 farewells", "playing"]);

    await ann.logs("visit 3 of 3");
    await step(ann);
    await ann.page.goto("about:blank");
    assert.equal(await diary(await play(context, url)), "Ann has 3 steps and 3 farewells");
  });
}

test("the last checkpoint lands though an earlier write has not", async (t) => {
  const [url, context] = [await serveFolder(t, exportGame(t, copyOfGame(t))), await openBrowser(t)];
  const ann = await play(context, url);
  await ann.logs("main: visit 1 of 1");
  const blocker = await blockWrites(context, url);
  await ann.page.bringToFront();
  await step(ann);
  await ann.page.keyboard.press("k");
  await ann.logs("keeping");
  await step(ann);
  await ann.page.goto("about:blank");
  await blocker.close();
  assert.equal(await diary(await play(context, url)), "Ann has 2 steps and 1 farewells");
});

test("a tab that has been taken over writes nothing as it closes", async (t) => {
  const [url, context] = [await serveFolder(t, exportGame(t, copyOfGame(t))), await openBrowser(t)];
  const first = await play(context, url);
  await first.logs("main: visit 1 of 1");
  const second = await play(context, url);
  await second.logs("main: visit 2 of 2");
  for (let steps = 0; steps < 3; steps++) await step(first);
  await first.page.goto("about:blank");
  await second.page.reload();
  await diary(second);
  assert.equal(await diary(second), "Ann has 0 steps and 1 farewells");
});

test("each name is a player of its own, and a save of the first format is its last player's", async (t) => {
  const [url, context] = [await serveFolder(t, exportGame(t, copyOfGame(t))), await openBrowser(t)];
  const page = await visit(context, url);
  const saves = {
    format: "1",
    room: "cave",
    player: '{"own":{"class":"hero","fields":{"Diary.visits":7,"Diary.steps":40}}}',
    "cave\nhead": '{"scene":"cave","next_id":3,"own":{"fields":{"Sign.visits":5}}}',
  };
  const store = (saves) =>
    new Promise((resolve) => {
      localStorage.setItem('["gaggle","/","Wanderer","name"]', "Ann");
      const opening = indexedDB.open("gaggle Wanderer", 1);
      opening.onsuccess = resolve;
      opening.onupgradeneeded = () => {
        const stores = ["saves", "fence", "backups"].map((name) => opening.result.createObjectStore(name));
        for (const [key, text] of Object.entries(saves)) stores[0].put(text, key);
        stores[1].put(3, 0);
        for (let time = 1; time <= 12; time++) stores[2].put("{}", time);
      };
    }).then(() => {});
  await page.evaluate(store, saves);
  await page.close();

  for (const [name, visited, steps] of [
    ["Bo", "main: visit 1 of 1, as local:2", 0],
    ["Ann", "cave: visit 8 of 6, as local:1", 40],
    ["Bo", "main: visit 2 of 2, as local:2", 1],
  ]) {
    const player = await play(context, url, { name });
    assert.ok((await player.logs(": visit ")).includes(visited), visited);
    assert.match(await diary(player), new RegExp(`${name} has ${steps} steps`));
    assert.deepEqual(await storedKeys(player.page, "backups"), [3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    await step(player);
    await player.page.goto("about:blank");
  }
});

test("one who is kicked from a zone does not come back to it", async (t) => {
  const ann = await play(await openBrowser(t), await serveFolder(t, exportGame(t, copyOfGame(t))));
  await ann.logs("main: visit 1 of 1");
  await ann.page.keyboard.press("g");
  await ann.logs("cave: visit 2 of 1");
  await ann.page.keyboard.press("m");
  await ann.page.getByRole("button", { name: "Try again" }).click();
  assert.match(await ann.logs(": visit 3"), /main: visit 3 of 2/);
});

test("saves and names go by the game's id, or else by its title", async (t) => {
  const [game, site, context] = [copyOfGame(t), temporaryFolder(t), await openBrowser(t)];
  const [url, settings] = [await serveFolder(t, site), readFileSync(join(game, "game.toml"), "utf8")];
  for (const [heading, suggestion, visits] of [
    ['title = "Wanderer"', "", 1],
    ['title = "Better"\nid = "Wanderer"', "Ann", 2],
    ['title = "Wanderer"\nid = "another"', "", 1],
  ]) {
    writeFileSync(join(game, "game.toml"), settings.replace('title = "Wanderer"', heading));
    cpSync(exportGame(t, game), site, { recursive: true });
    const { page, logs } = await openPage(context, url);
    assert.deepEqual([await outcome(page), await page.getByLabel("Your name").inputValue()], ["naming", suggestion]);
    await giveName(page, "Ann");
    assert.match(await logs(": visit "), new RegExp(`visit ${visits} of ${visits}`));
    await page.close();
  }
});

test("a page joins by a code and a token, and follows its player to another room", async (t) => {
  const [game, secret] = [copyOfGame(t), "a secret that is long enough to be safe"];
  const encode = (json) => Buffer.from(JSON.stringify(json)).toString("base64url");
  appendFileSync(join(game, "game.toml"), "[accounts]\naudience = 'wanderer'");
  const keys = join(temporaryFolder(t), "keys.json");
  writeFileSync(keys, JSON.stringify({ keys: [{ kty: "oct", k: Buffer.from(secret).toString("base64url") }] }));
  const server = await serveGame(t, game, "--token-key", keys);
  const signed = `${encode({ alg: "HS256" })}.${encode({ sub: "7", aud: "wanderer", exp: Date.now() / 1000 + 3600 })}`;
  const token = `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;

  const context = await openBrowser(t);
  await play(context, server.link, { expected: "needs an account" });
  const { page } = await play(context, `${server.link},token=${token},room=nest`);
  await until("the page is in", () => server.count("nest: visit 1 of 1, as account:7"));
  assert.equal(page.url(), `${server.link},room=nest`);
  await page.keyboard.press("g");
  await sees(() => picture(page), CAVE);
  await page.reload();
  await sees(() => picture(page), CAVE);
  assert.equal(server.count("visit 3"), 0);
});
