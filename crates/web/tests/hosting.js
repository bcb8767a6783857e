// Hosting and joining in a page, through a relay.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { guests, hostAtDoor, hosts, joinAtDoor, openPage, serveExport } from "./support/beacon.js";
import { outcome, picture, sees } from "./support/browser.js";
import { buildHouse, startRelay } from "./support/lab.js";
import { PUBLIC_HOST, serveFolder, temporaryFolder, until } from "./support/system.js";

const DOT = 0x00ff00;

test("an export hosts in another site's iframe, and a second joins by typed code", async (t) => {
  const relay = await startRelay(t);
  const site = temporaryFolder(t);
  const style = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  const iframe = `<iframe sandbox="allow-scripts allow-same-origin" style="${style}" src="${await serveExport(t, relay)}">`;
  writeFileSync(join(site, "index.html"), iframe);
  const url = await serveFolder(t, site, PUBLIC_HOST);
  const ann = await openPage(t, await buildHouse(t), url);
  const code = await hostAtDoor(ann.page.frameLocator("iframe"), "Ann");

  const bo = await openPage(t, await buildHouse(t), url);
  const frame = bo.page.frameLocator("iframe");
  await joinAtDoor(frame, "Bo", "AAAAAAAA");
  await frame.locator("#door-error", { hasText: "No game has this code" }).waitFor();
  assert.equal(await frame.getByLabel("Your name").inputValue(), "Bo");
  await joinAtDoor(frame, "Bo", code.toLowerCase());
  assert.equal(await bo.link(), await ann.link());
  await sees(() => picture(bo.page), DOT);
  assert.deepEqual(bo.sent, []);

  await ann.quit();
  await until("Bo hosts", () => bo.sent.length > 0);
  await bo.plays(10);
  assert.equal(await bo.link(), ann.seen.at(-1).link);
});

test("a host's tab keeps ticking without animation frames, and a native guest takes over when it is killed", async (t) => {
  const relay = await startRelay(t);
  const ann = await hosts.Chromium(t, await buildHouse(t), relay);
  const bo = await guests.native(t, await buildHouse(t), await ann.link());
  const { id } = await bo.sees("Bo plays");
  // Headless Chromium never hides a tab, so this does what hiding does to the page.
  await ann.page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    globalThis.requestAnimationFrame = () => 0;
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await bo.plays(120);
  assert.deepEqual(bo.sent, []);

  ann.kill();
  await until("Bo hosts", () => bo.sent.length > 0);
  assert(bo.sent[0].beat > 1);
  await bo.plays(10);
  assert.equal(bo.seen.at(-1).id, id);
});

test("the relay's page lists a public game, takes over from its host, and ends with a way on", async (t) => {
  const relay = await startRelay(t);
  const ann = await hosts.native(t, await buildHouse(t), relay, ["--public=<b>Pond</b>"]);
  const link = await ann.link();
  const bo = await openPage(t, await buildHouse(t), relay.url);
  await outcome(bo.page);
  await bo.page.getByLabel("Your name").fill("Bo");
  await bo.page.getByRole("button", { name: "<b>Pond</b> (1/" }).click();
  await bo.plays(60);

  ann.quit();
  await until("Bo hosts", () => bo.sent.length > 0);
  assert.equal(bo.sent[0].beat, ann.lastPlayedBeat + 1);
  const cy = await guests.native(t, await buildHouse(t), link, "Cy");
  await cy.plays(60);

  await bo.page.keyboard.press("q");
  await bo.page.getByText("You have left the game.").waitFor();
  await until("Cy hosts", () => cy.sent.length > 0);
  assert.equal(cy.sent[0].beat, bo.lastPlayedBeat + 1);
  await bo.page.getByRole("button", { name: "Play again" }).click();
  await bo.sees("Bo is back", ({ beat }) => beat > cy.sent[0].beat);
});
