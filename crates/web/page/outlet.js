// Runs as an audio worklet: plays the blocks that the mixer's worker sends, and asks for another as each ends.

/** Of a block. It is a whole number of the 128 that a worklet is asked for at a time. */
const FRAMES = 512;
const [LEAST_AHEAD, MOST_AHEAD] = [4, 24];

const { AudioWorkletProcessor, registerProcessor } = /** @type {any} */ (globalThis);

class Outlet extends AudioWorkletProcessor {
  /** Each has its left samples, and then its right ones. @type {Float32Array[]} */
  #blocks = [];
  #played = 0;
  #ahead = LEAST_AHEAD;
  #isFlowing = false;
  /** @type {MessagePort | undefined} */
  #mixer;

  constructor() {
    super();
    this.port.onmessage = (/** @type {MessageEvent<MessagePort>} */ { data: mixer }) => {
      this.#mixer = mixer;
      mixer.onmessage = ({ data: block }) => this.#blocks.push(block);
      this.#ask(this.#ahead);
    };
  }

  /** @param {number} blocks */
  #ask(blocks) {
    for (let block = 0; block < blocks; block++) this.#mixer?.postMessage(FRAMES);
  }

  /**
   * @param {unknown} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [sides]) {
    const [block] = this.#blocks;
    if (this.#isFlowing && !block) {
      // The worker was held up, and may be again.
      const more = Math.min(4, MOST_AHEAD - this.#ahead);
      this.#ahead += more;
      this.#ask(more);
    }
    this.#isFlowing = this.#isFlowing ? Boolean(block) : this.#blocks.length >= this.#ahead;
    if (!this.#isFlowing) return true;
    for (const [side, samples] of sides.entries()) {
      const from = side * FRAMES + this.#played;
      samples.set(block.subarray(from, from + samples.length));
    }
    this.#played = (this.#played + sides[0].length) % FRAMES;
    if (this.#played === 0) {
      this.#blocks.shift();
      this.#ask(1);
    }
    return true;
  }
}

registerProcessor("outlet", Outlet);
