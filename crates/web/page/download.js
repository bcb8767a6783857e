// Downloads files, with error messages that a player can understand.

/**
 * @param {URL} url
 * @param {{ secret?: string, onProgress?: (bytes: number) => void }} options
 */
export async function download(url, { secret, onProgress } = {}) {
  const unreachable = () => {
    throw new Error("the server does not answer; check the link and your connection", { cause: "unreachable" });
  };
  const headers = new Headers(secret ? { Authorization: `Bearer ${secret}` } : {});
  const response = await fetch(url, { headers }).catch(unreachable);
  if (response.status === 403) throw new Error("the server does not accept this link; ask for the whole link again");
  if (response.status === 429) throw new Error("the relay has carried as much as it allows; try again later");
  if (!response.ok)
    throw new Error(`the server answers ${response.status}; check the link, and that the game is running`, {
      cause: response.status >= 500 && "unreachable",
    });

  const counter = new TransformStream({
    transform(chunk, output) {
      onProgress?.(chunk.length);
      output.enqueue(chunk);
    },
  });
  return collect(response.body?.pipeThrough(counter)).catch(unreachable);
}

/** @param {Uint8Array<ArrayBuffer>} deflated */
export function inflate(deflated) {
  return collect(new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"))).catch(() => {
    throw new Error("a download is damaged");
  });
}

/** @param {ReadableStream | undefined} stream */
async function collect(stream) {
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
