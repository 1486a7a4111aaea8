// Playwright records a page into a zipped HAR, which the stand-in then serves.
import assert from "node:assert/strict";
import { test } from "node:test";

import { browser, example, scratch, start } from "./browser.js";

test("a zipped HAR of Playwright is served", async (t) => {
  const real = await start(t, "serve", example("shop-api.har.gz"), "--port", "0");
  const context = await browser.newContext({ recordHar: { path: scratch("shop.har.zip") } });
  const recorded = await (await (await context.newPage()).goto(`${real.url}/coupons`)).text();
  await context.close();
  const ours = await start(t, "serve", scratch("shop.har.zip"), "--port", "0");
  assert.equal(await (await fetch(`${ours.url}/coupons`)).text(), recorded);
});
