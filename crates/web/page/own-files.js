// The files of an exported game as its guests get them, by their hashes.

import { download, inflate } from "./download.js";
import { Download } from "./engine.js";
import { toHex } from "./hex.js";

export class OwnFiles {
  #name;
  #bundles;
  /** Each file's bytes, or the path of an asset. @type {Promise<{ hash: Uint8Array, files: Map<string, Uint8Array<ArrayBuffer> | string> }> | undefined} */
  #loading;

  /**
   * @param {string} name The export's file that holds a line with the manifest, and then each file but the assets.
   * @param {import("./bundles.js").AssetBundles} bundles
   */
  constructor(name, bundles) {
    this.#name = name;
    this.#bundles = bundles;
  }

  /** The hash by which guests know the game. */
  async hash() {
    return (await this.#load()).hash;
  }

  /** @param {string} hash */
  async has(hash) {
    return (await this.#load()).files.has(hash);
  }

  /** @param {string} hash */
  async find(hash) {
    const file = (await this.#load()).files.get(hash);
    return typeof file === "string" ? this.#bundles.fetch(file) : file?.slice();
  }

  #load() {
    this.#loading ??= this.#read().catch((cause) => {
      this.#loading = undefined;
      throw cause;
    });
    return this.#loading;
  }

  async #read() {
    const bytes = await inflate(await download(new URL(this.#name, location.href)));
    const json = bytes.subarray(0, bytes.indexOf("\n".charCodeAt(0)));
    const { hash } = new Download(json);
    /** @type {Map<string, Uint8Array<ArrayBuffer> | string>} */
    const files = new Map([[toHex(hash), json]]);
    let offset = json.length + 1;
    for (const entry of JSON.parse(new TextDecoder().decode(json))) {
      const isAsset = entry.path.startsWith("assets/");
      files.set(entry.hash, isAsset ? entry.path : bytes.subarray(offset, offset + entry.size));
      if (!isAsset) offset += entry.size;
    }
    return { hash, files };
  }
}
