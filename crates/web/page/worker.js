// Starts a worker on one of the player's modules.

/**
 * Each message goes to the module's `answer`, in order. A failure comes back as `{ failure }`.
 * @param {string} name
 */
export function startWorker(name) {
  // A page in a sandboxed frame has no origin that a worker's own script could share.
  const script = `const loaded = import(${JSON.stringify(new URL(name, import.meta.url))});
    onmessage = ({ data }) => loaded.then((it) => it.answer(data)).catch(({ message }) => postMessage({ failure: message }))`;
  return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { name });
}
