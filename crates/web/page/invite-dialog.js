// Shows the code, the link and the QR code of the game that is hosted or joined, and lets its host lock or list it.

import { copyText } from "./clipboard.js";
import { qrCode } from "./engine.js";
import { sentence } from "./failure.js";
import { canvas, element } from "./screens.js";

/** The light margin that a QR code needs, in modules. */
const QUIET_ZONE = 4;

/**
 * Returns what opens the dialog.
 * @param {import("./session.js").Session} session
 * @param {string} title
 */
export function offerInviteDialog(session, title) {
  const dialog = element("#invite-dialog", HTMLDialogElement);
  const [isPublic, isLocked] = [element("#public", HTMLInputElement), element("#locked", HTMLInputElement)];
  const status = element("#invite-status", HTMLElement);
  const update = () => {
    const { code, link, host, state, error } = session;
    element("#invite", HTMLElement).hidden = !code;
    element("#invitation", HTMLElement).hidden = !code;
    element("#hosting", HTMLElement).hidden = state !== "hosting";
    element("#invite-retry", HTMLElement).hidden = !error || state !== "alone";
    element("#invite-code", HTMLElement).textContent = code;
    status.textContent = error ? sentence(error.message) : code ? "" : "Opening the game…";
    isPublic.checked = host?.publicTitle !== undefined;
    isLocked.checked = host?.isLocked ?? false;
    if (code) drawQrCode(link);
    else if (state === "alone" && !error) dialog.close();
  };
  const open = () => {
    dialog.showModal();
    update();
  };
  session.onChange = update;
  update();

  /** @param {string} text */
  const copy = (text) =>
    copyText(text).then(
      () => (status.textContent = "Copied."),
      () => (status.textContent = `Copy it from here: ${text}`),
    );
  element("#invite", HTMLElement).onclick = open;
  element("#copy-code", HTMLElement).onclick = () => copy(session.code);
  element("#copy-link", HTMLElement).onclick = () => copy(session.link);
  element("#invite-retry", HTMLElement).onclick = () => session.open(undefined, false);
  element("#invite-close", HTMLElement).onclick = () => dialog.close();
  isLocked.onchange = () => session.setLocked(isLocked.checked);
  isPublic.onchange = () => {
    if (session.host) session.host.publicTitle = isPublic.checked ? title : undefined;
  };
  // Without this, the space bar would open the dialog again.
  dialog.onclose = () => canvas.focus();
  return open;
}

/** @param {string} link */
function drawQrCode(link) {
  const modules = [...(qrCode(link) ?? [])];
  const side = Math.sqrt(modules.length);
  const squares = modules.map((isDark, at) => (isDark ? `M${at % side} ${Math.floor(at / side)}h1v1h-1z` : ""));
  const size = side + 2 * QUIET_ZONE;
  element("#qr", SVGElement).setAttribute("viewBox", `${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`);
  element("#qr path", SVGElement).setAttribute("d", squares.join(""));
}
