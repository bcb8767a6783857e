// Downloads a game from wherever its host has it. A `Server` or a `RelayedGame` is such a source.

import { showProgress } from "./screens.js";

/** Several downloads run at once, so that many small files do not cost a round trip each. */
const PARALLEL_DOWNLOADS = 6;

/**
 * @typedef {(bytes: number) => void} OnProgress
 * @typedef {{ fetchManifest(): Promise<import("./engine.js").Download>, fetchFile(hash: string, onProgress?: OnProgress): Promise<Uint8Array<ArrayBuffer>> }} GameSource
 */

export const withoutProgress = () => () => {};

/**
 * @param {GameSource} source
 * @param {typeof showProgress} startProgress
 */
export async function fetchGame(source, startProgress = showProgress) {
  const game = await source.fetchManifest();
  const files = game.wanted();
  const onProgress = startProgress(
    "Loading the game…",
    files.reduce((sum, file) => sum + file.size, 0),
  );
  const waiting = files.entries();
  const downloadWaiting = async () => {
    for (const [index, file] of waiting) game.add(index, await source.fetchFile(file.hash, onProgress));
  };
  await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, downloadWaiting));
  return game.finish();
}

/**
 * Fetches the current version without showing progress. It retries, since the host may reload meanwhile.
 * @param {GameSource} source
 */
export function fetchGameAgain(source) {
  const quietly = () => fetchGame(source, withoutProgress);
  const again = () => new Promise((resolve) => setTimeout(resolve, 250)).then(quietly);
  return quietly().catch(again).catch(again);
}
