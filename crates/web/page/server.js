// Downloads the game from a server, and opens a WebTransport or a WebSocket to it.

import { download } from "./download.js";
import { checkVersion, Download } from "./engine.js";
import { fromHex } from "./hex.js";

export class Server {
  /** @param {string} link */
  constructor(link) {
    const url = new URL(link);
    this.link = link;
    this.base = new URL(url.pathname.replace(/\/?$/, "/"), url);
    /** The server of the fleet that last accepted a connection. Files come from there. */
    this.latest = this.base;
    this.secret = url.hash.match(/[#,]secret=([\w-]+)/)?.[1];
  }

  async fetchManifest() {
    checkVersion(await this.fetchFile("version"));
    return new Download(await this.fetchFile("manifest"));
  }

  /** @param {URL} base */
  async openWebTransport(base) {
    const url = new URL(this.secret ? `play?secret=${this.secret}` : "play", base);
    url.protocol = "https:";
    url.port = base.port || (base.protocol === "http:" ? "80" : "443");
    // The certificates change weekly, so each connection fetches their hashes.
    /** @type {string[]} */
    const hashes = JSON.parse(
      new TextDecoder().decode(await download(new URL("certificates", base), { secret: this.secret })),
    );
    const serverCertificateHashes = hashes.map((hash) => ({ algorithm: "sha-256", value: fromHex(hash) }));
    return new WebTransport(url, hashes.length > 0 ? { serverCertificateHashes } : {});
  }

  /** @param {URL} base */
  openWebSocket(base) {
    const url = new URL("play", base);
    url.protocol = url.protocol.replace("http", "ws");
    return new WebSocket(url, this.secret ? ["gaggle", `secret.${this.secret}`] : ["gaggle"]);
  }

  /**
   * @param {string} name
   * @param {(bytes: number) => void} [onProgress]
   */
  fetchFile(name, onProgress) {
    return download(new URL(name, this.latest), { secret: this.secret, onProgress });
  }
}
