// One connection at a time to a server. The engine polls it, and decides when to dial again.

/** How long WebTransport is tried alone, before a WebSocket races it. */
const HEAD_START_MS = 1500;
const TIMEOUT_MS = 10_000;

/**
 * @typedef {{ kind: "opened" } | { kind: "failed" | "ended" | "closed", text: string }
 *   | { kind: "packet", bytes: Uint8Array, arrived: number }} SocketEvent
 * @typedef {{ onPacket(bytes: Uint8Array): void, onClose(reason: string): void, signal: AbortSignal }} Listener
 * @typedef {(packet: Uint8Array<ArrayBuffer>) => void} Send
 * @typedef {import("./server.js").Server} Server
 */

export class ServerSocket {
  #server;
  #clock;
  /** @type {SocketEvent[]} */
  #events = [];
  /** @type {Send | null} */
  #send = null;
  /** One for each transport that the last dial has tried. @type {AbortController[]} */
  #attempts = [];

  /**
   * @param {Server} server
   * @param {() => number} clock
   */
  constructor(server, clock) {
    this.#server = server;
    this.#clock = clock;
  }

  /** @param {string} [address] The address of another server of the same fleet. */
  async dial(address) {
    this.hangUp();
    const attempts = this.#attempts;
    const isWanted = () => this.#attempts === attempts && !this.#send;
    // It exists only in a secure context.
    if ("WebTransport" in globalThis) await within(HEAD_START_MS, this.#attempt(overWebTransport, address));
    if (isWanted()) await within(TIMEOUT_MS, this.#attempt(overWebSocket, address));
    if (isWanted()) this.#events.push({ kind: "failed", text: "the server does not answer" });
  }

  hangUp() {
    for (const attempt of this.#attempts) attempt.abort();
    this.#attempts = [];
    this.#events = [];
    this.#send = null;
  }

  close() {
    this.hangUp();
  }

  poll() {
    return this.#events.shift();
  }

  /** @param {Uint8Array} packet A view of the engine's memory, which is about to change. */
  send(packet) {
    this.#send?.(packet.slice());
  }

  /**
   * The first attempt that opens ends the others.
   * @param {(server: Server, base: URL, listener: Listener) => Promise<Send>} open
   * @param {string} [address]
   */
  async #attempt(open, address) {
    const base = address ? new URL(address) : this.#server.base;
    const attempt = new AbortController();
    const { signal } = attempt;
    this.#attempts.push(attempt);
    let isOpen = false;
    const emit = (/** @type {SocketEvent} */ event) => {
      if (isOpen && !signal.aborted) this.#events.push(event);
    };
    const send = await open(this.#server, base, {
      onPacket: (bytes) => emit({ kind: "packet", bytes, arrived: this.#clock() }),
      onClose: (text) => emit({ kind: "closed", text }),
      signal,
    });
    signal.throwIfAborted();
    for (const other of this.#attempts) if (other !== attempt) other.abort();
    this.#server.latest = base;
    this.#send = send;
    isOpen = true;
    emit({ kind: "opened" });
  }
}

/**
 * Waits until the work has succeeded or failed, or until the time is up.
 * @param {number} ms
 * @param {Promise<void>} work
 */
function within(ms, work) {
  return Promise.race([work.catch(console.debug), new Promise((resolve) => setTimeout(resolve, ms))]);
}

/**
 * @param {Server} server
 * @param {URL} base
 * @param {Listener} listener
 * @returns {Promise<Send>}
 */
async function overWebTransport(server, base, { onPacket, onClose, signal }) {
  const session = await server.openWebTransport(base);
  session.closed.then(
    ({ reason }) => onClose(reason ?? ""),
    () => onClose(""),
  );
  signal.addEventListener("abort", () => session.close());
  if (signal.aborted) session.close();
  await session.ready;
  // A broken stream is already reported through `closed`.
  const ignore = () => {};
  const writer = session.datagrams.writable.getWriter();
  session.datagrams.readable.pipeTo(new WritableStream({ write: onPacket })).catch(ignore);
  return (packet) => writer.write(packet).catch(ignore);
}

/**
 * @param {Server} server
 * @param {URL} base
 * @param {Listener} listener
 * @returns {Promise<Send>}
 */
function overWebSocket(server, base, { onPacket, onClose, signal }) {
  const socket = server.openWebSocket(base);
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => onPacket(new Uint8Array(data));
  socket.onclose = ({ reason }) => onClose(reason);
  signal.addEventListener("abort", () => socket.close());
  return new Promise((resolve, reject) => {
    socket.onopen = () => resolve((packet) => socket.send(packet));
    socket.onerror = reject;
  });
}
