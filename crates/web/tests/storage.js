// What a player is told of storage that fails, and the file that they can keep in its place.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { giveName, openBrowser, outcome, picture, sees, visit } from "./support/browser.js";
import { built, exportGame, serveFolder, temporaryFolder } from "./support/system.js";
import { copyOfGame, diary, openPage, play, step, storedKeys } from "./support/wanderer.js";

const MAIN = 0x102030;
const viewport = { width: 480, height: 480 };

async function download(page) {
  await page.getByRole("button", { name: "Your save" }).click();
  const downloaded = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download save" }).click();
  const text = readFileSync(await (await downloaded).path(), "utf8");
  await page.getByRole("button", { name: "Close" }).click();
  return text;
}

/** Gives the sentence that refuses it, or "". */
async function load(page, text) {
  await page.getByRole("button", { name: "Your save" }).click();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Load a save" }).click();
  await (await chooser).setFiles({ name: "save.json", mimeType: "application/json", buffer: Buffer.from(text) });
  await page.locator("dialog:not([open]) #save-status, #save-status:not(:empty)").waitFor({ state: "attached" });
  const refusal = await page.locator("#save-status").textContent();
  if (refusal) await page.keyboard.press("Escape");
  return refusal;
}

test("a save is downloaded and loaded, here and by `gaggle saves`, and a wrong file changes nothing", async (t) => {
  const [game, folder, context] = [copyOfGame(t), temporaryFolder(t), await openBrowser(t, { viewport })];
  const url = await serveFolder(t, exportGame(t, game));
  const ann = await play(context, url);
  await diary(ann);
  await step(ann);
  const file = await download(ann.page);
  await step(ann);

  for (const [wrong, reason] of [
    [file.slice(0, -20), "it is not a save"],
    ["[1, 2]", "it is not a save"],
    ['{"format":1,"rooms":{},"players":{}}', "it is empty"],
    [file.replace('"format":2', '"format":9'), "it needs a newer Gaggle"],
    [file.replace('"game":"Wanderer"', '"game":"Other"'), "it is another game's save"],
    [file.replace('"Diary.steps"', '"Diary.<b>gold"'), "`Diary.<b>gold` is saved"],
  ]) {
    const refusal = await load(ann.page, wrong);
    assert.ok(refusal.startsWith(`That file cannot be loaded, so your save is as it was: ${reason}`), refusal);
  }
  await ann.page.reload();
  assert.deepEqual([await diary(ann), await outcome(ann.page)], ["Ann has 2 steps and 1 farewells", "playing"]);

  const saves = (...args) =>
    execFileSync(built("gaggle"), ["saves", ...args, game, "--saves", join(folder, "saves.sqlite")], {
      encoding: "utf8",
      stdio: "pipe",
      env: { ...process.env, XDG_DATA_HOME: folder },
    });
  writeFileSync(join(folder, "save.json"), file);
  saves("import", join(folder, "save.json"));
  assert.equal(await load(ann.page, saves("export")), "");
  assert.equal(await diary(ann), "Ann has 1 steps and 0 farewells");
  await step(ann);
  await ann.page.reload();
  assert.equal(await diary(ann), "Ann has 2 steps and 1 farewells");
  assert.equal((await storedKeys(ann.page, "backups")).length, 1);

  const elsewhere = await openPage(await context.browser().newContext({ viewport }), url);
  assert.equal(await outcome(elsewhere.page), "naming");
  assert.equal(await load(elsewhere.page, file), "");
  await elsewhere.page.getByRole("button", { name: "Play" }).click();
  assert.equal(await diary(elsewhere), "Ann has 1 steps and 0 farewells");
});

test("denied storage is one sentence that can be dismissed, and files still work", async (t) => {
  const [url, context] = [await serveFolder(t, exportGame(t, copyOfGame(t))), await openBrowser(t, { viewport })];
  await context.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("denied", "SecurityError");
    };
  });
  const ann = await play(context, url);
  assert.match(await ann.page.getByRole("status").textContent(), /does not let the game keep your progress/);
  await ann.page.getByRole("button", { name: "Dismiss" }).click();
  await ann.page.addStyleTag({ content: "#corner { opacity: 0 }" });
  await sees(
    () => picture(ann.page),
    MAIN,
    ({ count }) => count === 480 * 480,
  );
  await diary(ann);
  await step(ann);
  const file = await download(ann.page);
  await step(ann);
  assert.equal(await load(ann.page, file), "");
  assert.equal(await diary(ann), "Ann has 1 steps and 0 farewells");
});

test("a write that fails is told of until one succeeds, and loses nothing", async (t) => {
  const [url, context] = [await serveFolder(t, exportGame(t, copyOfGame(t))), await openBrowser(t, { viewport })];
  const ann = await play(context, url);
  await ann.logs("main: visit 1 of 1");
  await ann.page.evaluate(() => {
    window.commit = IDBTransaction.prototype.commit;
    IDBTransaction.prototype.commit = IDBTransaction.prototype.abort;
  });
  await step(ann);
  await ann.page.keyboard.press("g");
  await ann.logs("Ann has 1 steps");
  await ann.page.getByText("cannot be saved just now").waitFor();
  await ann.page.evaluate("IDBTransaction.prototype.commit = window.commit; 0");
  await ann.logs("cave: visit 2 of 1");
  await ann.page.getByText("cannot be saved just now").waitFor({ state: "hidden" });
  const again = await play(context, url);
  assert.equal(await diary(again), "Ann has 1 steps and 1 farewells");
});

test("the page asks for lasting storage, and warns in Safari's frames alone", async (t) => {
  const userAgent = "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Safari/605.1.15";
  const site = exportGame(t, copyOfGame(t));
  const [url, safari] = [await serveFolder(t, site), await openBrowser(t, { viewport, userAgent })];
  writeFileSync(join(site, "portal.html"), `<iframe src="${url}" width="440" height="440"></iframe>`);
  const portal = `${await serveFolder(t, site)}portal.html`;
  const chrome = await safari.browser().newContext({ viewport });
  for (const [context, address, warns] of [
    [safari, url, false],
    [safari, portal, true],
    [chrome, portal, false],
  ]) {
    await context.addInitScript(() => {
      const persist = async () => {
        window.hasAsked = true;
        return false;
      };
      Object.defineProperty(navigator, "storage", { value: { persist }, configurable: true });
    });
    const page = await visit(context, address);
    const frame = page.frames().at(-1);
    assert.equal(await giveName(frame, "Ann"), "playing");
    assert.equal(await frame.evaluate("window.hasAsked"), true);
    assert.equal(await frame.getByText("may forget your progress").isVisible(), warns);
    await page.close();
  }
});
