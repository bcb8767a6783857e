// The page's entry point: loads the engine and the game, asks how to play, and runs the main loop.

import { AssetBundles } from "./bundles.js";
import { listenToDevices } from "./devices.js";
import { askAtDoor } from "./door.js";
import { download, inflate } from "./download.js";
import startEngine, { Game, Player } from "./engine.js";
import { Failure } from "./failure.js";
import { fetchGame } from "./game-source.js";
import { Guest, inFragment } from "./guest.js";
import { restoreSettings, serveInterface } from "./interface.js";
import { offerInviteDialog } from "./invite-dialog.js";
import { findSource, isInvitation, loadRelayCode } from "./joining.js";
import { run } from "./loop.js";
import { OwnFiles } from "./own-files.js";
import { canvas, offerFullScreen, showFailure, showGame, showProgress, showQuit, showTitle } from "./screens.js";
import { LEFT, Session } from "./session.js";
import { SoloGame } from "./solo.js";
import { Sound } from "./sound.js";
import { streamAssets } from "./streaming.js";
import { makeTouchControls, offerTouchControls, updateTouchControls } from "./touch.js";
import { Typing } from "./typing.js";
import startUnpacker, { unpack } from "./unpacker.js";

/**
 * @typedef {import("./joining.js").Source} Source
 * @typedef {{ source: Source, game: Game, link: string }} Remote
 * @typedef {{ name: string, hosts?: boolean, remote?: Remote }} Choice
 */

const { pack: packName, bundle, server, engineBytes } = document.body.dataset;
const relay = document.body.dataset.relay
  ? new URL(document.body.dataset.relay.replace(/\/?$/, "/"), location.href).href
  : undefined;
const here = new URL(location.href);
here.pathname = here.pathname.replace(/\/index\.html$/, "/");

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
  const pack = await inflate(await download(new URL(name, location.href), { onProgress }));
  return { pack, game: Game.unpack(pack) };
}

/**
 * @param {string} link A link or a code.
 * @param {OwnFiles} [ownFiles]
 * @returns {Promise<Remote>}
 */
async function loadRemote(link, ownFiles) {
  showProgress("Finding the game…");
  const source = await findSource(link, relay, ownFiles);
  return { source, game: await fetchGame(source), link };
}

/** A refresh keeps the player's name. Opening the link again asks for one, so that it can be changed. */
function isReturning() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return visit?.type !== "navigate";
}

/**
 * Asks until the player has chosen something that works.
 * @param {Guest} guest
 * @param {string} suggestion
 * @param {import("./session.js").OwnGame} [own]
 * @returns {Promise<Choice>}
 */
async function askHowToPlay(guest, suggestion, own) {
  let door = { name: suggestion, code: inFragment("code") ?? guest.lastCode, error: "" };
  for (;;) {
    const { choice, name, code } = await askAtDoor({
      ...door,
      canPlay: Boolean(own),
      relay,
      identity: own?.game.identity,
    });
    guest.rememberNameInThisTab(name);
    if (choice !== "join") return { name, hosts: choice === "host" };
    guest.rememberCode(code);
    try {
      const remote = await loadRemote(code, own?.files);
      if (!own || remote.game.identity === own.game.identity) return { name, remote };
      throw new Error("that code or link is for another game; check it with its host");
    } catch (thrown) {
      if (thrown instanceof WebAssembly.RuntimeError) throw thrown;
      door = { name, code, error: Failure.of(thrown).message };
    }
  }
}

/**
 * @param {Guest} guest
 * @param {string} suggestion
 */
async function askName(guest, suggestion) {
  const name = (isReturning() && guest.nameInThisTab) || (await askAtDoor({ name: suggestion, canPlay: true })).name;
  guest.rememberNameInThisTab(name);
  return name;
}

/**
 * Loads the game that the page opens with. A relay's own page has none until it is given a code.
 * @returns {Promise<{ game: Game, pack?: Uint8Array, remote?: Remote, choice?: Choice }>}
 */
async function loadFirstGame() {
  if (packName) return loadPack(packName);
  if (relay && !isInvitation(here.hash)) {
    const visitor = new Guest(relay, "");
    const choice = await askHowToPlay(visitor, visitor.nameInThisTab ?? visitor.lastName);
    const { game, source } = /** @type {Remote} */ (choice.remote);
    visitor.rememberName(choice.name);
    // So that a refresh comes back to the same game.
    if ("invitation" in source) history.replaceState(null, "", new URL(source.invitation.link).hash);
    return { game, remote: choice.remote, choice };
  }
  const remote = await loadRemote(server || here.href);
  return { game: remote.game, remote };
}

