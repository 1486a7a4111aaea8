// The findings page of a running watch.
import assert from "node:assert/strict";
import { test } from "node:test";

import { MARKUP, audit, example, hasFocus, launch, open, report, shows, start, tabTo, typeAcross, view } from "./browser.js";

// The rack follows the region, so it is the next best explanation.
function rows(first, count, isBroken) {
  return Array.from({ length: count }, (_, n) => {
    const i = first + n;
    const mixed = Math.imul(i ^ (i >>> 3), 0x9e3779b1) >>> 8;
    const [region, version] = [["eu", "us", MARKUP][mixed % 3], ["1.0", "1.1"][(mixed >>> 7) % 2]];
    const rack = region === MARKUP ? `far${(mixed >>> 9) % 2}` : (mixed >>> 11) % 40 === 0 ? "far0" : "near";
    const status = isBroken && region === MARKUP && version === "1.1" ? "error" : "ok";
    return JSON.stringify({ timestamp: new Date(1.7e12 + 100 * i).toISOString(), trace_id: `t${i}`, region, rack, version, status });
  }).join("\n");
}

async function send(url, body) {
  const response = await fetch(`${url}/api/rows`, { method: "POST", body, headers: { "content-type": "application/x-ndjson" } });
  assert.equal(response.status, 200);
}

const startWatch = (t, ...flags) => start(t, "watch", "--listen", "127.0.0.1:0", ...flags);

test("a rule appears and resolves without a reload", async (t) => {
  const { url, stop } = await startWatch(t);
  const page = await open(t, url);
  assert.match(page.response.headers()["content-security-policy"], /default-src 'none'.*frame-ancestors 'none'/);
  await shows(page, `OTEL_EXPORTER_OTLP_ENDPOINT=${url}`);
  await audit(page, "watch-empty");

  await send(url, rows(0, 1500, false));
  await shows(page, "None of 1,500 traces failed.");
  await send(url, rows(1500, 1500, true));
  await shows(page.locator("h1"), `region = ${MARKUP}`);
  await shows(page.locator(".own"), "100% fail");
  await audit(page, "watch-found");

  await send(url, rows(3000, 3000, false));
  await shows(page, /No known cause is at work now/);
  await view(page, "Resolved");
  await shows(page.locator(".rule"), "Repaired 250 of 250 failed");
  await audit(page, "watch-resolved");
  await page.getByLabel("Charts show").selectOption("5m");
  await shows(page, /None of its faults is among the traces in view/);

  await stop();
  await shows(page, /Check that tracelore watch still runs/);
  await audit(page, "watch-disconnected");
  await start(t, "watch", "--listen", new URL(url).host);
  await shows(page, "No trace has been judged yet.");
  assert.equal(page.requested.filter((address) => !address.includes("/api/")).length, 1);
});

test("a user tries a combination, and relearns without an attribute", async (t) => {
  const { url } = await startWatch(t);
  const sent = rows(0, 3000, true);
  await send(url, sent);
  const page = await open(t, url);
  await tabTo(page, page.getByRole("link", { name: "Try your own" }));
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByLabel("Attribute 1"));
  await typeAcross(page, "rakc", "", "far0");
  await shows(page.getByRole("alert"), /rakc.*rack/);
  await page.getByLabel("Attribute 1").fill("rack");
  await page.keyboard.press("Enter");
  const matching = sent.split("\n").filter((row) => row.includes("far0"));
  await shows(page, `${matching.filter((row) => row.includes('"error"')).length} of ${matching.length} failed`);
  await audit(page, "watch-try");

  await view(page, "Set aside");
  await page.getByRole("checkbox", { name: "region" }).check();
  await audit(page, "watch-aside");
  await page.getByRole("button", { name: "Relearn without these" }).click();
  await shows(page.locator("h1"), /^rack /);
  await hasFocus(page.locator(".relearning"));
  await audit(page, "watch-relearned");
  await page.reload();
  await shows(page.locator("h1"), /^rack /);
  await page.getByRole("button", { name: "Back to the live rules" }).press("Enter");
  await shows(page.locator("h1"), /^region /);
  await hasFocus(page.getByRole("main"));
});

