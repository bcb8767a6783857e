// An exported game's assets, which are in a few files beside the page.

import { download, inflate } from "./download.js";

export class Parcels {
  /** Each asset's parcel, offset and size. @type {Map<string, [string, number, number]>} */
  #places;
  /** The last few, since assets that are wanted together lie together. @type {Map<string, Promise<Uint8Array>>} */
  #recent = new Map();

  /** @param {string} index */
  constructor(index) {
    this.#places = new Map(JSON.parse(index));
  }

  /** @param {string} path */
  async fetch(path) {
    const [name, offset, size] = this.#places.get(path) ?? [];
    if (!name) throw new Error("the export lacks it");
    const parcel = this.#recent.get(name) ?? download(new URL(name, location.href)).then(inflate);
    this.#recent.set(name, parcel);
    for (const old of [...this.#recent.keys()].slice(0, -8)) this.#recent.delete(old);
    parcel.catch(() => this.#recent.delete(name));
    return (await parcel).slice(offset, Number(offset) + Number(size));
  }
}
