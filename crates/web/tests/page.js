// The page around the game, and what it costs to load.

import assert from "node:assert/strict";
import { test } from "node:test";
import { giveName, openBrowser, outcome, picture, sees, visit } from "./support/browser.js";
import { onTheLeft, onTheRight, RED, TITLE, WHITE } from "./support/squares.js";
import { exportGame, fixture, serve, serveFolder } from "./support/system.js";

/** Waits until the page has loaded all that it needs. */
async function bytesOverTheWire(page) {
  assert.equal(await outcome(page), "naming");
  return page.evaluate(() =>
    ["navigation", "resource"]
      .flatMap((type) => performance.getEntriesByType(type))
      .reduce((sum, entry) => sum + entry.transferSize, 0),
  );
}

test("the player is at most 2.5 MB over the wire, and is downloaded once", async (t) => {
  const [server, context] = [await serve(t), await openBrowser(t)];
  const exported = await visit(context, await serveFolder(t, exportGame(t, fixture("squares"))));
  const served = await visit(context, server.link);
  for (const [name, page] of Object.entries({ served, exported })) {
    const bytes = await bytesOverTheWire(page);
    t.diagnostic(`${name}: ${bytes} bytes`);
    assert.ok(bytes > 1e6 && bytes <= 2.5e6, `${name}: ${bytes} bytes`);
    assert.deepEqual([await page.title(), await page.locator("h1").textContent()], [TITLE, TITLE]);
  }
  await served.reload();
  assert.ok((await bytesOverTheWire(served)) < 10_000);
});

test("the picture has the screen's real pixels, at any size and in full screen", async (t) => {
  const [server, context] = [await serve(t), await openBrowser(t, { deviceScaleFactor: 2 })];
  const page = await visit(context, server.link);
  assert.equal(await giveName(page, "Red"), "playing");
  // A stretched picture would have soft edges, and so fewer pixels of the very colour.
  const hasSide = (side) => (found) => found.count === side ** 2;
  await sees(() => picture(page), RED, hasSide(40));
  await page.setViewportSize({ width: 480, height: 300 });
  await sees(() => picture(page), RED, hasSide(60));
  await page.getByRole("button", { name: "Full screen" }).click();
  await page.waitForFunction("document.fullscreenElement");
});

test("a touch screen has a stick and buttons", async (t) => {
  const phone = { hasTouch: true, isMobile: true, viewport: { width: 640, height: 360 } };
  const [server, context] = [await serve(t), await openBrowser(t, phone)];
  const page = await visit(context, server.link);
  assert.equal(await giveName(page, "Red"), "playing");

  const [stick, screen] = [await page.getByTitle("move").boundingBox(), await context.newCDPSession(page)];
  const touchPoints = [{ x: stick.x + stick.width - 10, y: stick.y + stick.height / 2 }];
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await sees(() => picture(page), RED, onTheRight);
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.getByText("turn white").tap();
  await sees(() => picture(page), WHITE, onTheRight);
});

test("a gamepad plays", async (t) => {
  const [server, context] = [await serve(t), await openBrowser(t)];
  const page = await visit(context, server.link);
  assert.equal(await giveName(page, "Red"), "playing");
  await page.evaluate(() => {
    const gamepad = { index: 0, buttons: [], axes: [-1, 0, 0, 0] };
    navigator.getGamepads = () => [gamepad];
    dispatchEvent(Object.assign(new Event("gamepadconnected"), { gamepad }));
  });
  await sees(() => picture(page), RED, onTheLeft);
});

test("opening the link anew asks for the name again, under either name of the page", async (t) => {
  const [server, context] = [await serve(t), await openBrowser(t)];
  const page = await visit(context, server.link);
  assert.equal(await giveName(page, "Red"), "playing");
  await page.goto(server.link.replace("/#", "/index.html#"));
  assert.deepEqual([await outcome(page), await page.getByLabel("Your name").inputValue()], ["naming", "Red"]);
  assert.equal(await giveName(page, "Red"), "playing");
  assert.equal(server.count("has joined"), 1);

  const takes = (modifiers) =>
    page.evaluate((init) => !dispatchEvent(new KeyboardEvent("keydown", init)), {
      code: "KeyD",
      cancelable: true,
      ...modifiers,
    });
  assert.deepEqual([await takes({}), await takes({ altKey: true })], [true, false]);
  assert.equal((await fetch(new URL("player-0000000000000000/main.js", server.link))).ok, false);
});
