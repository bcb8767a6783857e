// Why hosting or joining did not work, with the kind by which a game's scripts tell failures apart.

export class Failure extends Error {
  /**
   * @param {string} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }

  /**
   * The WebAssembly modules throw a kind, a line break and a message.
   * @param {unknown} thrown
   */
  static of(thrown) {
    if (thrown instanceof Failure) return thrown;
    if (thrown instanceof Error) return new Failure("other", thrown.message);
    const [kind = "other", message = ""] = String(thrown).split("\n");
    return new Failure(kind, message);
  }
}

/** @param {string} clause A message as the engine words them, with no capital letter and no full stop. */
export function sentence(clause) {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1).replace(/\.$/, "")}.`;
}
