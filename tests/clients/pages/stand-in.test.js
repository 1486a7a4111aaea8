// The page of a running stand-in.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { MARKUP, audit, example, hasFocus, open, retype, run, scratch, shows, start, tabTo, typeAcross, view } from "./browser.js";

const learned = JSON.parse(run("learn", example("shop-api.har.gz"), "-o", scratch("shop.yaml"), "--format", "json"));
const startShop = (t, ...flags) => start(t, "serve", scratch("shop.yaml"), "--port", "0", ...flags);
const post = (url, body, headers = {}, method = "POST") =>
  fetch(url, { method, body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } });

test("a record made in the console shows in the state, which can be saved, reset and restored", async (t) => {
  const { url } = await startShop(t);
  const page = await open(t, `${url}/__admin#console`);
  await tabTo(page, page.getByLabel("Method"));
  await typeAcross(page, "PO", "/coupons", "", JSON.stringify({ id: "spring", percent: 15, label: MARKUP }), "");
  await shows(page, "Answer: 201");
  await audit(page, "console");

  await view(page, "State");
  const record = page.getByRole("row").filter({ hasText: "spring" });
  await shows(record, MARKUP);
  await page.getByLabel("Name of a snapshot").fill("with <b>/coupon");
  await page.getByRole("button", { name: "Save snapshot" }).click();
  await shows(page, /Saved the snapshot/);
  await audit(page, "state");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Reset everything" }).click();
  await record.waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Restore with <b>/coupon" }).click();
  await record.waitFor();
  assert.equal((await (await fetch(`${url}/coupons/spring`)).json()).label, MARKUP);

  await post(`${url}/coupons`, { id: "winter", percent: 5, label: "Own" }, { "x-tracelore-session": "a/b <i>" });
  await page.getByLabel("Session").selectOption("a/b <i>");
  await shows(page, "winter");
  assert.equal(await record.count(), 0);
});

test("the console sends once, to the session that was started or named", async (t) => {
  const { url } = await startShop(t);
  const page = await open(t, `${url}/__admin#console`);
  const name = `${"long".repeat(30)}/<i>`;
  page.once("dialog", (dialog) => dialog.accept(name));
  await page.getByRole("button", { name: "New session" }).click();
  await page.reload();
  assert.equal(await page.getByLabel("Session").inputValue(), name);
  await audit(page, "console-long-session");

  const send = page.getByRole("button", { name: "Send" });
  const create = async (path, headers, id, press = "click") => {
    await page.getByLabel("Path").fill(path);
    await page.getByLabel("Headers, one").fill(headers);
    await page.getByLabel("Body").fill(JSON.stringify({ id, percent: 5, label: id }));
    await send[press]();
    await shows(page.locator("[aria-live]"), id);
  };
  await page.getByLabel("Method").selectOption("POST");
  await create("/coupons", "", "first", "dblclick");
  await create("/__session/b/coupons", "", "second");
  await create("/coupons", "X-Tracelore-Session: c", "third");
  await page.getByLabel("Body").fill("{id: 1}");
  await send.click();
  await shows(page.getByRole("alert"), "not valid JSON");
  const { requests } = await (await fetch(`${url}/__admin/journal`)).json();
  assert.deepEqual(requests.map(({ session }) => session), ["c", "b", name]);
});

test("a snapshot is replaced or deleted only when that is confirmed", async (t) => {
  const { url } = await startShop(t);
  await fetch(`${url}/__admin/snapshots/one`, { method: "PUT" });
  const page = await open(t, `${url}/__admin#state`);
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await page.getByRole("button", { name: "Delete one" }).click();
  await page.getByLabel("Name of a snapshot").fill("one");
  await page.getByRole("button", { name: "Save snapshot" }).click();
  assert.deepEqual(asked, ["Delete the snapshot “one”?", "Replace the snapshot “one”?"]);
  assert.deepEqual((await (await fetch(`${url}/__admin/snapshots`)).json()).snapshots, ["one"]);

  page.removeAllListeners("dialog");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Delete one" }).press("Enter");
  await page.locator(".snapshots:focus").waitFor({ state: "attached" });
});

test("the state shows each record as a read gives it", async (t) => {
  const { url } = await startShop(t);
  const cart = (customer) => ({ customer, status: "open", address: { street: "High", zip: "12345" } });
  await post(`${url}/carts`, { ...cart("ann"), id: 4711 });
  await post(`${url}/carts`, cart("bob"));
  await post(`${url}/carts/1`, { status: "paid" }, {}, "PATCH");
  await post(`${url}/carts/2`, { ...cart("cy"), id: 4712 }, {}, "PUT");
  const page = await open(t, `${url}/__admin#state`);
  const table = page.getByRole("group", { name: "Records of cart" });
  await shows(table, "paid");
  const heads = await table.getByRole("columnheader").allInnerTexts();
  const { requests } = await (await fetch(`${url}/__admin/journal`)).json();
  assert.equal(requests.length, 4);
  for (const key of ["1", "2"]) {
    const served = await (await fetch(`${url}/carts/${key}`)).json();
    const cells = await table.getByRole("row").filter({ has: page.getByRole("rowheader", { name: key }) }).getByRole("cell").allInnerTexts();
    const spelled = Object.entries(served).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
    assert.deepEqual(Object.fromEntries(cells.map((text, i) => [heads[i + 1], text])), Object.fromEntries(spelled));
  }
});

