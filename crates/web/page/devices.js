// Reports the keyboard, the pointer and gamepads to the engine.

import { canvas } from "./screens.js";

/** @typedef {import("./engine.js").Player} Player */

/**
 * @param {Player} player
 * @param {AbortSignal} signal
 */
export function listenToDevices(player, signal) {
  const options = { signal };
  let usesAlt = false;
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const isDown = event.type === "keydown";
    if (isDown) player.focus(true);
    // The browser keeps its shortcuts, and the keys that the game has no use for.
    const isUsed = player.key(event.code, isDown, event.repeat);
    usesAlt ||= isUsed && event.key === "Alt";
    if (isUsed && !event.ctrlKey && !event.metaKey && (usesAlt || !event.altKey)) event.preventDefault();
  };
  addEventListener("keydown", onKey, options);
  addEventListener("keyup", onKey, options);

  let holder = 0;
  const onPointer = (/** @type {PointerEvent} */ event) => {
    // The first finger on the game keeps the pointer until it lifts.
    if (holder !== event.pointerId && canvas.hasPointerCapture(holder)) return;
    holder = event.pointerId;
    if (event.type === "pointerdown") canvas.setPointerCapture(holder);
    player.pointer(event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight, event.buttons);
  };
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
    canvas.addEventListener(type, onPointer, options);
  }
  addEventListener("contextmenu", (event) => event.preventDefault(), options);

  // A press comes before the focus that it gives, and must count.
  addEventListener("pointerdown", () => player.focus(true), { signal, capture: true });
  addEventListener("focus", () => player.focus(true), options);
  addEventListener("blur", () => player.focus(false), options);
}

const padsSeen = new Set();

/** @param {Player} player */
export function readGamepads(player) {
  // Browsers only announce pads where asking for them is allowed.
  for (const index of padsSeen) {
    const pad = navigator.getGamepads()[index];
    const buttons = pad?.buttons.slice(0, 16).reduce((bits, button, bit) => bits | (Number(button.pressed) << bit), 0);
    player.gamepad(index, buttons ?? 0, Float32Array.from(pad?.axes ?? [0, 0, 0, 0]));
  }
}

addEventListener("gamepadconnected", ({ gamepad }) => padsSeen.add(gamepad.index));
