// A small internet of network namespaces: one public server, and houses behind routers with nftables NATs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { PUBLIC_HOST, start, startGaggle, until } from "./system.js";

assert(process.env.GAGGLE_PRIVATE_NETWORK, "run this with scripts/private-network");

const sh = (script, input) => execFileSync("sh", ["-ec", script], { input, stdio: "pipe" });
sh(`ip link add internet type bridge; ip address add ${PUBLIC_HOST}/24 dev internet; ip link set internet up`);
// Most machines use CUBIC, which copes worse with loss than BBR, the default of some kernels.
sh(`ip route replace 203.0.113.0/24 dev internet src ${PUBLIC_HOST} congctl cubic`);

const ROUTERS = {
  "port-preserving": { masquerade: "", forward: "" },
  "fully-random": { masquerade: "fully-random", forward: "" },
  "no-udp": { masquerade: "", forward: "meta l4proto udp drop;" },
};
let houses = 0;

/**
 * Builds a machine behind a router. `prefix` runs a command on it. With `link`, its line to the internet is slow, and
 * loses packets both ways once `startLosing` is called.
 */
export async function buildHouse(t, kind = "port-preserving", link = undefined) {
  const number = ++houses;
  const [router, machine, port] = ["router", "machine", "port"].map((name) => name + number);
  sh(`ip netns add ${router}; ip netns add ${machine}`);
  // An IPv6 address would appear a moment later, and Chromium ends its downloads when the network changes.
  sh(
    `nsenter --net=/run/netns/${machine} sh -c 'f=/proc/sys/net/ipv6/conf/default/disable_ipv6; [ ! -e $f ] || echo 1 >$f'`,
  );
  t.after(() => sh(`ip netns delete ${router}; ip netns delete ${machine}`));
  let startLosing;
  if (link) startLosing = await layLine(t, [port, `wan${number}`], link);
  else sh(`ip link add ${port} type veth peer name wan${number}`);

  const onRouter = `nsenter --net=/run/netns/${router}`;
  const onMachine = `nsenter --net=/run/netns/${machine}`;
  sh(`
    ip link set ${port} master internet up
    ip link set wan${number} netns ${router} name wan
    ${onRouter} ip link add lan type veth peer name eth0 netns ${machine}
    ${onRouter} sh -ec 'ip address add 203.0.113.${number + 1}/24 dev wan; ip address add 10.0.${number}.1/24 dev lan
      ip link set wan up; ip link set lan up; echo 1 >/proc/sys/net/ipv4/ip_forward'
    ${onMachine} sh -ec 'ip address add 10.0.${number}.2/24 dev eth0; ip link set lo up; ip link set eth0 up
      ip route add default via 10.0.${number}.1 congctl cubic'`);
  const { masquerade, forward } = ROUTERS[kind];
  // The rule on input is a home router's firewall. Without it, an early probe takes the port that the NAT would keep.
  sh(
    `${onRouter} nft -f -`,
    `table ip home {
      chain out { type nat hook postrouting priority 100; oifname "wan" masquerade ${masquerade}; }
      chain in { type filter hook input priority 0; iifname "wan" drop; }
      chain through { type filter hook forward priority 0; ${forward} }
    }`,
  );
  return { prefix: onMachine.split(" "), startLosing };
}

/** Makes two TAP devices, with a worker between them. */
async function layLine(t, devices, { roundTripMs, loss }) {
  const ports = [0, 1].map((end) => 10_000 + 2 * houses + end);
  const workerData = { ports, delayMs: roundTripMs / 2, loss };
  const worker = new Worker(new URL("slow-link.js", import.meta.url), { workerData });
  t.after(() => worker.terminate());
  const [middle] = await once(worker, "message");
  for (const [end, device] of devices.entries()) {
    const tap = `TUN,tun-type=tap,iff-no-pi,tun-name=${device}`;
    // A device that is not up yet refuses frames, and socat must outlive that.
    start(t, "socat", ["-s", tap, `UDP4:127.0.0.1:${middle},bind=127.0.0.1:${ports[end]}`]);
    await until(`${device} exists`, () => sh("cat /proc/net/dev").includes(`${device}:`));
  }
  return () => worker.postMessage("lose");
}

export async function startRelay(t, { host = PUBLIC_HOST, port = 0, options = [], env = {}, prefix = [] } = {}) {
  const relay = startGaggle(t, ["relay", "--bind", `${host}:${port}`, ...options], env, prefix);
  relay.url = await relay.firstLine();
  relay.metrics = async () => {
    const text = await (await fetch(`${relay.url}metrics`)).text();
    const pairs = [...text.matchAll(/^gaggle_relay_(\w+) (\d+)$/gm)];
    return Object.fromEntries(pairs.map(([, name, value]) => [name, Number(value)]));
  };
  return relay;
}
