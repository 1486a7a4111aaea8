// The real WireMock and `serve` get the same folder and requests, and must give the same answers.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { FILES, cases } from "./wiremock-cases.js";

const BUILD = fileURLToPath(new URL("node_modules/wiremock/build/", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "tracelore-"));
after(() => rmSync(scratch, { recursive: true }));

async function start(t, command, args, announcement) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  for await (const line of createInterface(child.stdout)) {
    const port = line.match(announcement)?.[1];
    if (port) {
      child.stdout.resume();
      return `http://127.0.0.1:${port}`;
    }
  }
  throw new Error(`${command} did not start`);
}

const wiremock = (t, root) =>
  start(t, "java", ["-XX:TieredStopAtLevel=1", "-jar", join(BUILD, readdirSync(BUILD)[0]), "--port", "0", "--bind-address", "127.0.0.1", "--root-dir", root], /^port:\s+(\d+)/);
const serve = (t, ...args) => start(t, process.env.TRACELORE, ["serve", ...args, "--port", "0"], /:(\d+)$/);

async function service(t, answer) {
  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, Buffer.concat(await request.toArray()).toString());
    response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function ask(base, [target, body, headers, method]) {
  const response = await fetch(base + target, { method: method ?? (body === undefined ? "GET" : "POST"), body, headers });
  const text = await response.text();
  const shown = { status: response.status, header: response.headers.get("x-shown") };
  try {
    return { ...shown, json: JSON.parse(text) };
  } catch {
    return { ...shown, text };
  }
}

test("written mappings", async (t) => {
  const root = join(scratch, "written");
  const all = cases(await service(t, (request, body) => [202, { url: request.url, added: request.headers["x-added"], body }]));
  const files = { ...FILES };
  all.forEach(({ mappings }, i) => (files[`mappings/${i}.json`] = JSON.stringify({ mappings })));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const [real, ...ours] = await Promise.all([wiremock(t, root), serve(t, root), serve(t, "--stubs", root)]);
  const differences = [];
  let matched = 0;
  for (const request of all.flatMap(({ requests }) => requests)) {
    const expected = await ask(real, request);
    matched += expected.status === 404 || expected.status === 500 ? 0 : 1;
    for (const base of ours) {
      const given = await ask(base, request);
      if (JSON.stringify(given) !== JSON.stringify(expected)) differences.push(JSON.stringify({ request, expected, given }));
    }
  }
  assert.deepEqual([...new Set(differences)], []);
  assert.ok(matched > 60, `only ${matched} requests met a stub`);
});

test("mappings that its recorder wrote are replayed, and learned in their order", async (t) => {
  const notes = new Map();
  const target = await service(t, ({ method, url }, body) => {
    if (method === "POST") {
      const id = `n${1001 + notes.size}`;
      notes.set(id, { id, ...JSON.parse(body) });
      return [201, notes.get(id)];
    }
    if (url === "/busy") return [429, { wait: true }];
    return [200, url === "/notes" ? [...notes.values()] : notes.get(url.split("/")[2])];
  });
  const root = join(scratch, "recorded");
  mkdirSync(join(root, "mappings"), { recursive: true });
  const real = await wiremock(t, root);
  const json = { "Content-Type": "application/json" };
  const create = (text) => ["/notes", JSON.stringify({ text }), json];
  const script = [["/notes"], create("buy milk"), ["/notes/n1001"], create("call home"), ["/notes/n1002"], ["/notes"], ["/busy"]];
  await ask(real, ["/__admin/recordings/start", JSON.stringify({ targetBaseUrl: target })]);
  const recorded = [];
  for (const request of script) recorded.push(await ask(real, request));
  await ask(real, ["/__admin/recordings/stop", ""]);

  const ours = await serve(t, root);
  for (const [i, request] of script.entries()) assert.deepEqual(await ask(ours, request), recorded[i]);
  const made = (await ask(ours, create("never recorded"))).json;
  assert.deepEqual((await ask(ours, [`/notes/${made.id}`])).json, { id: made.id, text: "never recorded" });
  assert.deepEqual((await ask(ours, ["/notes"])).json.map(({ text }) => text), ["buy milk", "call home", "never recorded"]);
});
