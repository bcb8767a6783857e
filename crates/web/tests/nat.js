// Hosts and guests behind routers. scripts/benchmark-network runs every pairing, and times them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { guests, hosts, routeOf } from "./support/beacon.js";
import { buildHouse, startRelay } from "./support/lab.js";
import { PUBLIC_HOST, start, temporaryFolder, until } from "./support/system.js";

const takes = (route, guest, relay) => until(`play is ${route}`, async () => (await routeOf(guest, relay)) === route);

for (const [hostKind, guestKind, router, route] of [
  ["native", "native", "port-preserving", "direct"],
  ["native", "native", "fully-random", "turn"],
  ["native", "Chromium", "port-preserving", "direct"],
  ["native", "Chromium", "no-udp", "websocket"],
  ["Chromium", "native", "fully-random", "turn"],
]) {
  test(`${guestKind} behind a ${router} router joins ${hostKind}: ${route}`, async (t) => {
    const relay = await startRelay(t);
    const host = await hosts[hostKind](t, await buildHouse(t), relay);
    const guest = await guests[guestKind](t, await buildHouse(t, router), await host.link());
    await takes(route, guest, relay);
  });
}

test("a host that hides addresses plays through TURN where a direct path would work", async (t) => {
  const relay = await startRelay(t);
  const host = await hosts.native(t, await buildHouse(t), relay, ["--hide-addresses"]);
  const guest = await guests.native(t, await buildHouse(t), await host.link());
  await takes("turn", guest, relay);
  assert.equal((await relay.metrics()).turn_allocations, 2);
});

test("play goes on over a direct path while the relay is down, and the code comes back", async (t) => {
  const relay = await startRelay(t, { port: 7470 });
  const host = await hosts.native(t, await buildHouse(t), relay);
  const link = await host.link();
  const guest = await guests.native(t, await buildHouse(t), link);
  await takes("direct", guest, relay);
  relay.child.kill("SIGKILL");
  await guest.plays(150);

  const restarted = await startRelay(t, { port: 7470 });
  await until("the host is back", async () => (await restarted.metrics()).games === 1);
  await (await guests.native(t, await buildHouse(t), link, "Cy")).plays(1);
  assert.deepEqual(guest.sent, []);
});

test("coturn carries play for a relay that hands it out", async (t) => {
  const [secret, folder] = ["shared by the two", temporaryFolder(t)];
  const settings = `-n --no-cli --no-tls --no-dtls -L ${PUBLIC_HOST} -E ${PUBLIC_HOST} -r lab -l stdout --use-auth-secret
    --denied-peer-ip=10.0.0.0-10.255.255.255 --pidfile ${folder}/pid --db ${folder}/db`;
  start(t, "turnserver", [...settings.split(/\s+/), `--static-auth-secret=${secret}`]);
  const options = ["--turn", `turn:${PUBLIC_HOST}:3478`];
  const relay = await startRelay(t, { options, env: { GAGGLE_TURN_SECRET: secret } });
  const host = await hosts.native(t, await buildHouse(t), relay);
  const guest = await guests.native(t, await buildHouse(t, "fully-random"), await host.link());
  // Nothing passes the relay, although this router allows no direct path.
  await takes("direct", guest, relay);
});
