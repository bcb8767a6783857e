// The author saves while friends play.

import assert from "node:assert/strict";
import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { giveName, openBrowser, picture, sees, visit } from "./support/browser.js";
import { BADGE, GREEN, onTheLeft, onTheRight, RED } from "./support/squares.js";
import { fixture, joinNatively, serveGame, temporaryFolder } from "./support/system.js";

const YELLOW = 0xffff00;

test("a rule, a field and an image change under a browser and a native player, who keep their state", async (t) => {
  const game = temporaryFolder(t);
  cpSync(fixture("squares"), game, { recursive: true });
  const server = await serveGame(t, game, "--watch");
  const page = await visit(await openBrowser(t), server.link);
  assert.equal(await giveName(page, "Red"), "playing");
  const native = await joinNatively(t, server.link, "Green");
  const screens = [() => picture(page), native.picture];
  await sees(native.picture, GREEN);
  await page.keyboard.down("d");
  native.hold("a");
  await sees(screens[0], GREEN, onTheLeft);
  await sees(screens[1], RED, onTheRight);

  // No one can walk now, so each is where they were only if that was kept.
  appendFileSync(join(game, "schema.toml"), 'side = { type = "f32", default = 40 }\n');
  const grow = "rule('grow', { 'Input' }, function(e) e.Shape.size = vec2(e.Vault.side, e.Vault.side) end)";
  writeFileSync(join(game, "shared/walk.luau"), grow);
  for (const screen of screens) {
    await sees(screen, RED, (it) => it.count > 1400 && onTheRight(it));
    await sees(screen, GREEN, (it) => it.count > 1400 && onTheLeft(it));
    await sees(screen, BADGE);
  }

  const image = new PNG({ width: 4, height: 4 });
  image.data.fill(Buffer.from([255, 255, 0, 255]));
  writeFileSync(join(game, "assets/blue.png"), PNG.sync.write(image));
  for (const screen of screens) await sees(screen, YELLOW);
  await page.keyboard.press("Space");
  await sees(native.picture, RED, ({ count }) => count === 0);
  assert.deepEqual([server.count("Red joined"), server.count("Green joined")], [1, 1]);
});
