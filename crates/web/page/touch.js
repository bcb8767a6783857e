// A stick for each of the game's axes and a button for each of its buttons, on a touch screen.

import { element } from "./screens.js";

/** The share of a stick's radius at which it is fully tilted. */
const FULL_TILT = 0.65;

/** @param {import("./engine.js").Player} player */
export function offerTouchControls(player) {
  const panel = element("#touch", HTMLElement);

  // On a machine with a touch screen and a keyboard, the controls show if touch was used last.
  panel.hidden = !matchMedia("(pointer: coarse)").matches;
  addEventListener("touchstart", () => panel.toggleAttribute("hidden", false));
  // An on-screen keyboard sends key events too.
  addEventListener("keydown", ({ target }) => {
    if (target !== element("#typing", HTMLElement)) panel.hidden = true;
  });
  element("#menu", HTMLElement).onpointerdown = () => player.pressMenu();
}

/**
 * @param {import("./engine.js").Game} game
 * @param {import("./engine.js").Player} player
 */
export function makeTouchControls(game, player) {
  const controls = game.touchControls().sort((a, b) => Number(b.isStick) - Number(a.isStick));
  element("#touch", HTMLElement).replaceChildren(...controls.map((control) => makeControl(control, player)));
}

/**
 * Hides the controls while a menu is open, and shows a menu button if the game has a menu.
 * @param {import("./engine.js").Player} player
 */
export function updateTouchControls(player) {
  element("#touch", HTMLElement).classList.toggle("aside", player.isInMenu);
  element("#menu", HTMLElement).classList.toggle("available", player.listensForMenu);
}

/**
 * @param {import("./engine.js").TouchControl} control
 * @param {import("./engine.js").Player} player
 */
function makeControl({ action, name, isStick }, player) {
  const control = document.createElement("div");
  const label = name.replaceAll("_", " ");
  control.className = isStick ? "stick" : "button";
  control.title = label;
  if (!isStick) control.textContent = label;

  const show = (/** @type {boolean} */ isHeld, x = 0, y = 0) => {
    control.classList.toggle("held", isHeld);
    control.style.setProperty("--x", String(x));
    control.style.setProperty("--y", String(y));
  };
  const follow = (/** @type {PointerEvent} */ event) => {
    const radius = control.clientWidth / 2;
    const dx = event.offsetX - radius;
    const dy = event.offsetY - radius;
    const scale = Math.max(Math.hypot(dx, dy), radius * FULL_TILT);
    show(true, dx / scale, dy / scale);
    player.touch(action, dx / scale, dy / scale);
  };
  control.onpointerdown = (event) => {
    control.setPointerCapture(event.pointerId);
    control.onpointermove = follow;
    follow(event);
  };
  const release = () => {
    control.onpointermove = null;
    show(false);
    player.lift(action);
  };
  control.onpointerup = release;
  control.onpointercancel = release;
  return control;
}
