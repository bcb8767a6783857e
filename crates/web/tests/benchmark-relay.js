// Measures joining, staleness and host migration in the NAT lab, and a relay's load. It prints a line of JSON for each case.
// An argument keeps only the cases whose names hold it.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BEATS_PER_SECOND, guests, hosts, routeOf } from "./support/beacon.js";
import { measure, quantile } from "./support/benchmark.js";
import { buildHouse, startRelay } from "./support/lab.js";
import { repository, startGaggle, until } from "./support/system.js";

const KINDS = ["native", "Chromium"];
const ROUTERS = ["port-preserving", "fully-random", "no-udp"];
const BAD_LINK = { roundTripMs: 150, loss: 0.05 };
const LOSSY_SECONDS = Number(process.env.LOSSY_SECONDS ?? 60);

async function meet(t, hostKind, guestKind, house) {
  const relay = await startRelay(t);
  const host = await hosts[hostKind](t, await buildHouse(t), relay);
  const guest = await guests[guestKind](t, house, await host.link());
  await guest.plays(3 * BEATS_PER_SECOND);
  return { host, guest, relay };
}

/** How old the guest's state was each time, just before it looked again. */
function ages(host, guest, since) {
  const sentAt = new Map(host.sent.map(({ beat, at }) => [beat, at]));
  const seen = guest.seen.filter(({ at }) => at > since);
  const all = seen.map(({ beat }, index) => (seen[index + 1]?.at ?? performance.now()) - sentAt.get(beat));
  return all.filter(Number.isFinite);
}

for (const hostKind of KINDS) {
  for (const guestKind of KINDS) {
    for (const router of ROUTERS) {
      const pairing = `${guestKind} joins ${hostKind}, ${router}`;
      await measure(`clean: ${pairing}`, async (t) => {
        const { guest, relay } = await meet(t, hostKind, guestKind, await buildHouse(t, router));
        // The second frame starts once the first has been drawn.
        return { first_frame_ms: guest.seen[1].at - guest.startedAt, route: await routeOf(guest, relay) };
      });
      await measure(`lossy: ${pairing}`, async (t) => {
        const house = await buildHouse(t, router, BAD_LINK);
        const { host, guest, relay } = await meet(t, hostKind, guestKind, house);
        house.startLosing();
        const since = performance.now();
        await sleep(LOSSY_SECONDS * 1000);
        const all = ages(host, guest, since);
        const [median_ms, p99_ms, worst_ms] = [0.5, 0.99, 1].map((share) => quantile(all, share));
        return { median_ms, p99_ms, worst_ms, route: await routeOf(guest, relay) };
      });
    }
  }
}

for (const [hostKind, ...guestKinds] of [
  ["native", "native", "native", "native"],
  ["native", "Chromium", "native", "native"],
  ["Chromium", "native", "native", "native"],
]) {
  for (const end of ["kill", "quit"]) {
    await measure(`migration: ${end} ${hostKind}, with ${guestKinds.join(", ")}`, async (t) => {
      const relay = await startRelay(t);
      const host = await hosts[hostKind](t, await buildHouse(t), relay);
      const link = await host.link();
      const party = [];
      for (const [index, kind] of guestKinds.entries()) {
        party.push(await guests[kind](t, await buildHouse(t, ROUTERS[index]), link, `Guest ${index}`));
        await party[index].plays(2 * BEATS_PER_SECOND);
      }
      const ids = party.map((guest) => guest.seen.at(-1).id);
      const endedAt = performance.now();
      await host[end]();
      const successor = await until("a guest hosts", () => party.find((guest) => guest.sent.length > 0));
      const first = successor.sent[0];
      // A guest plays on once it sees a beat that it had not been left with.
      const resumptions = party.map((guest) => {
        const stale = guest.seen.findLast(({ at }) => at < first.at).beat;
        return until("it plays on", () => guest.seen.find(({ at, beat }) => at > first.at && beat !== stale));
      });
      const resumed = await Promise.all(resumptions);
      return {
        successor: guestKinds[party.indexOf(successor)],
        all_play_on_ms: Math.max(...resumed.map(({ at }) => at)) - endedAt,
        lost_ms: ((host.lastPlayedBeat + 1 - first.beat) * 1000) / BEATS_PER_SECOND,
        same_players: resumed.every(({ id }, index) => id === ids[index]),
      };
    });
  }
}

const cpuMs = ({ child }) => {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(" ");
  return 10 * (Number(fields[13]) + Number(fields[14]));
};

for (const [route, hostOptions, botOptions] of [
  ["websocket", [], ["--transport", "websocket"]],
  ["turn", ["--hide-addresses"], []],
]) {
  await measure(`load: 500 players over ${route}`, async (t) => {
    // Loopback is free of the limits on one address.
    const relay = await startRelay(t, { host: "127.0.0.1", prefix: ["taskset", "--cpu-list", "0"] });
    const game = [join(repository, "benchmarks/crowd"), "--max-players", "500"];
    const link = await startGaggle(t, ["serve", ...game, "--relay", relay.url, ...hostOptions]).firstLine();
    const bots = startGaggle(t, ["bots", link, "--count", "500", "--seconds", "40", "--json", ...botOptions]);
    const ended = once(bots.child, "close");
    await until("all have joined", async () => (await relay.metrics()).guests >= 500);
    await sleep(15_000);
    const sample = async () => ({ ...(await relay.metrics()), cpu: cpuMs(relay), at: performance.now() });
    const before = await sample();
    await sleep(20_000);
    const after = await sample();
    const rate = (name) => ((after[name] - before[name]) * 1000) / (after.at - before.at);
    await ended;
    const { stayed, snapshots_per_second, transport } = JSON.parse(bots.output);
    return {
      relay_cpu_percent: rate("cpu") / 10,
      packets_per_second: rate(`${route}_packets_total`),
      kib_per_second: rate(`${route}_bytes_total`) / 1024,
      dropped: after.dropped_packets_total,
      stayed,
      snapshots_per_second,
      transport,
    };
  });
}
