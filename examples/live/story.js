// Runs watch, the shop and its customers. Fails unless the right rule appears and resolves,
// and then the right slowdown.
import assert from "node:assert/strict";
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { startProxy } from "./proxy.js";
import { pick } from "./instances.js";
import { post } from "./post.js";

const CAUSE = ["2.0.0", "1.3.0", "JPY"];
const PATIENCE_MS = 60_000;
const say = (text) => console.log(`\n== ${text}`);

const flags = ["--listen", "127.0.0.1:0", "--wait", "2s"];
const watch = spawn(process.env.TRACELORE, ["watch", ...flags], { stdio: ["ignore", "pipe", 2] });
const report = createInterface(watch.stdout).on("line", console.log);
const watchUrl = (await once(report, "line"))[0].split(" ").at(-1);

const running = new Set();
process.on("exit", () => [watch, ...running].forEach((child) => child.kill()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

async function start(service, version) {
  const child = fork(new URL("service.js", import.meta.url), [service, version], {
    env: { ...process.env, OTEL_EXPORTER_OTLP_ENDPOINT: watchUrl },
  });
  running.add(child);
  const [url] = await once(child, "message");
  return { service, version, url, child };
}

// Returns the first result of `find` on watch's state that is not falsy.
async function until(what, find) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    const found = find(await (await fetch(`${watchUrl}/api/rules`)).json());
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

const [gateway, ...stable] = await Promise.all([
  start("gateway", "1.0.0"),
  start("pricing", "1.9.0"),
  start("payment", "1.2.0"),
  start("payment", "1.3.0"),
]);
const route = (list) => gateway.child.send(list.map(({ service, url }) => ({ service, url })));
route(stable);

const served = new Map();
async function customer() {
  for (;;) {
    const order = {
      currency: pick(["EUR", "GBP", "JPY", "USD"]),
      device: pick(["android", "ios", "web"]),
      items: pick([1, 2, 3, 5, 8]),
    };
    // Failures are for watch to find.
    const checkout = post(`${gateway.url}/checkout`, order).catch(() => ({ pricing: "failed" }));
    const [{ pricing }] = await Promise.all([checkout, sleep(20)]);
    served.set(pricing, (served.get(pricing) ?? 0) + 1);
  }
}
for (let i = 0; i < 4; i++) customer();

say("The shop is open: a gateway, pricing 1.9.0, and payment 1.2.0 beside 1.3.0.");
const healthy = await until("traces", (state) => state.traces >= 500 && state);
assert.deepEqual(healthy.rules, []);
say(`${healthy.traces} checkouts, ${healthy.faults} failed. Pricing 2.0.0 now gets half of them.`);
const all = [...stable, await start("pricing", "2.0.0")];
route(all);

const isCause = ({ conditions }) =>
  conditions.length === CAUSE.length &&
  conditions.every(({ op, value }) => op === "=" && CAUSE.includes(value));
const { id } = await until("the rule", (state) => state.rules.find(isCause));
say("That is the cause. `avoid` configures HAProxy to keep the yen away from pricing 2.0.0.");
const proxy = await startProxy(watchUrl, all.filter(({ service }) => service === "pricing"));
running.add(proxy.child);
route([...all.filter(({ service }) => service !== "pricing"), proxy]);
await sleep(500);
served.clear();
await until("checkouts through the proxy", () => served.get("2.0.0") >= 200);
assert.equal(served.get("failed"), undefined);
say(`None fails now, and 2.0.0 served ${served.get("2.0.0")} beside ${served.get("1.9.0")} by 1.9.0.`);

say("Pricing 2.0.1 mends the fault, and takes the place of 2.0.0.");
const repaired = [...stable, await start("pricing", "2.0.1")];
route(repaired);

const mended = await until("the rule to resolve", (state) =>
  state.rules.length === 0 && state.ended.some((rule) => rule.id === id) && state,
);
say(`The shop is healthy again. ${mended.faults} of ${mended.traces} checkouts failed.`);

say("Pricing 2.1.0 rolls out. Nothing fails, but something takes longer.");
route([...repaired, await start("pricing", "2.1.0")]);
const isSlowCause = ({ origin, conditions }) =>
  origin === "pricing" && conditions.map(({ value }) => value).sort().join() === "2.1.0,GBP";
const slowdown = await until("the slowdown", (state) => state.slowdowns.find(isSlowCause));
say("That is the cause. Pricing 2.1.0 is rolled back.");
route(repaired);
await until("the slowdown to resolve", (state) => state.ended_slowdowns.some((over) => over.id === slowdown.id));
say("The shop is fast again.");
process.exit();
