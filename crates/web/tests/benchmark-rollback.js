// Times the rollback of eight players and fifty bodies, natively and in Chromium. It prints a line of JSON for each.

import { join } from "node:path";
import { guests } from "./support/beacon.js";
import { measure, quantile } from "./support/benchmark.js";
import { buildHouse } from "./support/lab.js";
import { PUBLIC_HOST, repository, startGaggle, until } from "./support/system.js";

for (const kind of ["native", "Chromium"]) {
  await measure(`rollback: ${kind}`, async (t) => {
    const game = join(repository, "benchmarks/rollback");
    const link = await startGaggle(t, ["serve", game, "--bind", `${PUBLIC_HOST}:0`]).firstLine();
    startGaggle(t, ["bots", link, "--count", "7", "--seconds", "120"]);
    // With the margin that a client keeps, this makes most rollbacks twelve ticks or a little more.
    const house = await buildHouse(t, "port-preserving", { roundTripMs: 180, loss: 0 });
    const player = await guests[kind](t, house, link);
    const rollbacks = await until("it has rolled back for a while", () => {
      const found = [...player.log.matchAll(/rolled back ([1-9]\d*) ticks in ([\d.]+) ms/g)];
      return found.length > 1500 && found.slice(300);
    });
    const [ticks, us] = [rollbacks.map((it) => Number(it[1])), rollbacks.map((it) => 1000 * it[2])];
    return { median_ticks: quantile(ticks, 0.5), median_us: quantile(us, 0.5), p90_us: quantile(us, 0.9) };
  });
}
