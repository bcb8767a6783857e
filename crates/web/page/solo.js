// Runs the page's own game: chooses its player, and saves it at the right moments.

import { suggestName } from "./door.js";
import { Guest } from "./guest.js";
import { offerSaveDialog } from "./save-dialog.js";
import { SaveStore } from "./saves.js";

/**
 * @typedef {object} Watcher
 * @property {() => number} clock
 * @property {() => void} advance
 * @property {() => void} onRestart Called when the game has started anew from a file.
 * @property {() => boolean} hasCompany Whether the game is hosted or joined.
 */

export class SoloGame {
  #game;
  #player;
  #guest;
  #store;
  /** Remembers the player's name by the save name only, so that a new upload of the game finds it at a new address. */
  #owner;
  #name = "";
  #isRunning = false;
  /** @type {Watcher | undefined} */
  #watcher;

  /**
   * @param {import("./engine.js").Game} game
   * @param {import("./engine.js").Player} player
   * @param {Guest} guest
   */
  constructor(game, player, guest) {
    this.#game = game;
    this.#player = player;
    this.#guest = guest;
    this.#store = new SaveStore(game);
    if (this.#store.name === undefined) return;
    this.#owner = new Guest("saves", this.#store.name);
    offerSaveDialog(
      () => this.#toFile(),
      (text) => this.#load(text),
    );
  }

  get lastName() {
    return this.#guest.lastName || (this.#owner?.lastName ?? "");
  }

  /**
   * Returns the id of the player.
   * @param {string} name
   */
  async start(name) {
    this.#name = name;
    const id = this.#player.playAlone(this.#game, name, this.lastName, await this.#store.start());
    this.#owner?.rememberName(name);
    this.#isRunning = true;
    return id;
  }

  /** Call it after each advance. It throws once another tab has taken over. */
  writeChanges() {
    this.#store.writeChanges();
  }

  /** Call it once the engine has left the game. */
  stopped() {
    this.#isRunning = false;
    this.#store.flush();
  }

  /**
   * Saves whenever the page may be about to stop running.
   * @param {Watcher} watcher
   * @param {AbortSignal} signal
   */
  watch(watcher, signal) {
    this.#watcher = watcher;
    const checkpoint = () => this.#checkpoint();
    signal.addEventListener("abort", () => (this.#isRunning = false));
    // A page that is `persisted` may be shown again as it is.
    addEventListener("pagehide", ({ persisted }) => persisted && checkpoint(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && checkpoint(), { signal });
    // Another window may be about to take over.
    addEventListener("blur", checkpoint, { signal });
  }

  #checkpoint() {
    if (!this.#isRunning || !this.#watcher) return;
    try {
      this.#watcher.advance();
    } catch (end) {
      // The main loop gets the same error, and handles it.
      console.debug(end);
    }
    this.#player.checkpoint(this.#watcher.clock());
    this.#store.flush();
  }

  #toFile() {
    this.#checkpoint();
    return this.#store.toFile();
  }

  /** @param {string} text */
  async #load(text) {
    const hasEnded = ["failed", "ended"].includes(document.body.dataset.stage ?? "");
    if (!hasEnded && this.#watcher?.hasCompany()) throw new Error("you are in a game with others, so leave it first");
    this.#checkpoint();
    await this.#store.replace(text, (saves) => {
      if (hasEnded && !this.#store.isStored) throw new Error("the game has ended, so start it again first");
      // Whoever loads a file becomes one of its players, whatever name they gave here.
      const names = saves.names();
      const name = names.includes(this.#name) ? this.#name : (names[0] ?? this.#name);
      if (this.#isRunning) {
        this.#player.playAlone(this.#game, name, name, saves);
        this.#watcher?.onRestart();
      }
      this.#name = name;
      if (!name) return;
      suggestName(name);
      for (const guest of [this.#guest, this.#owner]) guest?.rememberName(name);
    });
    if (!hasEnded) return;
    this.#store.flush();
    location.reload();
  }
}
