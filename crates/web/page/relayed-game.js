// A game that is joined through a relay: its files, and the socket over which it is played.

import { download } from "./download.js";
import { checkVersion, Download } from "./engine.js";
import { Failure } from "./failure.js";
import { toHex } from "./hex.js";
import { loadPeerModule, PeerNetwork } from "./network.js";
import { PageInvitation, PagePeer } from "./peer.js";
import { withRetries } from "./streaming.js";

export class RelayedGame {
  /** The files that this guest keeps in case it has to take over. @type {Map<string, Blob>} */
  #kept = new Map();
  /** The hashes of all the game's files, and of their list. @type {string[]} */
  #hashes = [];
  #isStandby = false;
  #ownFiles;

  /**
   * @param {string} text A link, or a code for `relay`.
   * @param {string | undefined} relay
   * @param {import("./own-files.js").OwnFiles} [ownFiles] What this page has need not be downloaded.
   */
  static async open(text, relay, ownFiles) {
    await loadPeerModule();
    return new RelayedGame(new PageInvitation(text, relay), ownFiles);
  }

  /**
   * @param {PageInvitation} invitation
   * @param {import("./own-files.js").OwnFiles} [ownFiles]
   */
  constructor(invitation, ownFiles) {
    this.invitation = invitation;
    this.#ownFiles = ownFiles;
  }

  /** @returns {Promise<Uint8Array>} The host's key, the hash of its game, and its version of the engine. */
  ask() {
    return new Promise((resolve, reject) => {
      const key = crypto.getRandomValues(new Uint8Array(32));
      new PeerNetwork(
        this.invitation.relay,
        (network) => PagePeer.guest(network, this.invitation, key, false),
        ({ kind, text, bytes }) => (kind === "info" ? resolve(bytes) : reject(Failure.of(text))),
      );
    });
  }

  async fetchManifest() {
    const info = await this.ask();
    this.invitation.pin(info.subarray(0, 32));
    try {
      checkVersion(info.subarray(64));
    } catch {
      throw new Failure(
        "version",
        "the host has another version of Gaggle than this page; use the host's own version of the game",
      );
    }
    const hash = toHex(info.subarray(32, 64));
    const json = await this.fetchFile(hash);
    const manifest = new Download(json);
    if (toHex(manifest.hash) !== hash)
      throw new Failure("wrong_host", "the relay has not sent the host's game; try again");
    /** @type {{ hash: string }[]} */
    const entries = JSON.parse(new TextDecoder().decode(json));
    this.#hashes = [hash, ...entries.map((entry) => entry.hash)];
    if (this.#isStandby) this.keepEverything();
    return manifest;
  }

  /**
   * @param {string} hash
   * @param {(bytes: number) => void} [onProgress]
   */
  async fetchFile(hash, onProgress) {
    const { relay, code } = this.invitation;
    return (await this.findFile(hash)) ?? download(new URL(`files/${hash}`, relay), { secret: code, onProgress });
  }

  /**
   * The file, if this page has it without asking the relay.
   * @param {string} hash
   */
  async findFile(hash) {
    const kept = this.#kept.get(hash);
    return kept ? new Uint8Array(await kept.arrayBuffer()) : this.#ownFiles?.find(hash).catch(() => undefined);
  }

  /** Downloads the rest of the game in the background, since a successor must serve all of it. */
  async keepEverything() {
    this.#isStandby = true;
    const hashes = this.#hashes;
    for (const hash of this.#kept.keys()) if (!hashes.includes(hash)) this.#kept.delete(hash);
    for (const hash of hashes) {
      if (this.#kept.has(hash) || (await this.#ownFiles?.has(hash).catch(() => false))) continue;
      if (hashes !== this.#hashes) return;
      const bytes = await withRetries(() => this.fetchFile(hash)).catch(console.debug);
      if (bytes) this.#kept.set(hash, new Blob([bytes]));
    }
  }
}

/** The engine polls it like a `ServerSocket`. */
export class RelaySocket {
  /** @type {(import("./socket.js").SocketEvent)[]} */
  #events = [];
  /** Whether the relay has made this guest the host. */
  isPromoted = false;

  /**
   * @param {RelayedGame} game
   * @param {Uint8Array} key The guest's private key, which the host never sees.
   * @param {() => number} clock
   */
  constructor(game, key, clock) {
    const { invitation } = game;
    const makePeer = (/** @type {PeerNetwork} */ network) => PagePeer.guest(network, invitation, key, true);
    this.network = new PeerNetwork(invitation.relay, makePeer, ({ kind, text, bytes }) => {
      if (kind === "packet") this.#events.push({ kind, bytes, arrived: clock() });
      else if (kind === "opened" || kind === "closed") this.#events.push({ kind, text });
      else if (kind === "failed" || kind === "ended") this.#events.push({ kind, text: Failure.of(text).message });
      else if (kind === "standby") game.keepEverything();
      else if (kind === "promoted") this.isPromoted = true;
    });
  }

  dial() {
    this.#events = [];
    this.network.peer.dial();
  }

  hangUp() {
    this.#events = [];
    this.network.peer.close(0, "");
  }

  poll() {
    return this.#events.shift();
  }

  /** @param {Uint8Array} packet */
  send(packet) {
    this.network.peer.send(performance.now(), 0, packet);
  }

  close() {
    this.network.peer.leave(performance.now());
  }
}
