// Headless Chromium, and what its pixels show.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { PUBLIC_HOST, temporaryFolder, until } from "./system.js";

/** A name for loopback that makes no secure context, as an address on a local network makes none. */
export const INSECURE_HOST = "gaggle.test";

const WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"];
const GRAPHICS = { none: ["--disable-3d-apis"], webgl2: WEBGL, webgpu: [...WEBGL, ...WEBGPU] };

/** `prefix` is a command that runs it somewhere else. */
function executable(t, prefix) {
  const program = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  if (!prefix) return program;
  const script = join(temporaryFolder(t), "chromium");
  writeFileSync(script, `#!/bin/sh\nexec ${prefix.join(" ")} "${program}" "$@"\n`, { mode: 0o755 });
  return script;
}

export async function openBrowser(t, { graphics = "webgl2", prefix = undefined, ...device } = {}) {
  const browser = await chromium.launch({
    executablePath: executable(t, prefix),
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      ...GRAPHICS[graphics],
      `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ${PUBLIC_HOST}`,
      "--no-proxy-server",
    ],
  });
  t.after(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 320, height: 180 }, ...device });
  context.setDefaultTimeout(120_000);
  context.on("weberror", (error) => t.diagnostic(`uncaught: ${error.error()}`));
  return context;
}

export async function visit(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** Waits for the page to ask, to play or to fail, and gives "naming", "playing" or the sentence. */
export async function outcome(frame) {
  const stage = await frame.locator("body:not([data-stage=loading])").getAttribute("data-stage");
  return stage === "failed" ? frame.locator("#failure").textContent() : stage;
}

export async function giveName(frame, name) {
  const stage = await outcome(frame);
  if (stage !== "naming") return stage;
  await frame.getByLabel("Your name").fill(name);
  await frame.getByRole("button", { name: "Play" }).click();
  return outcome(frame);
}

export async function picture(page) {
  return PNG.sync.read(await page.screenshot());
}

/** How many pixels have exactly this colour, and their mean place as a share of the width. */
export function find({ width, data }, rgb) {
  let [count, sum] = [0, 0];
  for (let at = 0; at < data.length; at += 4) {
    if (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === rgb) {
      count += 1;
      sum += (at / 4) % width;
    }
  }
  return { count, x: sum / count / width };
}

/** `look` gives a picture. */
export function sees(look, rgb, isRight = ({ count }) => count > 0) {
  return until(`#${rgb.toString(16)} has ${isRight}`, async () => isRight(find(await look(), rgb)));
}
