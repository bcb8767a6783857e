// The main thread's part in sound: it passes commands to the worker that mixes, and opens the way out.

import { startWorker } from "./worker.js";

/** What the mixer makes. A browser converts it to its device's. */
const RATE = 48_000;

export class Sound {
  /** Settles once the mixer can take commands, or never will. @type {Promise<unknown>} */
  ready;
  #worker = startWorker("mixing.js");
  #context = new AudioContext({ sampleRate: RATE });

  /** @param {AbortSignal} signal Ends it. */
  constructor(signal) {
    const { port1, port2 } = new MessageChannel();
    this.#worker.postMessage({ rate: RATE, outlet: port1 }, [port1]);
    const mixer = new Promise((resolve) => {
      const giveUp = (/** @type {string} */ why) => {
        console.warn(`the game is silent from now on: ${why}`);
        resolve(this.#worker.terminate());
      };
      this.#worker.onerror = ({ message }) => giveUp(message || "no worker starts");
      this.#worker.onmessage = ({ data: { failure, problem } }) => {
        if (failure) giveUp(failure);
        else if (problem) console.warn(problem);
        else resolve(undefined);
      };
    });
    this.ready = Promise.all([mixer, openOutlet(this.#context, port2)]);

    // A browser lets a page sound only after a press, and may take that back, as a phone does for a call.
    const unlock = () => this.#context.state === "running" || this.#context.resume().catch(console.debug);
    for (const press of ["pointerdown", "pointerup", "touchend", "keydown"]) {
      addEventListener(press, unlock, { capture: true, signal });
    }
    signal.addEventListener("abort", () => {
      this.#worker.terminate();
      this.#context.close();
    });
  }

  /** @param {Uint8Array | undefined} commands */
  send(commands) {
    if (commands) this.#worker.postMessage({ commands }, [commands.buffer]);
  }
}

/**
 * An outlet asks the port for so many frames, and plays each block that comes back.
 * @param {AudioContext} context
 * @param {MessagePort} port
 */
async function openOutlet(context, port) {
  try {
    // Only a secure context has worklets. With one, no sample passes through the main thread.
    await context.audioWorklet.addModule(new URL("outlet.js", import.meta.url));
    const node = new AudioWorkletNode(context, "outlet", { numberOfInputs: 0, outputChannelCount: [2] });
    node.port.postMessage(port, [port]);
    node.connect(context.destination);
  } catch {
    queueBuffers(context, port);
  }
}

/**
 * Plays the blocks end to end. A gap shows that this thread is held up for longer, and so it keeps more ahead.
 * @param {AudioContext} context
 * @param {MessagePort} port
 */
function queueBuffers(context, port) {
  const [FRAMES, MOST_AHEAD] = [1024, 16];
  let [ahead, end] = [5, 0];
  const ask = (/** @type {number} */ blocks) => {
    for (let block = 0; block < blocks; block++) port.postMessage(FRAMES);
  };
  port.onmessage = (/** @type {MessageEvent<Float32Array<ArrayBuffer>>} */ { data: block }) => {
    const soonest = Math.ceil((context.currentTime + context.baseLatency) * RATE);
    if (end < soonest) {
      const more = end > 0 ? Math.min(2, MOST_AHEAD - ahead) : 0;
      [ahead, end] = [ahead + more, soonest + FRAMES];
      ask(more);
    }
    const buffer = context.createBuffer(2, FRAMES, RATE);
    for (const side of [0, 1]) buffer.copyToChannel(block.subarray(side * FRAMES, (side + 1) * FRAMES), side);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.onended = () => ask(1);
    source.connect(context.destination);
    source.start(end / RATE);
    end += FRAMES;
  };
  ask(ahead);
}
