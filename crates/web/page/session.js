// Whose server the page plays on: its own, alone or hosting, or another's. It does what scripts ask for with `session`.

import { Failure, sentence } from "./failure.js";
import { fetchGame, withoutProgress } from "./game-source.js";
import { findSource, listGames, loadRelayCode, startJoining } from "./joining.js";
import { followReloads } from "./reloads.js";

export const LEFT = "you left the game";
const SHUT_DOWN = "the server has shut down";

/**
 * @typedef {import("./engine.js").Game} Game
 * @typedef {import("./joining.js").Source} Source
 * @typedef {"alone" | "opening" | "hosting" | "joining" | "joined" | "reconnecting"} State
 * @typedef {{ source: Source, game: Game } & Awaited<ReturnType<typeof startJoining>>} Joined
 *
 * @typedef {object} OwnGame The game that the page has all of.
 * @property {Game} game
 * @property {Uint8Array} pack
 * @property {import("./solo.js").SoloGame} solo
 * @property {import("./bundles.js").AssetBundles} bundles
 * @property {import("./own-files.js").OwnFiles} files
 *
 * @typedef {object} Page
 * @property {import("./engine.js").Player} player
 * @property {import("./guest.js").Guest} guest
 * @property {() => number} clock
 * @property {OwnGame | undefined} own
 * @property {string | undefined} relay
 * @property {string} identity
 * @property {boolean} hasStartScreen Without one, the game tells its players everything itself.
 * @property {(game: Game) => void} onGame Called when another game, or another version, has started.
 */

