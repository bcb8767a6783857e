// Players of the game in `beacon/`, native or in Chromium. Its server says each beat that it sends, and each client says
// the latest that it has seen.

import { createInterface } from "node:readline";
import { giveName, openBrowser, outcome } from "./browser.js";
import { exportGame, fixture, PUBLIC_HOST, serveFolder, startGaggle, until } from "./system.js";

export const BEATS_PER_SECOND = 30;

class Player {
  /** Each has the `beat`, and the time `at` which it was said. */
  sent = [];
  seen = [];
  log = "";

  hear(line) {
    const at = performance.now();
    const [sent, seen] = [line.match(/\bsent (\d+) to (\w+)/), line.match(/\bsaw (\d+) as (\d+) at (\S+)/)];
    if (sent) this.sent.push({ beat: Number(sent[1]), at, isPlayed: sent[2] === "players" });
    else if (seen) this.seen.push({ beat: Number(seen[1]), at, id: seen[2], link: seen[3] });
    else this.log += `${line}\n`;
  }

  /** Waits for something that it sees from now on. */
  sees(what, isWanted = () => true) {
    const from = this.seen.length;
    return until(what, () => this.seen.slice(from).find(isWanted)).catch((error) => {
      throw new Error(`${error.message}, after:\n${this.log}`);
    });
  }

  async plays(beats) {
    const first = await this.sees("it plays");
    await this.sees(`it has seen ${beats} more beats`, ({ beat }) => beat >= first.beat + beats);
  }

  /** A room that is closing ticks on for a moment after all its players have gone. */
  get lastPlayedBeat() {
    return this.sent.findLast(({ isPlayed }) => isPlayed).beat;
  }

  async link() {
    return (await this.sees("it has a link", ({ link }) => link !== "home")).link;
  }
}

function startNative(t, house, args) {
  const player = new Player();
  const { child } = startGaggle(t, [...args, "--headless", "--mute", "--debug-log"], {}, house.prefix);
  createInterface(child.stderr).on("line", (line) => player.hear(line));
  player.startedAt = performance.now();
  player.kill = () => child.kill("SIGKILL");
  player.quit = () => child.kill("SIGTERM");
  return player;
}

export async function openPage(t, house, url) {
  const player = new Player();
  player.page = await (await openBrowser(t, { prefix: house.prefix })).newPage();
  player.page.on("console", (message) => player.hear(message.text()));
  const session = await player.page.context().browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  // Chromium leads a process group.
  player.kill = () => process.kill(-processInfo.find(({ type }) => type === "browser").id, "SIGKILL");
  player.quit = () => player.page.goto("about:blank");
  player.startedAt = performance.now();
  await player.page.goto(url);
  return player;
}

export const serveExport = (t, relay, game = fixture("beacon")) =>
  serveFolder(t, exportGame(t, game, "--relay", relay.url), PUBLIC_HOST);

/** Gives the code. */
export async function hostAtDoor(frame, name) {
  await outcome(frame);
  await frame.getByLabel("Your name").fill(name);
  await frame.getByRole("button", { name: "Host a game" }).click();
  const code = await frame.locator("#invite-code", { hasText: /\w{4}/ }).textContent();
  await frame.locator("#invite-close").click();
  return code;
}

export async function joinAtDoor(frame, name, code) {
  await outcome(frame);
  await frame.getByLabel("Your name").fill(name);
  await frame.getByLabel("Code", { exact: true }).fill(code);
  await frame.getByRole("button", { name: "Join" }).click();
}

export const hosts = {
  native: async (t, house, relay, options = []) =>
    startNative(t, house, ["host", fixture("beacon"), "--name", "Ann", "--relay", relay.url, ...options]),
  async Chromium(t, house, relay) {
    const player = await openPage(t, house, await serveExport(t, relay));
    await hostAtDoor(player.page, "Ann");
    return player;
  },
};

export const guests = {
  native: async (t, house, link, name = "Bo") => startNative(t, house, ["join", link, "--name", name]),
  async Chromium(t, house, link, name = "Bo") {
    const player = await openPage(t, house, link);
    const stage = await giveName(player.page, name);
    if (stage !== "playing") throw new Error(stage);
    return player;
  },
};

/** Which way a second of the guest's play goes: "direct", "turn", "websocket" or "mixed". */
export async function routeOf(guest, relay) {
  const before = await relay.metrics();
  await guest.plays(BEATS_PER_SECOND);
  const after = await relay.metrics();
  // A path that is not in use is still probed.
  const routes = ["turn", "websocket"].filter(
    (name) => after[`${name}_bytes_total`] - before[`${name}_bytes_total`] > 4000,
  );
  return routes.length > 1 ? "mixed" : (routes[0] ?? "direct");
}
