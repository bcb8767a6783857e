// From a blank page to play: the engine, the game, a name, and the main loop.

import { Alone } from "./alone.js";
import { listenToDevices } from "./devices.js";
import { download, inflate } from "./download.js";
import startEngine, { Game, Player } from "./engine.js";
import { Guest, inFragment } from "./guest.js";
import { restoreSettings, serveInterface } from "./interface.js";
import { run } from "./loop.js";
import { Parcels } from "./parcels.js";
import { followReloads } from "./reloads.js";
import { askName, canvas, offerFullScreen, showFailure, showGame, showProgress } from "./screens.js";
import { Server } from "./server.js";
import { Sound } from "./sound.js";
import { streamAssets } from "./streaming.js";
import { makeTouchControls, offerTouchControls, updateTouchControls } from "./touch.js";
import { Typing } from "./typing.js";
import startUnpacker, { unpack } from "./unpacker.js";
import { Wire } from "./wire.js";

const { pack, server: link, engineBytes } = document.body.dataset;

async function loadEngine() {
  const onProgress = showProgress("Loading the player…", Number(engineBytes));
  const [unpacker, packed] = await Promise.all([
    download(new URL("unpacker.wasm.deflate", import.meta.url)).then(inflate),
    download(new URL("engine.lzma", import.meta.url), { onProgress }),
  ]);
  await startUnpacker({ module_or_path: unpacker });
  const module = /** @type {Uint8Array<ArrayBuffer> | undefined} */ (unpack(packed));
  if (!module) throw new Error("a download is damaged");
  const engine = await WebAssembly.compile(module);
  await startEngine({ module_or_path: engine });
  return engine;
}

/** @param {string} name */
async function loadPack(name) {
  const onProgress = showProgress("Loading the game…");
  return Game.unpack(await inflate(await download(new URL(name, location.href), { onProgress })));
}

/** Whoever opens the link anew is asked for a name again, and so can change it. */
function isReturning() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return visit?.type !== "navigate";
}

async function play() {
  const here = new URL(location.href);
  here.pathname = here.pathname.replace(/\/index\.html$/, "/");
  const server = pack ? null : new Server(link || here.href);
  const engine = await loadEngine();
  const game = server ? await server.fetchGame() : await loadPack(pack ?? "");
  const player = new Player(game);
  player.setGraphics(await player.openGraphics(canvas));
  const parcels = new Parcels(server ? "[]" : game.parcelIndex());
  const stop = new AbortController();
  const soundOf = (/** @type {Game} */ { hasSound }) =>
    hasSound && "AudioContext" in globalThis ? new Sound(stop.signal) : null;
  let sound = soundOf(game);
  const fetchFile = (/** @type {import("./engine.js").Job} */ job) =>
    server?.fetchAsset(job.hash) ?? parcels.fetch(job.path);
  const startJobs = streamAssets(player, engine, fetchFile, () => sound?.ready);

  const guest = new Guest(server?.base.href ?? here.pathname, game.identity);
  const alone = server ? null : new Alone(game, player, guest);
  const suggestion = guest.nameInThisTab ?? (alone ?? guest).lastName;
  const name = (isReturning() && guest.nameInThisTab) || (await askName(suggestion));

  showProgress(server ? "Joining…" : "Starting…");
  await alone?.start(name);
  const start = performance.now();
  const clock = () => performance.now() - start;
  const wire = server && new Wire(server, clock);
  if (wire) player.join(name, guest.keyFor(name), inFragment("room") ?? "", guest.takeToken() ?? "", wire);

  const onPlaying = () => {
    guest.rememberName(name);
    showGame();
    listenToDevices(player, stop.signal);
    offerTouchControls(game, player);
  };
  const [typing, serveRequests] = [new Typing(player, stop.signal), serveInterface(player, guest, stop.signal)];
  const onReload = (/** @type {Game} */ next) => {
    sound ??= soundOf(next);
    makeTouchControls(next, player);
  };
  const reloadIfDue = server && followReloads(player, server, onReload);
  const advance = () => {
    typing.report();
    player.advance(clock());
    const commands = player.takeSounds();
    sound?.send(commands);
    reloadIfDue?.();
    alone?.keep();
    typing.follow();
    serveRequests();
    updateTouchControls(player);
    startJobs();
  };
  const leave = alone?.watch(clock, advance, () => restoreSettings(player, guest), stop.signal);
  try {
    await run(player, clock, advance, onPlaying);
  } catch (end) {
    // After a crash, the engine's state is not fit to be saved.
    if (!(end instanceof WebAssembly.RuntimeError)) leave?.();
    throw end;
  } finally {
    stop.abort();
    wire?.hangUp();
  }
}

// A browser does not load a page again for a link that differs only in its fragment.
if (!pack && !link) addEventListener("hashchange", () => location.reload());
offerFullScreen();
play().catch(showFailure);
