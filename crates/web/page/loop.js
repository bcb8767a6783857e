// The main loop: animation frames, and a heartbeat for while there are none.

import { readGamepads } from "./devices.js";
import { canvas } from "./screens.js";

/** How often a page that draws nothing is advanced. A host has guests who need each tick on time. */
const HEARTBEAT_MS = 50;
const HOST_HEARTBEAT_MS = 10;

/**
 * Runs until the game ends, and then always throws.
 * @param {import("./engine.js").Player} player
 * @param {object} page
 * @param {() => number} page.clock
 * @param {() => void} page.step Advances the game by one step.
 * @param {() => boolean} page.isHosting
 * @param {() => void} page.onPlaying Called once, when the first picture of the game is drawn.
 */
export async function run(player, { clock, step, isHosting, onPlaying }) {
  // A hidden page gets no frames, and its own timers are throttled. A worker's are not.
  const beat =
    "let timer; onmessage = ({ data }) => { clearInterval(timer); timer = setInterval(() => postMessage(0), data) }";
  const heartbeat = new Worker(URL.createObjectURL(new Blob([beat], { type: "text/javascript" })));
  let interval = HEARTBEAT_MS;
  heartbeat.postMessage(interval);
  const size = watchSize(player);

  let hasPlayed = false;
  let lastAdvance = 0;
  let lastFrame = 0;
  const advance = () => {
    step();
    lastAdvance = clock();
  };

  await new Promise((_, reject) => {
    let isOver = false;
    const end = (/** @type {unknown} */ error) => {
      isOver = true;
      heartbeat.terminate();
      size.disconnect();
      reject(error);
    };
    const guarded = (/** @type {() => void} */ work) => () => {
      try {
        if (!isOver) work();
      } catch (error) {
        end(error);
      }
    };
    // WebGL says when its context is back. A lost WebGPU device can be replaced at once.
    let canReopen = true;
    const reopen = async () => {
      canReopen = false;
      player.setGraphics(await player.openGraphics(canvas));
      canReopen = true;
    };
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      canReopen = false;
      player.setGraphics();
    });
    canvas.addEventListener("webglcontextrestored", () => reopen().catch(end));
    const frame = guarded(() => {
      if (!player.hasGraphics && canReopen) reopen().catch(end);
      readGamepads(player);
      advance();
      const isShown = player.draw();
      lastFrame = clock();
      if (!hasPlayed && isShown && player.isPlaying) {
        hasPlayed = true;
        onPlaying();
      }
      requestAnimationFrame(frame);
    });
    requestAnimationFrame(frame);
    heartbeat.onmessage = guarded(() => {
      const wanted = isHosting() ? HOST_HEARTBEAT_MS : HEARTBEAT_MS;
      if (wanted !== interval) heartbeat.postMessage(wanted);
      interval = wanted;
      // Heartbeats that have queued up behind slow work count as one.
      if (clock() - lastFrame > 2 * interval && clock() - lastAdvance > interval / 2) advance();
    });
  });
}

/** @param {import("./engine.js").Player} player */
function watchSize(player) {
  const observer = new ResizeObserver(() => {
    const { width, height } = canvas.getBoundingClientRect();
    player.resize(Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio));
  });
  // That box also changes on a move to a monitor of another density, but not every browser has it.
  const hasPixelBox = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
  observer.observe(canvas, { box: hasPixelBox ? "device-pixel-content-box" : "content-box" });
  return observer;
}
