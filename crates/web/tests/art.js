// Maps and images, which arrive while the game plays.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { find, giveName, openBrowser, picture, sees, visit } from "./support/browser.js";
import { exportGame, fixture, serveFolder, serveGame, temporaryFolder } from "./support/system.js";

const [RED, BLUE, WHITE] = [0xff0000, 0x0000ff, 0xffffff];

/** Its map has two red tiles and a blue one, and its white text shows until all has loaded. */
function mapGame(t) {
  const game = temporaryFolder(t);
  cpSync(fixture("map"), game, { recursive: true });
  // Large enough to be uploaded over several frames.
  const sheet = new PNG({ width: 1000, height: 600 });
  for (let at = 0; at < 1000 * 600; at++) sheet.data.writeUInt32BE((at % 1000 < 10 ? RED : BLUE) * 256 + 255, at * 4);
  writeFileSync(join(game, "assets/sheet.png"), PNG.sync.write(sheet));
  return game;
}

async function seesTheMap(page) {
  await sees(
    () => picture(page),
    RED,
    ({ count }) => count === 200,
  );
  const shot = await picture(page);
  assert.deepEqual([find(shot, BLUE).count, find(shot, WHITE).count], [100, 0]);
}

for (const graphics of ["webgl2", "webgpu"]) {
  test(`a served game plays before its art has come, with ${graphics}`, async (t) => {
    const server = await serveGame(t, mapGame(t));
    const context = await openBrowser(t, { graphics });
    let letPass;
    const mayPass = new Promise((resolve) => (letPass = resolve));
    await context.route(/\/[0-9a-f]{64}$/, async (route) => {
      const response = await route.fetch();
      if ((await response.body()).subarray(1, 4).toString() === "PNG") await mayPass;
      await route.fulfill({ response });
    });
    const page = await visit(context, server.link);
    assert.equal(await giveName(page, "Ann"), "playing");
    await sees(() => picture(page), WHITE);
    letPass();
    await seesTheMap(page);
  });
}

test("an export draws its map, and again after the device is lost", async (t) => {
  const page = await visit(await openBrowser(t), await serveFolder(t, exportGame(t, mapGame(t))));
  assert.equal(await giveName(page, "Ann"), "playing");
  await seesTheMap(page);
  await page.evaluate(async () => {
    const canvas = document.querySelector("canvas");
    const lost = new Promise((resolve) => canvas.addEventListener("webglcontextlost", resolve));
    const control = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    control.loseContext();
    await lost;
    // A context can be restored only once that event is over.
    await new Promise(requestAnimationFrame);
    const restored = new Promise((resolve) => canvas.addEventListener("webglcontextrestored", resolve));
    control.restoreContext();
    await restored;
  });
  await seesTheMap(page);
});
