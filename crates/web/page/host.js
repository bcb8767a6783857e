// Hosts the game that runs in this page at a relay: passes guests to the engine, uploads files, and sends backups.

import { engineVersion } from "./engine.js";
import { Failure } from "./failure.js";
import { toHex } from "./hex.js";
import { PeerNetwork } from "./network.js";
import { HostOptions, PageInvitation, PagePeer } from "./peer.js";

const MAX_WAITING_PACKETS = 256;

/**
 * @typedef {object} HostContext
 * @property {import("./engine.js").Player} player
 * @property {() => number} clock
 * @property {(hash: string) => Promise<Uint8Array<ArrayBuffer> | undefined>} findFile
 * @property {(event: "registered" | "relayLost" | "failed", failure?: Failure) => void} onEvent
 */

/** One guest's connection, as the engine uses it. */
class Connection {
  /** @type {Uint8Array[]} */
  inbox = [];
  isOpen = true;
  #peer;
  #id;

  /**
   * @param {PagePeer} peer
   * @param {number} id
   */
  constructor(peer, id) {
    this.#peer = peer;
    this.#id = id;
  }

  nextPacket() {
    return this.inbox.shift();
  }

  /** @param {Uint8Array} packet */
  send(packet) {
    this.#peer.send(performance.now(), this.#id, packet);
  }

  admitted() {
    this.#peer.markPlaying(this.#id);
  }

  /** @param {string} reason */
  close(reason) {
    this.#peer.close(this.#id, reason);
  }
}

export class Host {
  /** The game is in the relay's public list under this title. @type {string | undefined} */
  publicTitle;
  isLocked = false;
  #context;
  #network;
  /** @type {Map<number, Connection>} */
  #connections = new Map();
  /** A browser does not freeze a hidden page that holds a lock. */
  #stayAwake = new AbortController();

  /**
   * Opens the page's own game.
   * @param {HostContext} context
   * @param {string} relay
   * @param {Omit<HostOptions, "engine" | "free" | typeof Symbol.dispose>} options
   */
  static open(context, relay, options) {
    context.player.openToGuests(options.hash, options.maxPlayers);
    const complete = Object.assign(new HostOptions(), options, { engine: engineVersion() });
    return new Host(context, PageInvitation.ofHost(relay, options.secret), (network) =>
      PagePeer.host(network, complete),
    );
  }

  /**
   * Goes on with a joined game, whose guest the relay has promoted. If it throws, nothing has changed.
   * @param {HostContext} context
   * @param {PageInvitation} invitation
   * @param {PagePeer} guest
   */
  static succeed(context, invitation, guest) {
    const inheritance = guest.inheritance();
    if (!inheritance) throw new Error("the host's backup cannot be read");
    const { gameFiles, backup, hash, playerId, maxPlayers, isLocked, publicTitle } = inheritance;
    inheritance.free();
    context.player.takeOver(gameFiles, backup, hash, playerId);
    context.player.openToGuests(hash, maxPlayers);
    context.player.setLocked(isLocked);
    const host = new Host(context, invitation, (network) => /** @type {PagePeer} */ (guest.succeed(network)));
    return Object.assign(host, { isLocked, publicTitle });
  }

  /**
   * @param {HostContext} context
   * @param {PageInvitation} invitation
   * @param {(network: PeerNetwork) => PagePeer} makePeer
   */
  constructor(context, invitation, makePeer) {
    this.#context = context;
    this.invitation = invitation;
    this.#network = new PeerNetwork(invitation.relay, makePeer, (event) => this.#handle(event));
    const { signal } = this.#stayAwake;
    const hold = () => signal.aborted || new Promise((resolve) => signal.addEventListener("abort", resolve));
    navigator.locks?.request("gaggle host", { mode: "shared" }, hold).catch(console.debug);
  }

  /** Call it after each advance of the engine. */
  advance() {
    const { player } = this.#context;
    const { peer } = this.#network;
    peer.describe(player.playerCount, this.publicTitle, this.isLocked);
    const backup = player.pollBackup(peer.wantsBackup(performance.now()));
    if (backup) peer.setBackup(performance.now(), backup);
    this.#network.advance();
  }

  /** Ends the game here. In a game that migrates, a guest takes over. */
  leave() {
    const { player, clock } = this.#context;
    this.close(player.leave(clock(), this.#network.peer.startLeaving()));
  }

  /**
   * Leaves the relay, and lets the game in this page go on.
   * @param {Uint8Array} [lastBackup]
   */
  close(lastBackup) {
    this.#network.peer.leave(performance.now(), lastBackup);
    this.#stayAwake.abort();
  }

  /** @param {import("./network.js").PeerEvent} event */
  #handle({ kind, connection: id, text, bytes }) {
    const connection = this.#connections.get(id);
    if (kind === "packet") {
      if (connection && connection.inbox.length < MAX_WAITING_PACKETS) connection.inbox.push(bytes);
    } else if (kind === "connected") {
      const opened = new Connection(this.#network.peer, id);
      this.#connections.set(id, opened);
      this.#context.player.acceptGuest(this.#context.clock(), opened, text, bytes);
    } else if (kind === "disconnected") {
      if (connection) connection.isOpen = false;
      this.#connections.delete(id);
    } else if (kind === "fileWanted") {
      this.#upload(bytes.subarray(0, 32), bytes.subarray(32)).catch(console.warn);
    } else if (kind === "registered") {
      this.#context.onEvent(kind);
    } else if (kind === "relayLost" || kind === "failed") {
      this.#context.onEvent(kind, Failure.of(text));
    }
  }

  /**
   * @param {Uint8Array} hash
   * @param {Uint8Array} ticket
   */
  async #upload(hash, ticket) {
    const body = await this.#context.findFile(toHex(hash));
    if (!body) return this.#network.peer.lacksFile(hash);
    const { relay, code } = this.invitation;
    const headers = { Authorization: `Bearer ${code}.${toHex(ticket)}` };
    await fetch(new URL(`files/${toHex(hash)}`, relay), { method: "PUT", headers, body });
  }
}
