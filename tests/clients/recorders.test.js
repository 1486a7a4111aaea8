// Real recording tools make the fixtures, and the stand-in must give what the service gave.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";

const run = promisify(execFile);
const folder = mkdtempSync(join(tmpdir(), "tracelore-"));
const TEXT = JSON.stringify({ name: "Caf\u00e9\u00a0Noir\u0085\u2028 \u{1F600}" });
const BYTES = Buffer.from([0x89, 0, 0xff, 0x50]);
const ANSWERS = {
  "/text": [200, {}, TEXT],
  "/gzip": [200, { "Content-Encoding": "gzip" }, gzipSync(TEXT)],
  "/br": [200, { "Content-Encoding": "br" }, brotliCompressSync('{"n":41}')],
  "/bytes": [200, { "Content-Type": "image/png" }, BYTES],
  "/started": [304, {}, ""],
};
const server = createServer(async (request, response) => {
  const size = Buffer.concat(await request.toArray()).length;
  const [status, headers, body] = ANSWERS[request.url] ?? [201, {}, JSON.stringify({ size })];
  response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const URL = `http://127.0.0.1:${server.address().port}`;
after(() => {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

const REPLAY = `
  const shown = [];
  for (const [path, body] of [["/text"], ["/gzip"], ["/br"], ["/bytes"], ["/started", ""], ["/upload", "bye"], ["/upload", "hello"]]) {
    const response = await fetch(process.env.TRACELORE_URL + "/__session/" + shown.length + path, { method: body === undefined ? "GET" : "POST", body });
    shown.push([response.status, Buffer.from(await response.arrayBuffer()).toString("hex")]);
  }
  console.log(JSON.stringify(shown));`;
const hex = (body) => Buffer.from(body).toString("hex");

async function assertReplays(file) {
  const { stdout } = await run(process.env.TRACELORE, ["serve", file, "--", process.execPath, "--input-type=module", "-e", REPLAY]);
  const expected = [[200, TEXT], [200, TEXT], [200, '{"n":41}'], [200, BYTES], [304, ""], [201, '{"size":3}'], [201, '{"size":5}']];
  assert.deepEqual(JSON.parse(stdout.trim().split("\n").at(-1)), expected.map(([status, body]) => [status, hex(body)]));
}

test("vcrpy", async () => {
  const file = join(folder, "python.yaml");
  await run("/usr/bin/python3", ["-c", `
import http.client, io, vcr
with vcr.use_cassette("${file}"):
    for path, body in [("/text", None), ("/gzip", None), ("/br", None), ("/bytes", None), ("/started", ""), ("/upload", io.BytesIO(b"hello")), ("/upload", io.BytesIO(b"bye"))]:
        client = http.client.HTTPConnection("127.0.0.1", ${server.address().port})
        client.request("GET" if body is None else "POST", path, body)
        client.getresponse().read()`]);
  await assertReplays(file);
});

test("Ruby's VCR", async () => {
  await run("ruby", ["-W0", "-rvcr", "-rnet/http", "-e", `
VCR.configure { |c| c.cassette_library_dir = "${folder}"; c.hook_into :webmock }
VCR.use_cassette("ruby") do
  %w[/text /gzip /br /bytes].each { |path| Net::HTTP.get(URI("${URL}" + path)) }
  [["/started", ""], %w[/upload hello], %w[/upload bye]].each { |path, body| Net::HTTP.post(URI("${URL}" + path), body, "Content-Type" => "text/plain") }
end`]);
  await assertReplays(join(folder, "ruby.yml"));
});

test("nock back", async () => {
  await run(process.execPath, ["-e", `
const { back } = require("nock"), http = require("node:http");
back.fixtures = "${folder}";
back.setMode("record");
back("nock.json").then(async ({ nockDone }) => {
  for (const [path, body] of [["/text"], ["/gzip"], ["/br"], ["/bytes"], ["/started", ""], ["/upload", "hello"], ["/upload", "bye"]])
    await new Promise((done) => http.request("${URL}" + path, { method: body === undefined ? "GET" : "POST" }, (it) => it.resume().on("end", done)).end(body));
  nockDone();
});`], { cwd: import.meta.url.replace(/^file:\/\/|[^/]*$/g, "") });
  await assertReplays(join(folder, "nock.json"));
});
