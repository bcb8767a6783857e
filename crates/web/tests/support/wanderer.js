// The game in `wanderer/`, which logs all that it has saved.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { giveName } from "./browser.js";
import { fixture, temporaryFolder, until } from "./system.js";

export function copyOfGame(t) {
  const game = temporaryFolder(t);
  cpSync(fixture("wanderer"), game, { recursive: true });
  return game;
}

/** A page, and `logs`, which waits for the next line of its log that has these words, and gives it. */
export async function openPage(context, url) {
  const [page, lines] = [await context.newPage(), []];
  page.on("console", (message) => lines.push(message.text()));
  await page.goto(url);
  const logs = async (words) => {
    await until(words, () => lines.some((line) => line.includes(words)));
    const at = lines.findIndex((line) => line.includes(words));
    return lines.splice(at, 1)[0];
  };
  return { page, logs };
}

export async function play(context, url, { name = "Ann", expected = "playing" } = {}) {
  const opened = await openPage(context, url);
  assert.match(await giveName(opened.page, name), new RegExp(expected));
  return opened;
}

export async function step({ page, logs }) {
  await page.keyboard.press("s");
  await logs("step ");
}

/** What the player who joins next has. */
export async function diary({ logs }) {
  return (await logs(" farewells")).match(/\w+ has \d+ steps and \d+ farewells/)[0];
}

/** The keys of one of the game's object stores. */
export function storedKeys(page, store) {
  const read = (store) =>
    new Promise((resolve) => {
      indexedDB.open("gaggle Wanderer").onsuccess = ({ target }) => {
        target.result.transaction(store).objectStore(store).getAllKeys().onsuccess = (it) => resolve(it.target.result);
      };
    });
  return page.evaluate(read, store);
}
