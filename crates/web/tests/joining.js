// A friend opens the link.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { giveName, INSECURE_HOST, openBrowser, outcome, picture, sees, visit } from "./support/browser.js";
import { BADGE, GREEN, inTheMiddle, onTheLeft, onTheRight, RED } from "./support/squares.js";
import { joinNatively, relayTcp, serve, serveFolder, temporaryFolder, until } from "./support/system.js";

for (const [transport, graphics, host] of [
  ["WebTransport", "webgpu", "127.0.0.1"],
  ["WebSocket", "webgl2", INSECURE_HOST],
]) {
  test(`a browser and a native player see each other move, over ${transport} with ${graphics}`, async (t) => {
    const server = await serve(t);
    const context = await openBrowser(t, { graphics });
    // Or a slow machine could lose the race to it.
    if (transport === "WebTransport") await context.addInitScript("WebSocket = class { close() {} }");
    const page = await visit(context, server.link.replace("127.0.0.1", host));
    assert.equal(await giveName(page, "Red"), "playing");
    const has = (kind) => [isSecureContext, crossOriginIsolated, !!document.querySelector("canvas").getContext(kind)];
    assert.deepEqual(await page.evaluate(has, graphics), [transport === "WebTransport", false, true]);

    const native = await joinNatively(t, server.link, "Green");
    const screens = [() => picture(page), native.picture];
    for (const screen of screens) {
      for (const color of [RED, GREEN, BADGE]) await sees(screen, color, inTheMiddle);
    }
    await page.keyboard.down("d");
    native.hold("a");
    for (const screen of screens) {
      await sees(screen, RED, onTheRight);
      await sees(screen, GREEN, onTheLeft);
    }
  });
}

test("a refresh comes back as the same player, and another tab can be another", async (t) => {
  const [server, context] = [await serve(t), await openBrowser(t)];
  const page = await visit(context, server.link);
  assert.equal(await giveName(page, "Red"), "playing");
  await page.keyboard.down("d");
  await sees(() => picture(page), RED, onTheRight);
  await page.reload();
  assert.equal(await outcome(page), "playing");
  await sees(() => picture(page), RED, onTheRight);
  assert.equal(server.count("Red joined"), 1);

  assert.equal(await giveName(await visit(context, server.link), "<i>Bo"), "playing");
  await sees(() => picture(page), GREEN, inTheMiddle);
});

test("a lost connection is made again, as the same player", async (t) => {
  const server = await serve(t);
  const link = new URL(server.link);
  const relay = await relayTcp(t, link.port);
  link.port = relay.port;
  const page = await visit(await openBrowser(t), link.href);
  assert.equal(await giveName(page, "Red"), "playing");
  const redial = page.waitForEvent("websocket");
  relay.cut();
  await redial;
  await page.keyboard.down("d");
  await sees(() => picture(page), RED, onTheRight);
  assert.equal(server.count("Red joined"), 1);
});

test("a tab without frames or timers stays connected, and catches up", async (t) => {
  const [server, context] = [await serve(t), await openBrowser(t)];
  const [page, other] = [await visit(context, server.link), await visit(context, server.link)];
  assert.deepEqual([await giveName(page, "Red"), await giveName(other, "Green")], ["playing", "playing"]);
  // Headless Chromium never hides a page, so this takes away what hiding would.
  await page.evaluate(() => {
    const request = requestAnimationFrame;
    window.setTimeout = window.setInterval = () => 0;
    window.requestAnimationFrame = (frame) => {
      window.comeBack = () => {
        window.requestAnimationFrame = request;
        frame();
      };
    };
  });
  const seconds = server.count("Red is");
  await other.keyboard.down("a");
  await until("the server's patience would have run out", () => server.count("Red is") > seconds + 8);
  assert.equal(server.count("Red is away"), 0);
  await page.evaluate("comeBack()");
  await sees(() => picture(page), GREEN, onTheLeft);
});

test("it plays in another origin's frame, even one with no storage", async (t) => {
  const [server, folder] = [await serve(t), temporaryFolder(t)];
  const frame = `<iframe sandbox="allow-scripts" src="${server.link}" width="320" height="180"></iframe>`;
  writeFileSync(join(folder, "index.html"), frame);
  const context = await openBrowser(t, { viewport: { width: 360, height: 220 } });
  const page = await visit(context, await serveFolder(t, folder));
  assert.equal(await giveName(page.frameLocator("iframe"), "Red"), "playing");
  await page.keyboard.down("d");
  await sees(() => picture(page), RED, onTheRight);
});

test("each failure is a sentence on the page", async (t) => {
  const server = await serve(t, "--max-players", "1", "--max-rooms", "1");
  const context = await openBrowser(t);
  assert.match(await outcome(await visit(context, server.link.slice(0, -1))), /does not accept this link/);

  const first = await visit(context, server.link);
  assert.equal(await giveName(first, "Red"), "playing");
  assert.match(await giveName(await visit(context, server.link), "Late"), /is full/);

  const blind = await openBrowser(t, { graphics: "none" });
  assert.match(await outcome(await visit(blind, server.link)), /needs WebGL2 or WebGPU/);

  server.child.kill("SIGTERM");
  await first.getByText("The server has shut down.").waitFor();
});
