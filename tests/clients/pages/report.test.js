// The pages that `localize` and `compare` write.
import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { MARKUP, audit, example, isFirefox, open, report, run, scratch, shows, start, tabTo, view } from "./browser.js";

const SHOP = example("shop-traces.jsonl.gz");

test("a report opens from disk, asks for nothing, and agrees with the JSON", async (t) => {
  const url = report("shop.html", "localize", SHOP, "--trace-url", "http://localhost:16686/trace/{id}");
  const page = await open(t, url, { offline: true });
  const json = JSON.parse(run("localize", SHOP, "--format", "json"));
  assert.match(await page.locator("h1").innerText(), /app.currency = JPY .* fail in payment \(123 of 123, 100%\) since at least 20.* UTC; the evidence is strong/);
  const legend = await page.locator(".legend b").allInnerTexts();
  assert.deepEqual(legend.map(Number), [...json.rules.map(({ faults }) => faults), json.unexplained]);

  const first = page.locator(".rule").first();
  assert.match(await first.locator(".own").innerText(), /100% fail\s+123 of 123/);
  assert.ok((await first.locator(".works").allInnerTexts()).some((text) => text.includes("0 of 129")));
  assert.ok((await first.locator(".working").allInnerTexts()).some((text) => /^Works with .*1\.4\.0 \(0 of 129 failed/.test(text)));
  assert.match(await first.locator(".node.bad").textContent(), /payment \(origin\)/);
  await shows(first, /Cannot convert .* to a BigInt/);
  const [failing, passing] = await first.locator(".waterfall").allInnerTexts();
  assert.deepEqual([failing.includes("✗ payment"), passing.includes("✗")], [true, false]);
  assert.match(await first.getByRole("link").first().getAttribute("href"), /^http:\/\/localhost:16686\/trace\/[0-9a-f]{32}$/);
  await audit(page, "report");
  await page.setViewportSize({ width: 320, height: 800 });
  assert.deepEqual(await first.locator(".grid td").evaluateAll((cells) => cells.filter((cell) => cell.getBoundingClientRect().right > 320).length), 0);
  assert.match((await first.locator(".grid tr:has(.works)").allInnerTexts()).join(), /1\.4\.0.*works\s+0 of 129/s);
  await page.setViewportSize({ width: 1280, height: 800 });

  await tabTo(page, page.locator(".rule > summary").nth(1));
  await page.keyboard.press("Enter");
  await page.locator(".rule").nth(1).locator(".own").waitFor();
  for (const name of ["Suspects", "Resolved", "Differences", "Set aside"]) {
    await view(page, name);
    await audit(page, `report-${name}`);
  }
  await shows(page, json.set_aside[0].attribute);
  // Firefox does not count opening a file as a request.
  assert.deepEqual(page.requested, isFirefox ? [] : [url]);
});

test("a slowdown shows both distributions, and the added time in a slow trace", async (t) => {
  const spans = Array.from({ length: 600 }, (_, i) => {
    const common = { traceId: (i + 1).toString(16).padStart(32, "0"), name: MARKUP, kind: "SERVER", timestamp: 1.7e15 + i * 1e6 };
    const version = i > 300 && i % 2 ? "2.0" : "1.0";
    const duration = (version === "2.0" ? 400_000 : 10_000) + 100 * (i % 37);
    return [
      { ...common, id: "a1", duration: duration + 5000, localEndpoint: { serviceName: "front" } },
      { ...common, id: "b2", parentId: "a1", duration, localEndpoint: { serviceName: "<b>back" }, tags: { "service.version": version } },
    ];
  });
  writeFileSync(scratch("slow.json"), JSON.stringify(spans.flat()));
  const page = await open(t, report("slow.html", "localize", scratch("slow.json")));
  assert.match(await page.locator("h1").innerText(), /^Slow in <b>back with .*2\.0.* went from 12 ms to 402 ms/s);
  const peaks = await page.locator(".histogram [role=img]").evaluateAll((charts) => charts.map((chart) => chart.ariaLabel));
  assert.match(peaks.join(), /^Before: most often about 1\d[.\d]* ms,After: most often about [34]\d\d ms$/);
  const [slow, fast] = await page.locator(".waterfall").all();
  assert.match(await slow.locator("li:has(mark)").innerText(), /▸ <b>back/);
  assert.equal(await fast.locator("mark").count(), 0);
  await shows(page, /Fast with .*1\.0/);
  await audit(page, "slowdown");
});

test("without a rule, the attributes are ranked", async (t) => {
  const rows = Array.from({ length: 2000 }, (_, i) => (i % 333 === 7 ? `${i % 2},<b>x,failed` : `${i % 2},${["<b>x", "y", "z"][i % 3]},ok`));
  writeFileSync(scratch("few.csv"), `zone,plan,result\n${rows.join("\n")}\n`);
  const page = await open(t, report("few.html", "localize", scratch("few.csv")));
  await view(page, "Differences");
  assert.match(await page.locator(".difference").first().innerText(), /^plan.*<b>x.*100%/s);
  await audit(page, "differences");
});

test("the tree is drawn", async (t) => {
  const page = await open(t, `${report("tree.html", "localize", SHOP, "--method", "tree")}#tree`);
  const leaves = run("localize", SHOP, "--tree", "text").toString().match(/: fault \(/g);
  await page.getByText("As a diagram").click();
  await page.locator(".graph").waitFor();
  assert.equal(await page.locator(".outline .bad").count(), leaves.length);
  assert.equal(await page.locator(".node.bad").count(), leaves.length);
  await audit(page, "tree");
});

test("markup in spans stays text", async (t) => {
  const spans = Array.from({ length: 400 }, (_, i) => {
    const traceId = (i + 1).toString(16).padStart(32, "0");
    const fails = i % 7 === 3;
    const common = { traceId, name: MARKUP, kind: "SERVER", timestamp: 1.7e15 + i * 1e6, duration: 900 };
    const error = fails ? { error: `no ${MARKUP}` } : {};
    return [
      { ...common, id: "a1", localEndpoint: { serviceName: "front" }, tags: error },
      { ...common, id: "b2", parentId: "a1", localEndpoint: { serviceName: "<b>back" }, tags: { "<i>plan": fails ? MARKUP : "ab"[i % 2], ...error } },
    ];
  });
  writeFileSync(scratch("<img>.json"), JSON.stringify(spans.flat()));
  const page = await open(t, report("markup.html", "localize", scratch("<img>.json")));
  for (const place of ["h1", ".grid", ".messages", ".waterfall"]) assert.ok((await page.locator(place).first().innerText()).includes(MARKUP), place);
  await shows(page.locator(".graph text"), "<b>back");
  await audit(page, "markup");
  assert.throws(() => run("localize", SHOP, "--trace-url", "javascript:alert({id})"), /http or https URL/);
});

test("a service that is down has its faults in the chart", async (t) => {
  const spans = Array.from({ length: 200 }, (_, i) => {
    const common = { traceId: (i + 1).toString(16).padStart(32, "0"), name: "get", kind: "SERVER", timestamp: 1.7e15 + i * 1e6, duration: 900 };
    const [service, tags] = (i * i) % 7 === 2 ? ["cart", { error: "down" }] : ["ads", {}];
    return [
      { ...common, id: "a1", localEndpoint: { serviceName: "front" }, tags },
      { ...common, id: "b2", parentId: "a1", localEndpoint: { serviceName: service }, tags },
    ];
  });
  writeFileSync(scratch("down.json"), JSON.stringify(spans.flat()));
  const page = await open(t, report("down.html", "localize", scratch("down.json")));
  await shows(page.locator("h1"), "cart:service.name = cart");
  assert.deepEqual(await page.locator(".legend b").allInnerTexts(), ["57"]);
});

test("without faults or evidence, a report says what to do", async (t) => {
  const table = (fails) => `region,status\n${Array.from({ length: 300 }, (_, i) => `r${i % 3},${fails(i) ? "error" : "ok"}\n`).join("")}`;
  writeFileSync(scratch("calm.csv"), table(() => false));
  await shows(await open(t, report("calm.html", "localize", scratch("calm.csv"))), /None of 300 traces failed/);
  writeFileSync(scratch("noise.csv"), table((i) => i % 50 === 7));
  const page = await open(t, report("noise.html", "localize", scratch("noise.csv")));
  assert.match(await page.locator("h1").innerText(), /^Not enough evidence: 6 of 300/);
  await shows(page, /give it more traces/);
  await audit(page, "no-evidence");
});

test("a million traces with a rollout make a small report", async (t) => {
  let state = 1;
  const draw = (choices) => (state = (state * 48271) % 2147483647) % choices;
  const rows = Array.from({ length: 1e6 }, (_, i) => {
    const [version, region] = [i > 6e5 && draw(2) ? "2.0" : "1.9", draw(8)];
    const fails = (version === "2.0" && region === 3) || draw(500) === 0;
    return `${new Date(1.7e12 + 50 * i).toISOString()},t${i},${version},r${region},${draw(5000)},${fails ? "error" : "ok"}\n`;
  });
  writeFileSync(scratch("million.csv"), `timestamp,trace_id,cart_version,region,amount,status\n${rows.join("")}`);
  const page = await open(t, report("million.html", "localize", scratch("million.csv")));
  t.diagnostic(`${statSync(scratch("million.html")).size} bytes`);
  assert.ok(statSync(scratch("million.html")).size < 2e6);
  await shows(page, /Rollout of cart_version = 2.0 at 2023-11-15 06:33/);
  await audit(page, "million");
});

test("compare shows both answers side by side", async (t) => {
  const stub = { request: { method: "GET", urlPath: "/carts" }, response: { status: 200, jsonBody: { note: MARKUP, items: [] } } };
  writeFileSync(scratch("stub.json"), JSON.stringify(stub));
  const { url } = await start(t, "serve", example("shop-api.har.gz"), "--port", "0", "--stubs", scratch("stub.json"));
  const compare = ["compare", example("shop-api.har.gz"), "--against", url, "--allow-writes", "--reset", "/__admin/reset"];
  const page = await open(t, report("compare.html", ...compare));
  assert.match(await page.locator("h1").innerText(), /answers differ from the recordings/);
  await shows(page.locator(".diff .after"), "onerror");
  await page.locator(".diff .before").first().waitFor();
  await audit(page, "compare");
});
