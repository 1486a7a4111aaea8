// Two npm clients of WireMock against a stand-in for the example shop.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { WireMock } from "wiremock-captain";
import { WireMockRestClient } from "wiremock-rest-client";

const coupon = { id: "spring", percent: 15, label: "Spring sale" };

function newSession() {
  const base = `${process.env.TRACELORE_URL}/__session/${randomUUID()}`;
  const headers = { "Content-Type": "application/json" };
  return {
    // Both resolve their routes against the URL, so it must end in a slash.
    captain: new WireMock(`${base}/`),
    rest: new WireMockRestClient(`${base}/`, { logLevel: "error" }),
    get: (path) => fetch(base + path),
    post: (path, json) =>
      fetch(base + path, { method: "POST", headers, body: JSON.stringify(json) }),
  };
}

test("captain: a stub lies over the model, and clearAll keeps the model's state", async () => {
  const { captain, get, post } = newSession();
  const stub = await captain.register(
    { method: "POST", endpoint: "/coupons", body: { ...coupon, percent: 100 } },
    { status: 422, body: { error: "too generous" } },
  );
  assert.deepEqual(await captain.getMapping(stub.id), stub);
  const refused = await post("/coupons", { ...coupon, percent: 100 });
  assert.deepEqual([refused.status, await refused.json()], [422, { error: "too generous" }]);
  assert.equal((await post("/coupons", coupon)).status, 201);
  assert.equal((await captain.getRequestsForAPI("POST", "/coupons")).length, 2);

  await captain.clearAll();
  assert.deepEqual([await captain.getAllMappings(), await captain.getAllRequests()], [[], []]);
  assert.deepEqual(await (await get("/coupons/spring")).json(), coupon);
});

test("captain: a scenario fails once, and then the model answers", async () => {
  const { captain, get } = newSession();
  const scenario = {
    scenarioName: "flaky",
    requiredScenarioState: "Started",
    newScenarioState: "well",
  };
  const request = { method: "GET", endpoint: "/products/1" };
  await captain.register(request, { status: 200 }, { scenario, fault: "MALFORMED_RESPONSE_CHUNK" });
  const product = async () => (await get("/products/1")).json();
  await assert.rejects(product, TypeError);
  assert.equal((await product()).id, 1);
  assert.equal((await captain.getAllScenarios())[0].state, "well");
  await captain.resetAllScenarios();
  await assert.rejects(product, TypeError);
});

test("captain: a webhook is called", { timeout: 30_000 }, async (t) => {
  const { captain, get } = newSession();
  const receiver = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  t.after(() => receiver.close());
  await once(receiver, "listening");
  const webhook = { method: "POST", url: `http://127.0.0.1:${receiver.address().port}/hook` };
  await captain.register({ method: "GET", endpoint: "/a" }, { status: 200 }, { webhook });
  const [[call]] = await Promise.all([once(receiver, "request"), get("/a")]);
  assert.deepEqual([call.method, call.url], ["POST", "/hook"]);
  receiver.closeAllConnections();
});

test("rest client: priorities, counts, near misses and reset", async () => {
  const { rest, get } = newSession();
  const request = { method: "GET", urlPath: "/invoices" };
  const stub = await rest.mappings.createMapping({ priority: 1, request, response: { body: "a" } });
  await rest.mappings.createMapping({ request, response: { body: "b" } });
  assert.equal(await (await get("/invoices?page=2")).text(), "a");
  await rest.mappings.deleteMapping(stub.id);
  assert.equal(await (await get("/invoices")).text(), "b");
  assert.equal((await rest.requests.getCount(request)).count, 2);

  await get("/invoice");
  const { nearMisses } = await rest.requests.getUnmatchedNearMisses();
  assert.deepEqual(
    nearMisses.map((miss) => [miss.request.url, miss.stubMapping.request]),
    [["/invoice", request]],
  );

  await rest.global.resetAll();
  assert.deepEqual((await rest.requests.getAllRequests()).requests, []);
  assert.deepEqual((await rest.mappings.getAllMappings()).mappings, []);
});
