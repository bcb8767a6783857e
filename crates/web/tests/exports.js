// `gaggle export --target web`, served by a plain static server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { giveName, openBrowser, outcome, picture, sees, visit } from "./support/browser.js";
import { onTheRight, RED } from "./support/squares.js";
import {
  built,
  exportGame,
  fixture,
  relayTcp,
  repository,
  serve,
  serveFolder,
  temporaryFolder,
} from "./support/system.js";

const coins = join(repository, "../shared/games/coins");

test("the exported coins plays", { skip: !existsSync(coins) && "there is no ../shared/games" }, async (t) => {
  const [HERO, COIN] = [0x3fa7d6, 0xfac05e];
  const context = await openBrowser(t, { viewport: { width: 640, height: 360 } });
  const page = await visit(context, await serveFolder(t, exportGame(t, coins)));
  assert.equal(await giveName(page, "Ann"), "playing");
  const look = () => picture(page);
  await sees(look, HERO, ({ count }) => count === 24 * 24);
  await sees(look, COIN, ({ count }) => count > 150);

  // Far from where the coins lay, one can only show if it was taken, and is dropped.
  await page.keyboard.down("d");
  await sees(look, COIN, ({ count }) => count === 0);
  await page.keyboard.up("d");
  await page.keyboard.press("Space");
  await sees(look, COIN);
});

test("two games on one origin keep their storage apart", async (t) => {
  const folder = temporaryFolder(t);
  for (const name of ["one", "two"]) execFileSync("mv", [exportGame(t, fixture("squares")), join(folder, name)]);
  const [url, context] = [await serveFolder(t, folder), await openBrowser(t)];
  const page = await visit(context, `${url}one/`);
  assert.equal(await giveName(page, "Red"), "playing");
  await sees(() => picture(page), RED);
  await page.goto(`${url}two/`);
  assert.deepEqual([await outcome(page), await page.getByLabel("Your name").inputValue()], ["naming", ""]);
});

test("an export with --server joins it from another origin, over wss where UDP is lost", async (t) => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(temporaryFolder(t), name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "pipe" });
  const link = new URL((await serve(t, "--cert", cert, "--key", key)).link);
  link.port = (await relayTcp(t, link.port)).port;

  const folder = exportGame(t, fixture("squares"), "--server", link.href);
  const page = await (await openBrowser(t, { ignoreHTTPSErrors: true })).newPage();
  const socket = page.waitForEvent("websocket");
  await page.goto(await serveFolder(t, folder));
  assert.equal(await giveName(page, "Red"), "playing");
  assert.equal((await socket).url(), `wss://${link.host}/play`);
  await page.keyboard.down("d");
  await sees(() => picture(page), RED, onTheRight);
});

test("1,000 seeded ticks give the native world's hash and errors", async (t) => {
  const native = (seed) =>
    execFileSync(built("examples/rehearse"), [fixture("dice"), seed, 1000], { encoding: "utf8" });
  const folder = exportGame(t, fixture("dice"));
  const page = await visit(await openBrowser(t), await serveFolder(t, folder));
  assert.equal(await outcome(page), "naming");
  const inBrowser = await page.evaluate(
    async (player) => {
      const [{ Game }, { download, inflate }] = [
        await import(`./${player}/engine.js`),
        await import(`./${player}/download.js`),
      ];
      return Game.unpack(await inflate(await download(document.body.dataset.pack))).rehearse(7, 1000);
    },
    readdirSync(folder).find((name) => name.startsWith("player-")),
  );
  assert.equal(inBrowser, native(7));
  assert.notEqual(inBrowser.split("\n")[0], native(8).split("\n")[0]);
  for (const words of [
    "raised",
    "stack overflow",
    "Die.face",
    "colour",
    "cannot load",
    "of memory",
    "budget",
    "poked",
    "played out",
  ]) {
    assert.ok(inBrowser.includes(words), `${words} in ${inBrowser}`);
  }
});
