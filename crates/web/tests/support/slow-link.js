// Runs in a worker: passes frames between the two ends of a link, late and with loss. Not every kernel has netem.

import { createSocket } from "node:dgram";
import { parentPort, workerData } from "node:worker_threads";

const { ports, delayMs, loss } = workerData;
const socket = createSocket({ type: "udp4", recvBufferSize: 4 << 20 });
let isLossy = false;
parentPort.on("message", () => (isLossy = true));

socket.on("message", (frame, { port }) => {
  if (isLossy && Math.random() < loss) return;
  setTimeout(() => socket.send(frame, port === ports[0] ? ports[1] : ports[0], "127.0.0.1"), delayMs);
});
socket.bind(0, "127.0.0.1", () => parentPort.postMessage(socket.address().port));
