// Copies text to the clipboard.

/**
 * The Clipboard API is missing on plain HTTP, and denied in most iframes. The old command works there.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const onCopy = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", onCopy);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", onCopy);
    if (!isCopied) throw new Error("the browser does not let the page copy");
  }
}
