// Presses that fall in long frames.

import assert from "node:assert/strict";
import { test } from "node:test";
import { giveName, openBrowser } from "./support/browser.js";
import { exportGame, fixture, serveFolder, serveGame, until } from "./support/system.js";

const GAMES = {
  alone: (t) => serveFolder(t, exportGame(t, fixture("presses"))),
  online: async (t) => (await serveGame(t, fixture("presses"))).link,
};

for (const [kind, start] of Object.entries(GAMES)) {
  test(`each press in a frame of 250 ms reaches each kind of rule once, ${kind}`, async (t) => {
    const page = await (await openBrowser(t, { hasTouch: true })).newPage();
    let counts = "";
    page.on("console", (message) => (counts = message.text().match(/server \d+.*\./)?.[0] ?? counts));
    await page.goto(await start(t));
    assert.equal(await giveName(page, "Ann"), "playing");
    const button = await page.getByText("fire").boundingBox();
    await page.evaluate(() => {
      const stall = () => {
        for (const end = performance.now() + 250; window.isSlow && performance.now() < end; );
        requestAnimationFrame(stall);
      };
      window.isSlow = true;
      stall();
    });

    await page.touchscreen.tap(button.x + button.width / 2, button.y + button.height / 2);
    await page.touchscreen.tap(100, 40);
    for (let round = 0; round < 3; round++) {
      await page.keyboard.press("Space");
      await page.mouse.click(100, 40);
      await page.evaluate(() => {
        for (const type of ["keydown", "keyup", "keydown", "keyup", "keydown", "keyup"]) {
          dispatchEvent(new KeyboardEvent(type, { code: "Space" }));
        }
      });
    }
    await page.evaluate("window.isSlow = false");
    const wanted = "server 17, ticks 17, frames 17, ui 12.";
    await until(wanted, () => counts === wanted).catch(() => assert.equal(counts, wanted));
  });
}

test("a pad's press counts though no frame is drawn while it lasts", async (t) => {
  const page = await (await openBrowser(t)).newPage();
  await page.goto(await GAMES.alone(t));
  assert.equal(await giveName(page, "Ann"), "playing");
  const counted = page.waitForEvent("console", (message) =>
    message.text().includes("server 1, ticks 1, frames 1, ui 1."),
  );
  await page.evaluate(() => {
    window.requestAnimationFrame = () => 0;
    const gamepad = { index: 0, buttons: [], axes: [0, 0, 0, 0] };
    const readings = [false, false, true];
    navigator.getGamepads = () => [{ ...gamepad, buttons: [{ pressed: readings.shift() ?? false }] }];
    dispatchEvent(Object.assign(new Event("gamepadconnected"), { gamepad }));
  });
  await counted;
});
