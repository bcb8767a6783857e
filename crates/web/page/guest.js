// The visitor's name, key and settings in one game. As on the desktop, the same name comes back as the same player.

import { fromHex, toHex } from "./hex.js";

/**
 * Reads a value from the fragment of a link, which is the page's own unless given.
 * @param {"room" | "token" | "code"} name
 */
export function inFragment(name, link = location.hash) {
  return link.match(`[#,]${name}=([^,]*)`)?.[1];
}

export class Guest {
  #scope;

  /**
   * A portal has all its games on one origin, and one address may serve one game after another.
   * @param {string} place
   * @param {string} identity
   */
  constructor(place, identity) {
    this.#scope = ["gaggle", place, identity];
  }

  /** It survives a page refresh. */
  get nameInThisTab() {
    return this.#read("sessionStorage", "name");
  }

  get lastName() {
    return this.#read("localStorage", "name") ?? "";
  }

  get settings() {
    return this.#read("localStorage", "settings");
  }

  /** @param {string} settings */
  rememberSettings(settings) {
    this.#write("localStorage", "settings", settings);
  }

  /**
   * The name outlasts a refresh even if joining fails, so that trying again does not ask for it.
   * @param {string} name
   */
  rememberNameInThisTab(name) {
    this.#write("sessionStorage", "name", name);
  }

  /** The code or the link that was last typed in this tab. */
  get lastCode() {
    return this.#read("sessionStorage", "code") ?? "";
  }

  /** @param {string} code */
  rememberCode(code) {
    this.#write("sessionStorage", "code", code);
  }

  /** The secret with which this tab last hosted a game that migrates. */
  get lastHostSecret() {
    const hex = this.#read("sessionStorage", "host");
    return hex ? fromHex(hex) : undefined;
  }

  /** Whether this tab has hosted that game without leaving it. */
  get wasHosting() {
    return Boolean(this.#read("sessionStorage", "hosting"));
  }

  set wasHosting(isHosting) {
    this.#write("sessionStorage", "hosting", isHosting ? "yes" : "");
  }

  /** @param {Uint8Array} secret */
  rememberHostSecret(secret) {
    this.#write("sessionStorage", "host", toHex(secret));
  }

  /** @param {string} name */
  rememberName(name) {
    this.rememberNameInThisTab(name);
    this.#write("localStorage", "name", name);
  }

  /** Moves the token from the address bar, where it would be shared with the link, to storage that survives a refresh. */
  takeToken() {
    const token = inFragment("token");
    if (!token) return this.#read("sessionStorage", "token");
    this.#write("sessionStorage", "token", token);
    history.replaceState(null, "", location.hash.replace(/,token=[^,]*|token=[^,]*,?/, ""));
    return token;
  }

  /** @param {string} name */
  keyFor(name) {
    const key = this.#read("localStorage", `key of ${name}`) ?? toHex(crypto.getRandomValues(new Uint8Array(32)));
    this.#write("localStorage", `key of ${name}`, key);
    return fromHex(key);
  }

  /**
   * A frame may be denied storage. Its visitor is then new each time.
   * @param {"localStorage" | "sessionStorage"} storage
   * @param {string} item
   */
  #read(storage, item) {
    try {
      return window[storage].getItem(JSON.stringify([...this.#scope, item]));
    } catch {
      return null;
    }
  }

  /**
   * @param {"localStorage" | "sessionStorage"} storage
   * @param {string} item
   * @param {string} value
   */
  #write(storage, item, value) {
    try {
      window[storage].setItem(JSON.stringify([...this.#scope, item]), value);
    } catch (denial) {
      console.debug(denial);
    }
  }
}
