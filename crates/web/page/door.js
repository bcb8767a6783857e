// The page's start screen: it asks for a name, and whether to play alone, host or join.

import { sentence } from "./failure.js";
import { listGames } from "./joining.js";
import { element, show } from "./screens.js";

const LIST_INTERVAL_MS = 3000;

/** @param {string} name */
export function suggestName(name) {
  element("#name", HTMLInputElement).value = name;
}

/**
 * It does not use a form, since a sandboxed iframe may not submit one.
 * @param {object} options
 * @param {string} options.name
 * @param {boolean} options.canPlay Whether there is a game to play without a code.
 * @param {string} [options.relay] With it, the screen takes a code, and hosts if it `canPlay`.
 * @param {string} [options.identity] The game whose public games are listed.
 * @param {string} [options.code]
 * @param {string} [options.error] Why the last choice did not work.
 * @returns {Promise<{ choice: "play" | "host" | "join", name: string, code: string }>}
 */
export function askAtDoor({ name, canPlay, relay, identity, code = "", error }) {
  const [nameInput, codeInput] = [element("#name", HTMLInputElement), element("#code", HTMLInputElement)];
  const [play, host] = [element("#play", HTMLElement), element("#host", HTMLElement)];
  suggestName(name);
  codeInput.value = code;
  play.hidden = !canPlay;
  play.textContent = relay ? "Play alone" : "Play";
  host.hidden = !(canPlay && relay);
  element("#joining", HTMLElement).hidden = !relay;
  element("#door-error", HTMLElement).textContent = error ? sentence(error) : "";
  show("naming");
  const focused = error ? codeInput : nameInput;
  focused.focus();
  focused.select();

  return new Promise((resolve) => {
    /** @param {"play" | "host" | "join"} choice */
    const choose = (choice, typed = codeInput.value.trim()) => {
      if (choice === "join" && !typed) return codeInput.focus();
      clearInterval(timer);
      resolve({ choice, name: nameInput.value.trim() || nameInput.placeholder, code: typed });
    };
    const refresh = () => relay && showGames(relay, identity, (listed) => choose("join", listed)).catch(console.debug);
    const timer = setInterval(refresh, LIST_INTERVAL_MS);
    refresh();
    play.onclick = () => choose("play");
    host.onclick = () => choose("host");
    element("#join", HTMLElement).onclick = () => choose("join");
    onEnter(nameInput, () => choose(canPlay && !(relay && codeInput.value) ? "play" : "join"));
    onEnter(codeInput, () => choose("join"));
  });
}

/**
 * @param {HTMLElement} input
 * @param {() => void} action
 */
function onEnter(input, action) {
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) action();
  };
}

/**
 * @param {string} relay
 * @param {string | undefined} identity
 * @param {(code: string) => void} onPick
 */
async function showGames(relay, identity, onPick) {
  const games = await listGames(relay, identity);
  const list = element("#games", HTMLElement);
  // A game keeps its button, so that a refresh does not take the focus or a click from it.
  const buttons = games.map(({ code, title, players, max_players }) => {
    const known = [...list.querySelectorAll("button")].find((button) => button.value === code);
    const button = known ?? Object.assign(document.createElement("button"), { type: "button", value: code });
    button.textContent = `${title} (${players}/${max_players})`;
    button.onclick = () => onPick(code);
    return button;
  });
  for (const old of [...list.querySelectorAll("button")]) if (!buttons.includes(old)) old.remove();
  list.append(...buttons.filter((button) => !button.isConnected));
  list.hidden = buttons.length === 0;
}
