// The real service of the tutorial: it takes orders. Run it as `node shop.mjs PORT`.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const orders = new Map();

async function answer(request) {
  if (request.method === "POST") {
    const sent = await json(request);
    const shipping = sent.quantity >= 10 ? 0 : 490;
    const order = { ...sent, id: randomUUID(), status: "open", shipping, placed: new Date().toISOString() };
    orders.set(order.id, order);
    return [201, order];
  }
  const order = orders.get(request.url.replace("/orders/", ""));
  if (!order) return [404, { error: "no such order" }];
  if (request.method === "DELETE") order.status = "cancelled";
  return [200, order];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.argv[2]), "127.0.0.1");
