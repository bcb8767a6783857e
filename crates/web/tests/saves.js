// Saves and rooms: alone in IndexedDB, and on a server.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { giveName, openBrowser, outcome, picture, sees } from "./support/browser.js";
import { exportGame, fixture, serveFolder, serveGame, temporaryFolder, until } from "./support/system.js";

const CAVE = 0x302010;

function copyOfGame(t) {
  const game = temporaryFolder(t);
  cpSync(fixture("wanderer"), game, { recursive: true });
  return game;
}

/** A page that plays, and can wait for a line of its log. */
async function play(context, url, expected = "playing") {
  const [page, lines] = [await context.newPage(), []];
  page.on("console", (message) => lines.push(message.text()));
  await page.goto(url);
  assert.match(await giveName(page, "Ann"), new RegExp(expected));
  return { page, logs: (words) => until(words, () => lines.some((line) => line.includes(words))) };
}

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
  await play(context, `${url}two/`, "left as it is: `Diary.visits` is saved");
  writeFileSync(join(game, "migrations.toml"), "[[migrations]]\nrename.Diary = 'Journal'");
  publish("three");
  const third = await play(context, `${url}three/`);
  await third.logs("cave: visit 4 of 3");
  const countBackups = () =>
    new Promise((resolve) => {
      indexedDB.open("gaggle Wanderer").onsuccess = ({ target }) => {
        target.result.transaction("backups").objectStore("backups").count().onsuccess = (it) =>
          resolve(it.target.result);
      };
    });
  assert.equal(await third.page.evaluate(countBackups), 1);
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
  await play(context, server.link, "needs an account");
  const { page } = await play(context, `${server.link},token=${token},room=nest`);
  await until("the page is in", () => server.count("nest: visit 1 of 1, as account:7"));
  assert.equal(page.url(), `${server.link},room=nest`);
  await page.keyboard.press("g");
  await sees(() => picture(page), CAVE);
  await page.reload();
  await sees(() => picture(page), CAVE);
  assert.equal(server.count("visit 3"), 0);
});
