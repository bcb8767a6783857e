// Keeps the saves of a game that is played alone in IndexedDB. The tab that opened them last is the one that may write.

import { Saves } from "./engine.js";

const RETRY_MS = 1000;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Resolves once it is durable. `work` may wait for its own requests, and for nothing else.
 * @template T
 * @param {IDBDatabase} database
 * @param {(store: (name: "saves" | "fence" | "backups") => IDBObjectStore) => Promise<T>} work
 */
async function transact(database, work) {
  const transaction = database.transaction(["saves", "fence", "backups"], "readwrite", { durability: "strict" });
  const done = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const result = work((name) => transaction.objectStore(name));
  result.catch(() => transaction.error ?? transaction.abort());
  return (await Promise.all([result, done]))[0];
}

/** @param {string} name */
async function load(name) {
  const opening = indexedDB.open(`gaggle ${name}`, 1);
  opening.onupgradeneeded = () => {
    for (const store of ["saves", "fence", "backups"]) opening.result.createObjectStore(store);
  };
  const database = await resultOf(opening);
  return transact(database, async (store) => {
    /** @type {number} */
    const fence = ((await resultOf(store("fence").get(0))) ?? 0) + 1;
    store("fence").put(fence, 0);
    const [keys, texts] = await Promise.all([resultOf(store("saves").getAllKeys()), resultOf(store("saves").getAll())]);
    return { database, fence, json: JSON.stringify(Object.fromEntries(keys.map((key, at) => [key, texts[at]]))) };
  });
}

/**
 * Gives them, and what to call after each advance, which throws once another tab has taken over.
 * @param {import("./engine.js").Game} game
 * @param {import("./engine.js").Player} player
 */
export async function openSaves(game, player) {
  const name = Saves.nameFor(game);
  const stored = name === undefined ? undefined : await load(name).catch((cause) => player.showTrouble(`${cause}`));
  const saves = new Saves(game, stored?.json);
  if (!stored) return { saves, keep: () => {} };

  const { database, fence } = stored;
  let backup = saves.migrates ? stored.json : undefined;
  let [isWriting, isFenced] = [false, false];
  const write = async (/** @type {string} */ json) => {
    try {
      await transact(database, async (store) => {
        isFenced = (await resultOf(store("fence").get(0))) !== fence;
        if (isFenced) return;
        if (backup) store("backups").put(backup, Date.now());
        for (const [key, text] of Object.entries(JSON.parse(json))) {
          if (text === null) store("saves").delete(key);
          else store("saves").put(text, key);
        }
      });
    } catch (cause) {
      player.showTrouble(`${cause}`);
      setTimeout(write, RETRY_MS, json);
      return;
    }
    if (isFenced) return;
    [backup, isWriting] = [undefined, false];
    saves.confirm();
    player.showTrouble();
  };
  const keep = () => {
    if (isFenced) throw new Error("the game is open in another tab");
    const json = isWriting ? undefined : saves.takeWrites();
    if (json === undefined) return;
    isWriting = true;
    write(json);
  };
  return { saves, keep };
}