async function play() {
  // It is needed soon, so it downloads beside the engine.
  if (!packName && (relay || isInvitation(server ?? "")))
    loadRelayCode()
      .then(({ loadPeerModule }) => loadPeerModule())
      .catch(console.debug);
  const engine = await loadEngine();
  const { game, pack, remote, choice: earlyChoice } = await loadFirstGame();
  const { title, hasStartScreen } = game.settings;
  if (remote && relay) showTitle(title);
  const player = new Player(game);
  player.setGraphics(await player.openGraphics(canvas));
  const place = remote && ("base" in remote.source ? remote.source.base.href : remote.source.invitation.relay);
  const guest = new Guest(place ?? here.pathname, game.identity);
  const bundles = pack && new AssetBundles(game.bundleIndex());
  const own = bundles && {
    game,
    pack,
    bundles,
    solo: new SoloGame(game, player, guest),
    files: new OwnFiles(bundle ?? "", bundles),
  };

  const stop = new AbortController();
  const soundOf = (/** @type {Game} */ { hasSound }) =>
    hasSound && "AudioContext" in globalThis ? new Sound(stop.signal) : null;
  // It is made first, so that the press which starts the game lets it play.
  let sound = soundOf(game);

  const suggestion = guest.nameInThisTab ?? (own?.solo ?? guest).lastName;
  /** @type {Choice} */
  let choice;
  if (earlyChoice) choice = earlyChoice;
  else if (!hasStartScreen && (own || server)) choice = { name: suggestion || (own ? "Player 1" : "Guest"), remote };
  else if (own && relay) choice = await askHowToPlay(guest, suggestion, own);
  else choice = { name: await askName(guest, suggestion), remote };

  const onGame = (/** @type {Game} */ next) => {
    sound ??= soundOf(next);
    makeTouchControls(next, player);
    restoreSettings(player, guest);
  };
  const start = performance.now();
  const clock = () => performance.now() - start;
  const session = new Session({ player, guest, clock, own, relay, identity: game.identity, hasStartScreen, onGame });

  showProgress(choice.remote ? "Joining…" : "Starting…");
  if (choice.remote) {
    await session.playJoined(choice.remote.source, choice.remote.game, { name: choice.name, link: choice.remote.link });
  } else {
    await session.playAlone(choice.name);
    onGame(game);
  }
  const showInvitation = hasStartScreen ? offerInviteDialog(session, title) : undefined;
  if (choice.hosts) session.open(undefined, false);

  const onPlaying = () => {
    guest.rememberName(choice.name);
    showGame();
    listenToDevices(player, stop.signal);
    offerTouchControls(player);
    if (choice.hosts) showInvitation?.();
  };
  const startJobs = streamAssets(
    player,
    engine,
    (job) => session.fetchAsset(job),
    () => sound?.ready,
  );
  const typing = new Typing(player, stop.signal);
  const serveRequests = serveInterface(player, guest, stop.signal);
  const advance = () => {
    typing.report();
    session.advance();
    const commands = player.takeSounds();
    sound?.send(commands);
    typing.follow();
    serveRequests();
    updateTouchControls(player);
    startJobs();
  };
  const hasCompany = () => session.state !== "alone";
  own?.solo.watch({ clock, advance, hasCompany, onRestart: () => restoreSettings(player, guest) }, stop.signal);
  // A guest says no goodbye, so that a refresh comes back as the same player.
  addEventListener("pagehide", ({ persisted }) => !persisted && session.runsServer && session.end(), {
    signal: stop.signal,
  });
  try {
    await run(player, { clock, step: advance, onPlaying, isHosting: () => session.host !== undefined });
  } catch (end) {
    // After a crash, the engine's state may be corrupt and must not be saved.
    if (end instanceof WebAssembly.RuntimeError) session.abandon();
    else session.end();
    throw end;
  } finally {
    stop.abort();
  }
}

// A browser does not load a page again for a link that differs only in its fragment.
if (!packName && !server) addEventListener("hashchange", () => location.reload());
offerFullScreen();
play().catch((end) => (end instanceof Error && end.message === LEFT ? showQuit() : showFailure(end)));