export class Session {
  /** @type {State} */
  state = "alone";
  code = "";
  link = "";
  /** @type {Failure | undefined} */
  error;
  /** @type {import("./host.js").Host | undefined} */
  host;
  /** Called after each change of the fields above. */
  onChange = () => {};
  #page;
  #name = "";
  #playerId = "";
  /** It stays for the game's files once this page has taken over. @type {Joined | undefined} */
  #joined;
  /** A game that is being joined, while the one on the screen goes on. @type {Joined | undefined} */
  #pending;
  /** The key with which this host's player joins a guest who has taken over. @type {Uint8Array | undefined} */
  #guestKey;
  /** Whether a script has joined the game, so that its end leads back to the page's own. */
  #returnsToOwn = false;
  /** It grows with each change of state, which cancels what was waiting in the last. */
  #changes = 0;
  #isRestarting = false;
  /** Why the last list of games did not arrive. The next one that does clears it. @type {Failure | undefined} */
  #listError;
  /** @type {unknown} */
  #fatal;
  /** @type {(() => void) | undefined} */
  #reloadIfDue;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  get runsServer() {
    return !this.#joined || this.host !== undefined;
  }

  /** @param {import("./engine.js").Job} job */
  async fetchAsset({ hash, path }) {
    const source = this.#joined?.source;
    const found = hash && source ? source.fetchFile(hash) : this.#page.own?.bundles.fetch(path);
    if (!found) throw new Error("the server does not have it");
    return found;
  }

  /** @param {string} name */
  async playAlone(name) {
    this.#name = name;
    this.#playerId = (await this.#page.own?.solo.start(name)) ?? "";
    this.#enter("alone");
  }

  /**
   * Starts in a joined game.
   * @param {Source} source
   * @param {Game} game
   * @param {{ name: string, link: string }} who
   */
  async playJoined(source, game, who) {
    this.#name = who.name;
    this.#switchTo({ source, game, ...(await startJoining(this.#page, source, game, who)) });
  }

  /** Advances the game by one step. An error ends the page's play. */
  advance() {
    if (this.#fatal) throw this.#fatal;
    if (this.#isRestarting) return;
    const { player, clock, own } = this.#page;
    try {
      player.advance(clock());
      this.#reloadIfDue?.();
    } catch (end) {
      const { message } = Failure.of(end);
      if (end instanceof WebAssembly.RuntimeError || message === LEFT) throw end;
      const failure = new Failure(
        "ended",
        message === SHUT_DOWN && this.code ? "the host has ended the game" : message,
      );
      if (!this.#returnsToOwn) throw failure;
      return this.#returnToOwn(failure);
    }
    if (!this.#joined) own?.solo.writeChanges();
    this.host?.advance();
    this.#followJoined();
    this.#followPending();
    for (let request = player.takeSessionRequest(); request; request = player.takeSessionRequest())
      this.#perform(request);
  }

  /** Leaves the game that is being played. A game that runs here is saved, and a host's guests are told. */
  end() {
    const { player, clock, own } = this.#page;
    if (this.host) this.host.leave();
    else player.leave(clock(), false);
    this.host = undefined;
    if (!this.#joined) own?.solo.stopped();
    this.abandon();
  }

  /** Drops the connections, and does not touch the engine, whose state may be corrupt. */
  abandon() {
    this.host?.close();
    this.#joined?.socket.close();
  }

  /** @param {import("./engine.js").PageSessionRequest} request */
  #perform({ kind, text, name, isPublic, hidesAddresses }) {
    if (kind === "games") this.#listGames();
    else if (kind === "leave") this.leave();
    else if (kind === "lock" || kind === "unlock") this.setLocked(kind === "lock");
    else if (this.state === "alone" && kind === "host") this.open(isPublic ? text : undefined, hidesAddresses);
    else if (this.state === "alone") this.#attempt("joining", (isWanted) => this.#join(isWanted, text, name));
    // This also keeps a stranger's scripts from choosing where the page connects.
    else if (this.#joined) this.#setError(new Failure("other", "you are in a game with others; leave it first"));
  }

  async #listGames() {
    const { player, relay, identity } = this.#page;
    if (!relay) return this.#setError(new Failure("no_relay", "this game has no relay, so it has no public games"));
    try {
      const games = await listGames(relay, identity);
      player.clearPublicGames();
      for (const game of games)
        player.addPublicGame(String(game.code), String(game.title), game.players, game.max_players);
      if (this.error && this.error === this.#listError) this.#setError(undefined);
    } catch (thrown) {
      player.clearPublicGames();
      this.#listError = Failure.of(thrown);
      this.#setError(this.#listError);
    }
  }

  /** @param {boolean} isLocked */
  setLocked(isLocked) {
    if (!this.host || this.state !== "hosting") return;
    this.host.isLocked = isLocked;
    this.#page.player.setLocked(isLocked);
    this.#publish();
  }

  /**
   * Opens the page's own game to others.
   * @param {string | undefined} publicTitle With it, the game is listed. If it is empty, the game's own title is used.
   * @param {boolean} hidesAddresses
   */
  open(publicTitle, hidesAddresses) {
    this.#attempt("opening", async (isWanted) => {
      const { own, relay, guest, identity } = this.#page;
      if (!own || !relay)
        throw new Failure("no_relay", "a game in a browser needs a relay to host, and this one has none");
      const { migrates, maxPlayers, title, hasAccounts, hidesAddresses: alwaysHides } = own.game.settings;
      if (hasAccounts) throw new Failure("other", "a game with accounts cannot be hosted in a browser");
      const { Host, PageInvitation, RelayedGame, firstHostKey, loadPeerModule } = await loadRelayCode();
      const [hash] = await Promise.all([own.files.hash(), loadPeerModule()]);

      // Only a tab that was reloaded or has crashed returns to its game, and it tries once.
      const last = migrates && guest.wasHosting ? guest.lastHostSecret : undefined;
      guest.wasHosting = false;
      const lastGame = last && new RelayedGame(PageInvitation.ofHost(relay, last));
      const isStillPlayed = await lastGame?.ask().catch(() => undefined);
      if (!isWanted()) return;
      if (last && lastGame && isStillPlayed) {
        this.#toast("Your last game is still being played, so you join it as a guest.");
        const { link } = lastGame.invitation;
        return this.#attempt("joining", (isWanted) => this.#join(isWanted, link, this.#name, firstHostKey(last)));
      }

      const secret = crypto.getRandomValues(new Uint8Array(32));
      if (migrates) guest.rememberHostSecret(secret);
      guest.wasHosting = migrates;
      this.#guestKey = firstHostKey(secret);
      this.host = Host.open(
        this.#hostContext((hash) => own.files.find(hash)),
        relay,
        {
          secret,
          hash,
          game: identity,
          playerId: this.#playerId,
          maxPlayers,
          hidesAddresses: hidesAddresses || alwaysHides,
          gameFiles: migrates ? own.pack : undefined,
        },
      );
      this.host.publicTitle = publicTitle === "" ? title : publicTitle;
    });
  }

  /**
   * @param {import("./host.js").HostContext["findFile"]} findFile
   * @returns {import("./host.js").HostContext}
   */
  #hostContext(findFile) {
    /** @type {import("./host.js").HostContext["onEvent"]} */
    const onEvent = (event, failure) => {
      const invitation = this.host?.invitation;
      if (!invitation) return;
      if (event === "registered" && this.state === "opening") return this.#enter("hosting", invitation);
      if (event !== "failed") return this.#setError(failure);
      this.host?.close();
      if (this.state === "opening") return this.#fail(Failure.of(failure));
      this.#toast("Another player has taken over as the host, so you join them as a guest.");
      this.#attempt("reconnecting", (isWanted) => this.#join(isWanted, invitation.link, this.#name, this.#guestKey));
    };
    return { ...this.#page, findFile, onEvent };
  }

  /**
   * @param {State} state
   * @param {(isWanted: () => boolean) => Promise<void>} work
   */
  #attempt(state, work) {
    this.#enter(state);
    const changes = this.#changes;
    const isWanted = () => this.#changes === changes;
    work(isWanted).catch((thrown) => isWanted() && this.#fail(Failure.of(thrown)));
  }

  /** @param {Failure} failure */
  #fail(failure) {
    if (this.state === "reconnecting") return this.#returnToOwn(failure);
    this.#cancel();
    this.#setError(failure);
  }

  #cancel() {
    this.host?.close();
    this.host = undefined;
    this.#enter("alone");
  }

  /**
   * @param {() => boolean} isWanted
   * @param {string} link A link or a code.
   * @param {string} typedName
   * @param {Uint8Array} [key]
   */
  async #join(isWanted, link, typedName, key) {
    const { relay, own, identity } = this.#page;
    const source = await findSource(link, relay, own?.files);
    const game = await fetchGame(source, withoutProgress);
    if (game.identity !== identity)
      throw new Failure("other", "that code or link is for another game; check it with its host");
    if (!isWanted()) return;
    const name = typedName.trim() || "Guest";
    this.#pending = { source, game, ...(await startJoining(this.#page, source, game, { name, link, key })) };
  }

  #followPending() {
    const pending = this.#pending;
    try {
      if (!pending || !this.#page.player.continueJoining(this.#page.clock())) return;
    } catch (thrown) {
      return this.#fail(Failure.of(thrown));
    }
    this.#returnsToOwn ||= this.state === "joining";
    this.#pending = undefined;
    this.end();
    this.#switchTo(pending);
  }

  /** @param {Joined} joined */
  #switchTo(joined) {
    const { player, onGame } = this.#page;
    const { source, game } = joined;
    player.switchToJoined();
    this.#joined = joined;
    this.#reloadIfDue = followReloads(player, source, onGame);
    this.#enter("joined", "invitation" in source ? source.invitation : { code: "", link: source.link });
    onGame(game);
  }

  #followJoined() {
    if (!this.#joined || this.host) return;
    const { socket } = this.#joined;
    const state = this.#page.player.isReconnecting ? "reconnecting" : "joined";
    if (state !== this.state) this.#enter(state, this);
    if (!("network" in socket)) return;
    socket.network.advance();
    if (!socket.isPromoted) return;
    socket.isPromoted = false;
    this.#takeOver(this.#joined).catch((cause) => console.warn("this player cannot take the game over:", cause));
  }

  /** @param {Joined} joined */
  async #takeOver({ source, socket, key }) {
    const { Host } = await loadRelayCode();
    if (!("invitation" in source && "network" in socket) || this.#joined?.socket !== socket) return;
    this.host = Host.succeed(
      this.#hostContext((hash) => source.findFile(hash)),
      source.invitation,
      socket.network.peer,
    );
    socket.close();
    this.#guestKey = key;
    this.#enter("hosting", source.invitation);
    console.info("the host has gone, so this player hosts the game now");
    this.#toast("The host has left, so you are the host now.");
  }

  /** Goes back to playing alone, or stops opening or joining a game. */
  leave() {
    this.#page.guest.wasHosting = false;
    if (["alone", "opening", "joining"].includes(this.state)) this.#cancel();
    else this.#returnToOwn();
  }

  /** @param {Failure} [failure] */
  #returnToOwn(failure) {
    const { own, onGame } = this.#page;
    if (!own) {
      this.#fatal = failure ?? new Error(LEFT);
      return;
    }
    this.end();
    this.#joined = undefined;
    this.#reloadIfDue = undefined;
    this.#returnsToOwn = false;
    this.#isRestarting = true;
    const restart = async () => {
      await this.playAlone(this.#name);
      this.#isRestarting = false;
      onGame(own.game);
      this.#setError(failure);
      if (failure) this.#toast(sentence(failure.message));
    };
    restart().catch((cause) => (this.#fatal = cause));
  }

  /**
   * @param {State} state
   * @param {{ code: string, link: string }} invitation
   */
  #enter(state, { code, link } = { code: "", link: "" }) {
    this.#changes++;
    this.#pending?.socket.close();
    this.#pending = undefined;
    this.#page.player.cancelJoining();
    Object.assign(this, { state, code, link });
    this.#setError(undefined);
  }

  /** @param {Failure | undefined} error */
  #setError(error) {
    this.error = error;
    this.#page.player.setSessionError(error?.kind, error?.message ?? "");
    this.#publish();
  }

  #publish() {
    this.#page.player.setSessionState(this.state, this.code, this.link, this.host?.isLocked ?? false);
    this.onChange();
  }

  /** @param {string} text */
  #toast(text) {
    if (this.#page.hasStartScreen) this.#page.player.showToast(text);
  }
}
