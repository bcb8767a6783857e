// Does what a game's UI asks for: the full screen, the labels of the keys, and keeping its settings.

import { Wish } from "./engine.js";

/** @typedef {import("./engine.js").Player} Player */

/**
 * @param {Player} player
 * @param {import("./guest.js").Guest} guest
 */
export function restoreSettings(player, { settings }) {
  if (settings !== null) player.restoreSettings(settings);
}

/**
 * Returns what to call after each advance.
 * @param {Player} player
 * @param {import("./guest.js").Guest} guest
 * @param {AbortSignal} signal
 */
export function serveInterface(player, guest, signal) {
  restoreSettings(player, guest);

  const reportScreen = () => player.setFullscreen(Boolean(document.fullscreenElement));
  document.addEventListener("fullscreenchange", reportScreen, { signal });
  reportScreen();

  const grant = async (/** @type {Wish} */ wish) => {
    if (wish === Wish.KeyLabels) await reportLabels(player);
    else if (wish === Wish.EnterFullscreen) await document.documentElement.requestFullscreen();
    else if (document.fullscreenElement) await document.exitFullscreen();
  };
  return () => {
    // A browser may refuse any of them, in a frame above all.
    for (let wish = player.takeWish(); wish !== undefined; wish = player.takeWish()) grant(wish).catch(console.debug);
    const unsaved = player.takeUnsavedSettings();
    if (unsaved !== undefined) guest.rememberSettings(unsaved);
  };
}

/**
 * Where a browser cannot tell, each key's label is learnt as it is pressed.
 * @param {Player} player
 */
async function reportLabels(player) {
  const { keyboard } = /** @type {{ keyboard?: { getLayoutMap(): Promise<Map<string, string>> } }} */ (navigator);
  for (const [code, label] of (await keyboard?.getLayoutMap()) ?? []) player.label(code, label);
}
