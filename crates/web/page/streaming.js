// Does the loader's jobs while the game plays: fetches each file, and has it decoded off the main thread.

import { startWorker } from "./worker.js";

/** How many jobs run at once. A job spends most of its time waiting for its download. */
const PARALLEL_JOBS = 6;
const DECODERS = Math.max(1, Math.min(3, navigator.hardwareConcurrency - 1));
/** A worker's memory never shrinks, so one that has had nothing to do for this long is ended. */
const IDLE_MS = 3000;
/** How much of a decoded file the main thread copies at a time. */
const PART_BYTES = 1 << 20;
const RETRY_PAUSES_MS = [500, 2000, 5000, 15_000, 30_000, 60_000];

/** @typedef {import("./engine.js").Job} Job */

/**
 * Returns what to call once a frame.
 * @param {import("./engine.js").Player} player
 * @param {WebAssembly.Module} engine
 * @param {(job: Job) => Promise<Uint8Array<ArrayBuffer>>} fetchFile
 * @param {() => Promise<unknown> | undefined} mixer Resolves when the mixer is ready. A sound's job waits for that, since it plays once loaded.
 */
export function streamAssets(player, engine, fetchFile, mixer) {
  const decoders = Array.from({ length: DECODERS }, () => new Decoder(engine));
  let running = 0;
  const work = async (/** @type {Job} */ job) => {
    const file = await withRetries(() => fetchFile(job));
    const decoder = decoders.reduce((best, next) => (next.waiting < best.waiting ? next : best));
    const decoded = await decoder.decode(file, job.spec);
    for (let start = 0; start < decoded.length; start += PART_BYTES) {
      if (start > 0) await pause(0);
      job.append(decoded.subarray(start, start + PART_BYTES), decoded.length);
    }
  };
  const startJobs = () => {
    const job = running < PARALLEL_JOBS ? player.nextJob() : undefined;
    if (!job) return;
    running++;
    work(job)
      .catch((cause) => String(cause.message))
      .then(async (failure) => {
        running--;
        if (job.isSound) {
          startJobs();
          await mixer();
        }
        job.finish(failure ?? undefined);
        startJobs();
      });
    startJobs();
  };
  return startJobs;
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Retries, so that a short outage does not cost the player their art.
 * @param {() => Promise<Uint8Array<ArrayBuffer>>} fetchFile
 */
export async function withRetries(fetchFile) {
  for (let tries = 0; ; tries++) {
    try {
      return await fetchFile();
    } catch (cause) {
      if (tries === RETRY_PAUSES_MS.length || !(cause instanceof Error && cause.cause === "unreachable")) {
        throw new Error(`was not downloaded: ${cause instanceof Error ? cause.message : cause}`);
      }
      await pause(RETRY_PAUSES_MS[tries]);
    }
  }
}

class Decoder {
  waiting = 0;
  #engine;
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #idle = 0;

  /** @param {WebAssembly.Module} engine */
  constructor(engine) {
    this.#engine = engine;
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} file
   * @param {Uint8Array} spec
   */
  async decode(file, spec) {
    this.waiting++;
    clearTimeout(this.#idle);
    const turn = this.#last.then(() => this.#ask(file, spec));
    // A failure may have been a crash, so the worker is replaced.
    this.#last = turn.catch(() => this.#end());
    try {
      return await turn;
    } finally {
      if (--this.waiting === 0) this.#idle = setTimeout(() => this.#end(), IDLE_MS);
    }
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} file
   * @param {Uint8Array} spec
   * @returns {Promise<Uint8Array>}
   */
  #ask(file, spec) {
    this.#worker ??= startWorker("decoder.js");
    const worker = this.#worker;
    worker.postMessage({ engine: this.#engine, file, spec }, [file.buffer]);
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data.decoded ? resolve(data.decoded) : reject(new Error(data.failure)));
      worker.onerror = worker.onmessageerror = () => reject(new Error("cannot be decoded, since no worker starts"));
    });
  }

  #end() {
    this.#worker?.terminate();
    this.#worker = null;
  }
}
