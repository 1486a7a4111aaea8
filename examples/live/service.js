// One instance of one service of the shop. story.js forks it with a name and a version.
import http from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { trace } from "@opentelemetry/api";
import { setInstances, urlOf } from "./instances.js";
import { post } from "./post.js";
import { startTracing } from "./tracing.js";

const [service, version] = process.argv.slice(2);
const DECIMALS = { EUR: 2, GBP: 2, JPY: 0, USD: 2 };

const handlers = {
  async gateway(order) {
    trace.getActiveSpan().setAttributes(order);
    const price = await post(`${urlOf("pricing")}/quote`, order);
    return { ...(await post(`${urlOf("payment")}/charge`, price)), pricing: price.version };
  },

  // 2.0.0 forgets that the yen has no cents, and 2.1.0 looks up each rate for pounds.
  async pricing({ items, currency }) {
    if (version === "2.1.0" && currency === "GBP") await sleep(80);
    const amount = (items * 12).toFixed(version === "2.0.0" ? 2 : DECIMALS[currency]);
    return { currency, amount, version };
  },

  // 1.3.0 is strict about decimals, which harms nobody until pricing 2.0.0 arrives.
  payment({ amount, currency }) {
    if (version === "1.3.0" && amount !== Number(amount).toFixed(DECIMALS[currency]))
      throw new Error("malformed amount");
    return { charged: amount };
  },
};

const tracing = startTracing(service, version);
const server = http.createServer(async (request, response) => {
  try {
    response.end(JSON.stringify(await handlers[service](await json(request))));
  } catch (error) {
    trace.getActiveSpan().recordException(error);
    response.writeHead(500).end(JSON.stringify({ error: error.message }));
  }
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("message", setInstances);
process.on("disconnect", () => tracing.shutdown().finally(() => process.exit()));
