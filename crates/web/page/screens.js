// The screens that the page shows around the game. Untrusted strings are only ever inserted as text, never as HTML.

import { sentence } from "./failure.js";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

export const canvas = element("canvas", HTMLCanvasElement);

/** @param {"loading" | "naming" | "playing" | "failed" | "ended"} stage */
export function show(stage) {
  document.body.dataset.stage = stage;
}

/**
 * Returns a function that counts the bytes received. Without a total, the bar is indeterminate.
 * @param {string} step
 */
export function showProgress(step, totalBytes = 0) {
  const bar = element("progress", HTMLProgressElement);
  element("#step", HTMLElement).textContent = step;
  bar.removeAttribute("value");
  show("loading");
  let done = 0;
  return (/** @type {number} */ bytes) => {
    done += bytes;
    if (totalBytes > 0) bar.value = done / totalBytes;
  };
}

/** @param {string} title */
export function showTitle(title) {
  document.title = title;
  element("h1", HTMLElement).textContent = title;
  canvas.ariaLabel = title;
}

export function showGame() {
  show("playing");
  canvas.focus();
}

/**
 * Shows it over the game, until the player dismisses it.
 * @param {string} sentence
 */
export function showNotice(sentence) {
  const notice = element("#notice", HTMLElement);
  notice.hidden = false;
  element("#notice p", HTMLElement).textContent = sentence;
  element("#dismiss", HTMLElement).onclick = () => {
    notice.hidden = true;
    canvas.focus();
  };
}

/** @param {string} sentence */
export function hideNotice(sentence) {
  if (element("#notice p", HTMLElement).textContent === sentence) element("#notice", HTMLElement).hidden = true;
}

/** @param {unknown} error */
export function showFailure(error) {
  console.error(error);
  const cause = error instanceof Error ? error.message : String(error);
  const reason = error instanceof WebAssembly.RuntimeError ? `the player has crashed (${cause})` : cause;
  showEnd("failed", sentence(reason), "Try again");
}

export function showQuit() {
  showEnd("ended", "You have left the game.", "Play again");
}

/**
 * @param {"failed" | "ended"} stage
 * @param {string} text
 * @param {string} wayOn
 */
function showEnd(stage, text, wayOn) {
  const [message, button] = [element("#failure", HTMLElement), element("#retry", HTMLElement)];
  message.textContent = text;
  button.textContent = wayOn;
  // Loading a page whose server is down would end on the browser's own error page, which has no way back.
  button.onclick = async () => {
    const response = await fetch(location.href, { method: "HEAD", cache: "no-store", mode: "no-cors" }).catch(
      () => undefined,
    );
    if (response && response.status < 500) location.reload();
    else
      message.textContent =
        "The server still does not answer. Check your connection, or ask its host to start it again.";
  };
  element("#invite", HTMLElement).hidden = true;
  element("#invite-dialog", HTMLDialogElement).close();
  show(stage);
}

export function offerFullScreen() {
  const button = element("#fullscreen", HTMLElement);
  button.hidden = !document.fullscreenEnabled;
  button.onclick = async () => {
    // Without this, the space bar would press the button again.
    canvas.focus();
    await (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  };
}
