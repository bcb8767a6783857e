// One peer's WebSocket to the relay and its WebRTC connections. The module `peer.js` decides what to do with them.

import { download, inflate } from "./download.js";
import startPeerModule from "./peer.js";

/** A native peer keeps the first pair of addresses that works, so a direct one gets this head start over TURN. */
const TURN_DELAY_MS = 1500;
const ADVANCE_MS = 25;
/** What was sent at least this long ago and is still queued shows that a channel is congested. */
const BATCH_MS = 8;
const MAX_QUEUED_ON_PATH = 2 << 10;
const MAX_QUEUED_FOR_RELAY = 8 << 10;

/** @typedef {{ kind: string, connection: number, text: string, bytes: Uint8Array<ArrayBuffer> }} PeerEvent */

/** @type {Promise<unknown> | undefined} */
let loading;

export function loadPeerModule() {
  const load = async () => {
    const module = await download(new URL("peer.wasm.deflate", import.meta.url)).then(inflate);
    await startPeerModule({ module_or_path: module });
  };
  loading ??= load().catch((cause) => {
    loading = undefined;
    throw cause;
  });
  return loading;
}

/** A browser counts all that one task sends as queued, so a whole batch of packets passes or is dropped together. */
class Congestion {
  #checked = 0;
  #isCongested = false;

  /**
   * @param {{ bufferedAmount: number }} channel
   * @param {number} maxBytes
   */
  check(channel, maxBytes) {
    if (performance.now() > this.#checked + BATCH_MS) {
      this.#checked = performance.now();
      this.#isCongested = channel.bufferedAmount > maxBytes;
    }
    return this.#isCongested;
  }
}

/** @typedef {{ connection: RTCPeerConnection, channel?: RTCDataChannel, makesOffer: boolean, congestion: Congestion }} Path */

export class PeerNetwork {
  #relay;
  #onEvent;
  /** @type {PeerEvent[]} */
  #events = [];
  /** @type {WebSocket | undefined} */
  #socket;
  #congestion = new Congestion();
  /** @type {Map<number, Path>} */
  #paths = new Map();
  #timer;

  /**
   * @param {string} relay
   * @param {(network: PeerNetwork) => import("./peer.js").PagePeer} makePeer
   * @param {(event: PeerEvent) => void} onEvent It is never called while the engine is running.
   */
  constructor(relay, makePeer, onEvent) {
    this.#relay = relay;
    this.#onEvent = onEvent;
    this.peer = makePeer(this);
    this.#timer = setInterval(() => this.advance(), ADVANCE_MS);
    queueMicrotask(() => this.advance());
  }

  /** A hidden page's timers are throttled, so the main loop calls this too. */
  advance() {
    this.peer.advance(performance.now());
    this.#deliver();
    if (this.peer.isClosed) clearInterval(this.#timer);
  }

  #deliver() {
    for (const event of this.#events.splice(0)) this.#onEvent(event);
  }

  /**
   * @param {string} kind
   * @param {number} connection
   * @param {string} text
   * @param {Uint8Array} bytes A view of the module's memory, like each array that the methods below are given.
   */
  emit(kind, connection, text, bytes) {
    this.#events.push({ kind, connection, text, bytes: bytes.slice() });
  }

  connectRelay() {
    this.closeRelay();
    const url = new URL("signal", this.#relay);
    url.protocol = url.protocol.replace("http", "ws");
    /** @param {string} cause */
    const onClose = (cause) => {
      this.peer.relayClosed(performance.now(), cause);
      this.#deliver();
    };
    try {
      this.#socket = new WebSocket(url);
    } catch {
      queueMicrotask(() => onClose("a page on an https site needs a relay with https"));
      return;
    }
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.peer.relayOpened(performance.now());
    this.#socket.onclose = () => onClose("it does not answer");
    this.#socket.onmessage = ({ data }) => {
      this.peer.relayMessage(performance.now(), new Uint8Array(data));
      this.#deliver();
    };
  }

  closeRelay() {
    const socket = this.#socket;
    this.#socket = undefined;
    if (!socket) return;
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} message
   * @param {boolean} mayBeLost
   */
  sendToRelay(message, mayBeLost) {
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return;
    if (!(mayBeLost && this.#congestion.check(socket, MAX_QUEUED_FOR_RELAY))) socket.send(message);
  }

  /**
   * Without WebRTC, or if anything about a path fails, play stays on the relay.
   * @param {number} id
   * @param {string[]} servers
   * @param {boolean} makesOffer
   * @param {boolean} isRelayOnly
   */
  openPath(id, servers, makesOffer, isRelayOnly) {
    const iceServers = [];
    for (let at = 0; at < servers.length; at += 3) {
      iceServers.push({ urls: servers[at] ?? "", username: servers[at + 1], credential: servers[at + 2] });
    }
    try {
      const connection = new RTCPeerConnection({ iceServers, iceTransportPolicy: isRelayOnly ? "relay" : "all" });
      const path = { connection, makesOffer, congestion: new Congestion() };
      this.#paths.set(id, path);
      connection.onicecandidate = ({ candidate }) => {
        if (!candidate?.candidate) return;
        const signal = () => this.#paths.has(id) && this.peer.signal(performance.now(), id, false, candidate.candidate);
        if (candidate.type === "relay" && !isRelayOnly) setTimeout(signal, TURN_DELAY_MS);
        else signal();
      };
      connection.ondatachannel = ({ channel }) => this.#useChannel(id, path, channel);
      if (!makesOffer) return;
      this.#useChannel(id, path, connection.createDataChannel("game", { ordered: false, maxRetransmits: 0 }));
      this.#describe(id, connection).catch(console.debug);
    } catch (cause) {
      console.debug(cause);
    }
  }

  /**
   * @param {number} id
   * @param {Path} path
   * @param {RTCDataChannel} channel
   */
  #useChannel(id, path, channel) {
    if (path.channel) return channel.close();
    path.channel = channel;
    channel.binaryType = "arraybuffer";
    channel.onmessage = ({ data }) => {
      if (typeof data === "string") return;
      this.peer.pathPacket(performance.now(), id, new Uint8Array(data));
      this.#deliver();
    };
  }

  /**
   * @param {number} id
   * @param {RTCPeerConnection} connection
   */
  async #describe(id, connection) {
    await connection.setLocalDescription();
    this.peer.signal(performance.now(), id, true, connection.localDescription?.sdp ?? "");
  }

  /**
   * @param {number} id
   * @param {boolean} isDescription
   * @param {string} text
   */
  signalPath(id, isDescription, text) {
    const apply = async (/** @type {Path} */ { connection, makesOffer }) => {
      if (!isDescription) return connection.addIceCandidate({ candidate: text, sdpMLineIndex: 0 });
      await connection.setRemoteDescription({ type: makesOffer ? "answer" : "offer", sdp: text });
      if (!makesOffer) await this.#describe(id, connection);
    };
    const path = this.#paths.get(id);
    if (path) apply(path).catch(console.debug);
  }

  /**
   * @param {number} id
   * @param {Uint8Array<ArrayBuffer>} packet
   */
  sendOnPath(id, packet) {
    const { channel, congestion } = this.#paths.get(id) ?? {};
    if (channel?.readyState === "open" && !congestion?.check(channel, MAX_QUEUED_ON_PATH)) channel.send(packet);
  }

  /** @param {number} id */
  closePath(id) {
    this.#paths.get(id)?.connection.close();
    this.#paths.delete(id);
  }
}
