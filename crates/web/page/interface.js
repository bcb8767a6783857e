// Handles the requests of a game's UI: full screen, the clipboard, the labels of the keys, and saving its settings.

import { copyText } from "./clipboard.js";
import { PageRequest } from "./engine.js";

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
  const reportScreen = () => player.setFullscreen(Boolean(document.fullscreenElement));
  document.addEventListener("fullscreenchange", reportScreen, { signal });
  reportScreen();

  const perform = async (/** @type {PageRequest} */ request) => {
    if (request === PageRequest.KeyLabels) await reportLabels(player);
    else if (request === PageRequest.Copy) await copyText(player.copied);
    else if (request === PageRequest.EnterFullscreen) await document.documentElement.requestFullscreen();
    else if (document.fullscreenElement) await document.exitFullscreen();
  };
  return () => {
    // A browser may refuse any of them, especially in an iframe.
    for (let request = player.takeRequest(); request !== undefined; request = player.takeRequest())
      perform(request).catch(console.debug);
    const unsaved = player.takeUnsavedSettings();
    if (unsaved !== undefined) guest.rememberSettings(unsaved);
  };
}

/**
 * In a browser with no keyboard layout API, each key's label is learnt when it is pressed.
 * @param {Player} player
 */
async function reportLabels(player) {
  const { keyboard } = /** @type {{ keyboard?: { getLayoutMap(): Promise<Map<string, string>> } }} */ (navigator);
  for (const [code, label] of (await keyboard?.getLayoutMap()) ?? []) player.label(code, label);
}
