// Programs and servers for one test. All of them listen on loopback or in the lab's network, and end with the test.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../../../..", import.meta.url));
export const built = (name) =>
  resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", process.env.GAGGLE_PROFILE ?? "debug", name);
export const fixture = (name) => join(repository, "crates/web/tests", name);

/** The server in the network of `lab.js`. The address is from a range that is reserved for documentation. */
export const PUBLIC_HOST = "203.0.113.1";

/** The limit only ends a test that has failed. */
export async function until(what, probe) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`gave up waiting until ${what}`);
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "gaggle-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function start(t, program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  t.after(() => child.kill("SIGKILL"));
  const running = { child, output: "", log: "" };
  child.stdout.on("data", (text) => (running.output += text));
  child.stderr.on("data", (text) => (running.log += text));
  running.firstLine = () =>
    until(`${program} has started`, () => {
      if (child.exitCode !== null) throw new Error(running.log);
      return running.output.match(/^(.*)\n/)?.[1];
    });
  return running;
}

/** `prefix` is a command that runs it somewhere else. */
export function startGaggle(t, args, env = {}, prefix = []) {
  const home = temporaryFolder(t);
  const [program, ...rest] = [...prefix, built("gaggle"), ...args];
  return start(t, program, rest, { XDG_DATA_HOME: home, XDG_CACHE_HOME: home, XDG_RUNTIME_DIR: home, ...env });
}

export const serve = (t, ...options) => serveGame(t, fixture("squares"), ...options);

export async function serveGame(t, game, ...options) {
  const server = startGaggle(t, ["serve", game, "--bind", "127.0.0.1:0", ...options]);
  server.link = await server.firstLine();
  server.count = (words) => server.log.split(words).length - 1;
  return server;
}

export function exportGame(t, game, ...options) {
  const folder = join(temporaryFolder(t), "out");
  execFileSync(built("gaggle"), ["export", game, "--target", "web", "-o", folder, ...options], { stdio: "pipe" });
  return folder;
}

/** As plain as a static host gets: it compresses nothing, and sets no header but the type. Gives its URL. */
export async function serveFolder(t, folder, host = "127.0.0.1") {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = createServer(async (request, response) => {
    const path = join(folder, new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html"));
    const body = await readFile(path).catch(() => null);
    response.writeHead(body ? 200 : 404, { "Content-Type": types[extname(path)] ?? "application/octet-stream" });
    response.end(body);
  });
  await once(server.listen(0, host), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://${host}:${server.address().port}/`;
}

/** A port that passes TCP on and no UDP, and whose connections can be cut. */
export async function relayTcp(t, port) {
  const sockets = [];
  const relay = createTcpServer((near) => {
    const far = connect(port, "127.0.0.1");
    near.on("error", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).pipe(near);
    sockets.push(near, far);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => relay.close());
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return { port: relay.address().port, cut };
}

/** `gaggle join` in a real window, on an X server of its own. */
export async function joinNatively(t, link, name) {
  const folder = temporaryFolder(t);
  const options = ["-displayfd", "1", "-screen", "0", "320x180x24", "-nolisten", "tcp", "-noreset", "-fbdir", folder];
  const env = { DISPLAY: `:${await start(t, "Xvfb", options).firstLine()}`, WAYLAND_DISPLAY: undefined };
  startGaggle(t, ["join", link, "--name", name], env);
  const xdotool = (...args) => execFileSync("xdotool", args, { env: { ...process.env, ...env }, timeout: 120_000 });
  xdotool("search", "--sync", "--onlyvisible", "--name", "Squares", "windowfocus", "--sync");
  xdotool("getwindowfocus", "windowmove", "0", "0", "windowsize", "320", "180");
  return { hold: (key) => xdotool("keydown", key), picture: () => readXwd(join(folder, "Xvfb_screen0")) };
}

function readXwd(path) {
  const dump = readFileSync(path);
  const [header, width, height, colors] = [0, 16, 20, 76].map((at) => dump.readUInt32BE(at));
  const bgra = dump.subarray(header + 12 * colors).subarray(0, 4 * width * height);
  return { width, height, data: bgra.map((_, at) => bgra[at % 2 ? at : at ^ 2]) };
}
