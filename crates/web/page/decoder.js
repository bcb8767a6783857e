// Runs in a worker: decodes one file at a time, with an engine of its own.

import startEngine, { decodeFile } from "./engine.js";

/** @param {{ engine: WebAssembly.Module, file: Uint8Array, order: Uint8Array }} request */
export async function answer({ engine, file, order }) {
  await startEngine({ module_or_path: engine });
  const decoded = decodeFile(file, order);
  postMessage({ decoded }, { transfer: [decoded.buffer] });
}
