// Runs in a worker: decodes and mixes each block that the outlet asks for.

import { download, inflate } from "./download.js";
import startMixer, { Mixer } from "./mixer.js";

/** An outlet that asks for nothing in this long is locked. Sounds then go by unheard, and do not pile up. */
const PATIENCE_MS = 250;

/** @type {Promise<Mixer>} */
let started;
let isReady = false;

/** @param {{ rate: number, outlet: MessagePort } | { commands: Uint8Array }} message */
export async function answer(message) {
  if ("outlet" in message) {
    started = start(message.rate, message.outlet);
    await started;
    isReady = true;
    postMessage({});
  } else {
    const isLate = !isReady;
    const mixer = await started;
    mixer.obey(message.commands);
    // They would all sound at once.
    if (isLate) mixer.skipNew();
  }
}

/**
 * @param {number} rate
 * @param {MessagePort} outlet
 */
async function start(rate, outlet) {
  await startMixer({ module_or_path: await download(new URL("mixer.wasm.deflate", import.meta.url)).then(inflate) });
  const mixer = new Mixer(rate);
  let asked = performance.now();
  let [mixed, looked] = [asked, asked];
  outlet.onmessage = ({ data: frames }) => {
    const block = mixer.mix(frames);
    outlet.postMessage(block, [block.buffer]);
    asked = mixed = performance.now();
  };
  setInterval(() => {
    const now = performance.now();
    // If this thread was itself held up, the outlet's requests are only waiting their turn.
    if (now - looked > PATIENCE_MS / 2) asked = Math.max(asked, now - PATIENCE_MS);
    looked = now;
    if (now - asked > PATIENCE_MS) {
      mixer.mix(Math.round((Math.min(now - mixed, PATIENCE_MS) * rate) / 1000));
      mixed = now;
    }
    for (const problem of mixer.takeProblems()) postMessage({ problem });
  }, PATIENCE_MS / 5);
  return mixer;
}