test("a tried combination follows the period, and outlives a change of view and a reload", async (t) => {
  const { url } = await startWatch(t);
  // Every 500th trace fails for no reason.
  const sent = rows(0, 4000, true).split("\n").map((row, i) => ({ ...JSON.parse(row), build: `1.${i % 3}.0`, ...(i % 500 === 7 && { status: "error" }) }));
  await send(url, sent.map((row) => JSON.stringify(row)).join("\n"));
  const page = await open(t, `${url}/#try`);
  const count = async (attribute, op, value) => {
    await page.getByLabel("Attribute 1").fill(attribute);
    await page.getByLabel("Test 1").selectOption(op);
    await page.getByLabel("Value 1").fill(value);
    await page.getByRole("button", { name: "Count", exact: true }).click();
  };
  const counts = (own) => `${own.filter(({ status }) => status === "error").length} of ${own.length.toLocaleString("en-US")} failed`;
  await count("build", ">=", "1.1");
  await shows(page.getByRole("alert"), />= compares only numbers, and this has values such as '1\.\d\.0'/);
  await count("build", ">=", "1.1.0");
  await shows(page.getByRole("alert"), "For versions, choose “in”");
  await count("build", "in", "1.1.0, 1.2.0");
  await shows(page, counts(sent.filter(({ build }) => build !== "1.0.0")));

  await count("region", "=", "eu");
  await shows(page, counts(sent.filter(({ region }) => region === "eu")));
  assert.match(await page.locator(".own").innerText(), /works\s+[1-9] of/);
  assert.equal(await page.locator(".grid .fails").count(), 1);
  await page.getByLabel("Charts show").selectOption("5m");
  const recent = counts(sent.slice(-3001).filter(({ region }) => region === "eu"));
  await shows(page, recent);
  await page.getByLabel("Value 1").fill("us");
  await view(page, "Suspects");
  await view(page, "Try your own");
  assert.equal(await page.getByLabel("Value 1").inputValue(), "us");
  await page.reload();
  await shows(page, recent);
  assert.equal(await page.getByLabel("Value 1").inputValue(), "eu");
});

test("a Relearn that got no answer says so, and can be tried again", async (t) => {
  const { url, stop } = await startWatch(t);
  await send(url, rows(0, 1500, true));
  const page = await open(t, url);
  const relearn = page.getByRole("button", { name: "Relearn without region" });
  await relearn.waitFor();
  await stop();
  await relearn.click();
  await shows(page, "Relearning without region did not work");
  await shows(page, "Disconnected.");
  await start(t, "watch", "--listen", new URL(url).host);
  await send(url, rows(0, 1500, true));
  await shows(page, "● Live");
  assert.equal(await page.getByText("Disconnected.").count(), 0);
  await relearn.waitFor();
  await page.getByRole("button", { name: "Try again" }).click();
  await shows(page, "Relearned without region.");
});

test("the pool shows its leading tree and its F1", async (t) => {
  const { url } = await startWatch(t, "--method", "tree");
  const page = await open(t, `${url}/#tree`);
  for (let first = 0; first < 4000; first += 500) {
    await send(url, rows(first, 500, first >= 1000));
    await shows(page, `to ${(first + 500).toLocaleString("en-US")}`);
  }
  await page.getByRole("img", { name: /running F1/ }).locator("canvas").waitFor();
  await shows(page.locator(".node.bad text"), "fault");
  await audit(page, "watch-pool");
});

test("the token protects the page, and a browser's password serves no other site", async (t) => {
  const { url } = await startWatch(t, "--token", "sesame");
  for (const path of ["/", "/api/picture"]) assert.equal((await fetch(url + path)).status, 401);
  await shows(await open(t, url, { httpCredentials: { username: "me", password: "sesame" } }), "Waiting for traces.");
  const headers = { authorization: `Basic ${btoa("me:sesame")}`, origin: "http://example.com" };
  assert.equal((await fetch(`${url}/api/rows`, { method: "POST", body: rows(0, 5), headers })).status, 403);
});

test("the demo leaves both pages running", async (t) => {
  const pages = {};
  for await (const line of launch(t, "demo", "--pages").lines) {
    const [, name, url] = line.match(/^(Findings|Stand-in): (.*)/) ?? [];
    if (name) pages[name] = url;
    if (line.startsWith("Ctrl-C")) break;
  }
  const findings = await open(t, pages.Findings);
  await findings.locator(".waterfall .failed").first().waitFor();
  await audit(findings, "demo-findings");
  // The watch tells the same story as the file.
  await shows(findings, "of 4,000 traces failed");
  const file = await open(t, report("shop.html", "localize", example("shop-traces.jsonl.gz")));
  await shows(file.locator("h1"), "since at least");
  for (const [i, origin] of (await file.locator(".rule > summary p b").allInnerTexts()).entries())
    await shows(findings.locator(".rule > summary p").nth(i), ` in ${origin} `);
  await shows(findings.locator("h1"), "since at least");
  await shows(await open(t, `${pages["Stand-in"]}#model`), /held-out sessions, .* were exact/);
});
