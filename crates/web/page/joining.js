// Turns a link or a code into a game to download, and a socket to play it over.

import { Failure } from "./failure.js";
import { Guest, inFragment } from "./guest.js";
import { Server } from "./server.js";
import { ServerSocket } from "./socket.js";

/** @typedef {Server | import("./relayed-game.js").RelayedGame} Source */

export function loadRelayCode() {
  return import("./relay.js").catch(() => {
    throw new Failure("other", "a part of the player could not be loaded; check your connection");
  });
}

/** @param {string} text */
export function isInvitation(text) {
  return /(#|%23|,|%2C)code(=|%3D)/.test(text);
}

/**
 * @param {string} text A link of either kind, or a code for `relay`.
 * @param {string | undefined} relay
 * @param {import("./own-files.js").OwnFiles} [ownFiles]
 * @returns {Promise<Source>}
 */
export async function findSource(text, relay, ownFiles) {
  if (URL.canParse(text) && text.includes("://") && !isInvitation(text))
    return new Server(text.trim().replace("%23", "#"));
  const { RelayedGame } = await loadRelayCode();
  return RelayedGame.open(text, relay, ownFiles).catch((thrown) => Promise.reject(Failure.of(thrown)));
}

/**
 * Has the engine start to join, and returns the socket.
 * @param {{ player: import("./engine.js").Player, guest: Guest, clock: () => number }} page
 * @param {Source} source
 * @param {import("./engine.js").Game} game
 * @param {{ name: string, link: string, key?: Uint8Array }} who
 */
export async function startJoining({ player, guest, clock }, source, game, { name, link, key }) {
  const room = inFragment("room", link) ?? inFragment("room") ?? "";
  if (source instanceof Server) {
    // A server sees the key itself, so each has its own.
    const own = new Guest(source.base.href, game.identity);
    const socket = new ServerSocket(source, clock);
    player.startJoining(game, name, own.keyFor(name), room, own.takeToken() ?? inFragment("token", link) ?? "", socket);
    return { socket, key: undefined };
  }
  const { PageInvitation, RelaySocket, firstHostKey } = await loadRelayCode();
  const [{ relay, code }, hosted] = [source.invitation, guest.lastHostSecret];
  // The game's first host comes back as the player that they were.
  if (hosted && PageInvitation.ofHost(relay, hosted).code === code) key ??= firstHostKey(hosted);
  const privateKey = key ?? new Guest(`relay ${relay}`, game.identity).keyFor(name);
  const socket = new RelaySocket(source, privateKey, clock);
  player.startJoining(
    game,
    name,
    new Uint8Array(32),
    room,
    guest.takeToken() ?? inFragment("token", link) ?? "",
    socket,
  );
  return { socket, key: privateKey };
}

/**
 * @param {string} relay
 * @param {string} [identity] Without it, the list has every kind of game.
 * @returns {Promise<{ code: string, title: string, players: number, max_players: number }[]>}
 */
export async function listGames(relay, identity) {
  const url = new URL("games", relay);
  if (identity !== undefined) url.searchParams.set("game", identity);
  try {
    return [...(await (await fetch(url)).json())];
  } catch {
    throw new Failure("relay_unreachable", "the relay cannot be reached; check your connection");
  }
}
