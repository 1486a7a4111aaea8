// The browser, the program, and the checks that every view must pass.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const MARKUP = `</script><img src=x onerror="window.attacked=1"><!--`;
export const example = (name) => fileURLToPath(new URL(`../../../examples/${name}`, import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "tracelore-pages-"));
const installed = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
export const isFirefox = process.env.PAGES_BROWSER === "firefox";
// This channel drives an unpatched Firefox, over WebDriver BiDi. Later releases of Playwright send
// emulation.setMediaFeaturesOverride, which Firefox 153 does not know.
const startFirefox = async () => (await import("playwright-for-firefox")).firefox.launch({ channel: "moz-firefox", executablePath: installed("firefox-esr") });
export const browser = await (isFirefox ? startFirefox()
  : chromium.launch({ executablePath: installed("chromium"), args: ["--disable-gpu", "--disable-quic"] }));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const scratch = (name) => join(folder, name);
export const run = (...args) => execFileSync(process.env.TRACELORE, args, { maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "pipe"] });

// Writes a report, and gives its file URL.
export function report(name, ...args) {
  writeFileSync(scratch(name), run(...args, "--format", "html"));
  return pathToFileURL(scratch(name)).href;
}

export function launch(t, ...args) {
  const child = spawn(process.env.TRACELORE, args, { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  t.after(stop);
  return { lines: createInterface(child.stdout), stop };
}

export async function start(t, ...args) {
  const { lines, stop } = launch(t, ...args);
  const [line] = await once(lines, "line");
  return { url: line.split(" ").at(-1), stop };
}

// The test fails if a script does, if the policy stops one, or if markup takes effect.
export async function open(t, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
  const troubles = [];
  page.requested = [];
  page.on("request", (request) => page.requested.push(request.url()));
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && troubles.push(message.text()));
  t.after(async () => {
    const injected = await page.evaluate(() => window.attacked ?? document.querySelectorAll("img").length);
    await context.close();
    assert.deepEqual({ troubles, injected }, { troubles: [], injected: 0 });
  });
  // Playwright does not answer Firefox's prompt for our login, so the address must hold it.
  page.response = await page.goto(isFirefox && options.httpCredentials ? Object.assign(new URL(url), options.httpCredentials).href : url);
  return page;
}

export const shows = (page, text) => page.getByText(text).first().waitFor();
export const view = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();

export const hasFocus = (target) => target.and(target.page().locator(":focus")).waitFor();

// In Firefox, fill() adds to what a number field holds.
export async function retype(field, text) {
  await field.clear();
  await field.fill(text);
}

// Moves the focus there with the Tab key alone.
export async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 200; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`the keyboard does not reach ${target}`);
}

// Types the texts, with the Tab key between them and Enter at the end.
export async function typeAcross(page, ...texts) {
  for (const [i, text] of texts.entries()) {
    await page.keyboard.type(text);
    await page.keyboard.press(i + 1 < texts.length ? "Tab" : "Enter");
  }
}

// Light on a laptop and dark on a phone: nothing serious for axe, and no sideways scrolling.
export async function audit(page, name) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const [colorScheme, width] of [["dark", 375], ["light", 1280]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    // For a picture in Firefox, Playwright adds a style, which the policy stops.
    if (process.env.SCREENSHOTS && !isFirefox) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].html}`), []);
    // Firefox's scroll bar takes some of the width.
    const widths = await page.evaluate(() => [innerWidth, document.documentElement.scrollWidth - document.documentElement.clientWidth]);
    assert.deepEqual(widths, [width, 0], `${name} is too wide`);
  }
}
