// All that a page needs to host or join through a relay. It is loaded only then.

export { Host } from "./host.js";
export { loadPeerModule } from "./network.js";
export { firstHostKey, PageInvitation } from "./peer.js";
export { RelayedGame, RelaySocket } from "./relayed-game.js";
