// Materials, effects and lights, and the platformer as a whole.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { giveName, openBrowser, picture, sees, visit } from "./support/browser.js";
import { exportGame, repository, serveFolder, serveGame, until } from "./support/system.js";

const example = (name) => join(repository, "examples", name);

/** The share of the pixels that differ by more than drivers do. */
function difference(a, b) {
  let strays = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    strays += [0, 1, 2].some((channel) => Math.abs(a.data[at + channel] - b.data[at + channel]) > 8);
  }
  return strays / (a.data.length / 4);
}

for (const graphics of ["webgl2", "webgpu"]) {
  test(`looks are as they are natively, with ${graphics}`, async (t) => {
    const context = await openBrowser(t, { graphics });
    // What moves in each is about this share of it.
    const features = { lights: 0, lines: 0, post: 0, world_text: 0, shaders: 0.015, materials: 0.04, effects: 0.025 };
    for (const [name, moving] of Object.entries(features)) {
      const page = await visit(context, await serveFolder(t, exportGame(t, example(`features/${name}`))));
      assert.equal(await giveName(page, "Ann"), "playing");
      const native = PNG.sync.read(readFileSync(example(`features/${name}/picture.png`)));
      await page.addStyleTag({ content: "button { display: none }" });
      await until(`${name} is drawn`, async () => difference(await picture(page), native) < moving + 0.003);
      await page.close();
    }
  });
}

test("the platformer is joined from its title, and played", async (t) => {
  const [TITLE_PANEL, SCARF] = [0xfcebc4, 0xe8483a];
  const server = await serveGame(t, example("platformer"));
  const page = await visit(await openBrowser(t, { viewport: { width: 480, height: 270 } }), server.link);
  assert.equal(await giveName(page, "Ann"), "playing");
  const look = () => picture(page);
  await sees(look, TITLE_PANEL, ({ count }) => count > 1000);
  await page.keyboard.press("Enter");
  await sees(look, TITLE_PANEL, ({ count }) => count < 1000);
  await sees(look, SCARF);
  const start = await look();
  await page.keyboard.down("d");
  await until("the view has scrolled", async () => difference(await look(), start) > 0.3);
  await page.keyboard.up("d");
  await page.keyboard.press("Escape");
  await sees(look, TITLE_PANEL, ({ count }) => count > 1000);
});
