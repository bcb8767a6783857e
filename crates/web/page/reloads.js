// Hot reload: fetches the game again when the server has a new version.

import { fetchGameAgain } from "./game-source.js";

/**
 * Returns what to call after each advance, which throws if a version cannot be loaded.
 * @param {import("./engine.js").Player} player
 * @param {import("./game-source.js").GameSource} source
 * @param {(game: import("./engine.js").Game) => void} onReload The game is freed afterwards.
 */
export function followReloads(player, source, onReload) {
  let isFetching = false;
  /** @type {unknown} */
  let failure;
  const reload = async () => {
    const game = await fetchGameAgain(source);
    player.reload(game);
    onReload(game);
    game.free();
    isFetching = false;
  };
  return () => {
    if (failure) throw failure;
    if (isFetching || !player.isOutdated) return;
    isFetching = true;
    reload().catch((cause) => (failure = cause));
  };
}