test("a chosen request outlives a reload but not a restart, and the keyboard steps to the next", async (t) => {
  const { url, stop } = await startShop(t);
  for (const name of ["one", "two", "three"]) await fetch(`${url}/coupons/${name}`);
  const page = await open(t, `${url}/__admin`);
  const detail = page.getByRole("region", { name: "The chosen request" });
  await page.getByRole("searchbox").fill("coupons");
  await page.getByRole("button", { name: "GET /coupons/three" }).press("Enter");
  await hasFocus(detail);
  await page.keyboard.press("Tab");
  for (const name of ["two", "one"]) {
    await page.keyboard.press("Enter");
    await shows(detail, `GET /coupons/${name}`);
  }
  await page.keyboard.press("Escape");
  await hasFocus(page.getByRole("button", { name: "GET /coupons/one" }));
  await page.reload();
  await shows(detail, "GET /coupons/one");
  assert.equal(await page.getByRole("searchbox").inputValue(), "coupons");
  await detail.getByText("Repair it").click();
  await shows(detail, "in place of the model");

  await stop();
  await start(t, "serve", scratch("shop.yaml"), "--port", new URL(url).port);
  await fetch(`${url}/coupons/anew`);
  const address = page.url();
  await page.getByRole("button", { name: "GET /coupons/anew" }).click();
  await shows(detail, "GET /coupons/anew");
  await page.goto(address);
  await shows(detail, "The journal no longer has this request.");
});

test("a wrong answer is repaired, for new sessions", async (t) => {
  mkdirSync(scratch("recordings"));
  copyFileSync(example("../tests/fixtures/recording-1.har"), scratch("recordings/notes.har"));
  const { url } = await start(t, "serve", scratch("recordings"), "--port", "0");
  const create = (session) => post(`${url}/__session/${session}/notes`, { text: "hello", colour: "red" });
  const wrong = await (await create("a")).json();
  const page = await open(t, `${url}/__admin`);
  await page.getByRole("button", { name: "POST /notes" }).click();
  await page.getByText("Repair it").click();
  const [status, body, keep] = [page.getByLabel("Right status"), page.getByLabel("Right body"), page.getByRole("button", { name: "Keep this answer" })];
  assert.deepEqual([await status.inputValue(), JSON.parse(await body.inputValue())], ["201", wrong]);
  await body.fill("{oops");
  await keep.click();
  await shows(page.getByRole("alert"), "/body");
  await retype(status, "422");
  await body.fill(JSON.stringify({ error: MARKUP }));
  await keep.dblclick();
  await shows(page, /Kept in .*repairs.*New sessions, and those that you reset, now answer so/);
  await shows(page.locator(".journal"), "repaired");
  await audit(page, "repair");
  assert.equal(readdirSync(scratch("recordings/repairs")).filter((name) => name.includes(".har")).length, 1);
  const right = await create("b");
  assert.deepEqual([right.status, await right.json()], [422, { error: MARKUP }]);
});

test("requests arrive with their basis, sources and nearest known request", async (t) => {
  const { url, stop } = await startShop(t);
  const page = await open(t, `${url}/__admin/`);
  assert.match(page.response.headers()["content-security-policy"], /default-src 'none'/);
  await shows(page, "No requests yet.");
  await audit(page, "requests-empty");
  await post(`${url}/coupons`, { id: "spring", percent: 15, label: MARKUP });
  await fetch(`${url}/coupons/spring`, { headers: { "x-note": MARKUP, authorization: "Bearer s3cret-s3cret" } });
  await post(`${url}/cupons?q=${MARKUP}`, {});

  await tabTo(page, page.getByRole("button", { name: "GET /coupons/spring" }));
  await page.keyboard.press("Enter");
  await tabTo(page, page.getByRole("button", { name: '"percent": 15' }));
  await page.keyboard.press("Enter");
  await shows(page.locator(".source"), "It comes from the body that was written for this record.");
  await page.getByText(/^\d+ headers$/).last().click();
  await shows(page, `x-note: ${MARKUP}`);
  assert.ok(!(await page.content()).includes("s3cret"));
  await audit(page, "requests");

  await page.getByLabel("Basis").selectOption("unknown");
  await page.getByRole("button", { name: /POST \/cupons/ }).click();
  assert.equal(await page.locator(".nearest").innerText(), "POST /coupons");
  await audit(page, "requests-unknown");
  await stop();
  await shows(page, /Check that tracelore serve still runs/);
});

test("the model shows the fidelity that learn measured, kinds and life cycles", async (t) => {
  const page = await open(t, `${(await startShop(t)).url}/__admin#model`);
  await shows(page, `of ${learned.held_out.responses.toLocaleString("en-US")} answers`);
  for (const { name } of learned.operations) await page.getByRole("rowheader", { name, exact: true }).waitFor();
  await page.getByRole("img", { name: "product. item refers to cart. item refers to product." }).waitFor();
  await audit(page, "model");

  const corpus = example("../bench/paper/airline.har.gz");
  const airline = await open(t, `${(await start(t, "serve", corpus, "--port", "0")).url}/__admin#model`);
  await shows(airline, /Life cycle of/);
  await shows(airline, /were exact/);
  await audit(airline, "model-life-cycle");
});

test("switches turn faults and latency on and off", async (t) => {
  const { url } = await startShop(t);
  const page = await open(t, `${url}/__admin#faults`);
  const saved = () => page.waitForResponse((response) => response.request().method() === "POST");
  const flip = (name) => Promise.all([saved(), page.getByRole("switch", { name, exact: true }).click()]);
  await retype(page.getByLabel("Errors, % of requests"), "100");
  await flip("Errors");
  assert.equal((await fetch(`${url}/carts`)).status, 503);
  await flip("Fixed delay");
  await page.getByLabel("Rate limit, such").fill("often");
  await flip("Rate limit");
  await shows(page.getByRole("alert"), "like 10/s");
  await audit(page, "faults");
  await flip("Errors");
  await view(page, "Console");
  await page.getByLabel("Path").fill("/carts");
  await page.getByRole("button", { name: "Send" }).click();
  await shows(page, "Answer: 200");
  await shows(page, "A client would wait 200 ms");
  await post(`${url}/__admin/settings`, { resetRate: 1 });
  await assert.rejects(fetch(`${url}/carts`));
  await view(page, "Requests");
  await page.getByRole("cell", { name: "reset" }).first().waitFor();
  await page.getByRole("cell", { name: "200 delayed 200 ms" }).waitFor();
  await page.getByRole("row", { name: "503 injected" }).getByRole("button").click();
  await shows(page, "The stand-in was told to fail");
  await audit(page, "requests-injected");
});

test("a session keeps only the switches that were touched in it", async (t) => {
  const { url } = await startShop(t, "--error-rate", "1");
  const status = async () => (await fetch(`${url}/__session/a/carts`)).status;
  const page = await open(t, `${url}/__session/a/__admin#faults`);
  const saved = () => page.waitForResponse((response) => response.request().method() !== "GET");
  const flip = (name) => Promise.all([saved(), page.getByRole("switch", { name, exact: true }).click()]);
  await flip("Status of errors");
  await shows(page.locator(".switch", { hasText: "Status of errors" }), "set for this session");
  assert.equal(await status(), 500);
  await flip("Errors");
  assert.deepEqual([await status(), (await fetch(`${url}/carts`)).status], [200, 503]);

  await page.getByLabel("Session").selectOption("");
  await shows(page, "a: Status of errors on, Errors off");
  await audit(page, "faults-own");
  await Promise.all([saved(), page.getByRole("button", { name: "Make them follow" }).click()]);
  assert.equal(await status(), 503);
  await post(`${url}/__session/a/__admin/settings`, { fixedDelay: 1 });
  assert.equal(await status(), 503);
  await flip("Errors");
  assert.equal(await status(), 200);
});

test("a full journal is shown a page at a time", async (t) => {
  const { url } = await startShop(t);
  let next = 0;
  await Promise.all(Array.from({ length: 8 }, async () => {
    while (next < 10_000) await (await fetch(`${url}/coupons/c${next++}x`)).arrayBuffer();
  }));
  const page = await open(t, `${url}/__admin`);
  await shows(page, "50 of 10,000 requests");
  await page.getByRole("button", { name: "Older" }).click();
  await shows(page, "50 of 9,950 older requests");
  await page.getByRole("searchbox").pressSequentially("/c17x");
  await shows(page, "1 of 1 request");
  await page.getByRole("button", { name: "GET /coupons/c17x" }).click();
  await shows(page, "Answer: 404");
});

test("the token protects the page", async (t) => {
  const { url } = await startShop(t, "--token", "sesame");
  for (const path of ["", "/journal", "/records", "/model"])
    assert.equal((await fetch(`${url}/__admin${path}`, { headers: { accept: "text/html" } })).status, 401);
  await shows(await open(t, `${url}/__admin#state`, { httpCredentials: { username: "", password: "sesame" } }), /\d+ records?/);
  // Browsers are strict about changing an address that holds a password.
  const page = await open(t, `${url.replace("//", "//me:sesame@")}/__admin`);
  await page.getByRole("searchbox").fill("carts");
  assert.equal(await page.evaluate(() => location.search), "?text=carts");
});
