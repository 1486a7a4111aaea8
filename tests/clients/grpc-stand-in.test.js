// A gRPC service is recorded once, and its stand-in must then take new values.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:http2";
import { dirname } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-node";
import grpc from "@grpc/grpc-js";
import validator from "har-validator";
import { Notes, PROTO, Tasks, detailsOf, startNotes } from "./notes-service.js";
import { collected, run, running, scratch } from "./program.js";

const PASSWORD = "made-up-password-41";
const plain = grpc.credentials.createInsecure();
const ask = (client, method, ...values) => promisify(client[method].bind(client))(...values);

async function keepRecords(client, noun, drafts, missing) {
  const unwrap = (reply) => reply.task ?? reply;
  const made = [];
  for (const draft of drafts) {
    made.push(unwrap(await ask(client, `Create${noun}`, draft)));
    assert.deepEqual(made.at(-1), { ...draft, id: made.at(-1).id });
  }
  const get = async (id) => unwrap(await ask(client, `Get${noun}`, { id }));
  for (const record of made) assert.deepEqual(await get(record.id), record);
  assert.deepEqual(await collected(client[`List${noun}s`]({})), made);
  const [gone] = made.splice(drafts.length - 2, 1);
  await ask(client, `Delete${noun}`, { id: gone.id });
  for (const id of [gone.id, missing]) {
    const error = await get(id).catch((failure) => failure);
    assert.deepEqual([error.code, error.details], [grpc.status.NOT_FOUND, `no such record: ${id}`]);
    assert.ok(error.metadata.get("grpc-status-details-bin")[0].includes(detailsOf(String(id))));
  }
  assert.deepEqual(await collected(client[`List${noun}s`]({})), made);
}

async function converse(notes, words) {
  const chat = notes.Chat();
  const heard = chat[Symbol.asyncIterator]();
  assert.equal((await heard.next()).value.text, "welcome");
  for (const text of words.slice(0, 2)) {
    const id = randomUUID();
    chat.write({ id, text });
    assert.deepEqual((await heard.next()).value, { id, text: `heard ${text}` });
  }
  chat.end();
  assert.ok((await heard.next()).done);
  const tally = new Promise((resolve) => {
    const upload = notes.Count((error, answer) => resolve(error ?? answer));
    for (const text of words.slice(0, 2)) upload.write({ text });
    upload.end();
  });
  assert.deepEqual(await tally, { count: 2 });
}

async function workflow(host, words, credentials = plain, options = {}) {
  const [notes, tasks] = [Notes, Tasks].map((Type) => new Type(host, credentials, options));
  try {
    const drafts = words.map((word, i) => ({ title: `About ${word}`, rank: word.length + 9 * i }));
    const extras = (draft, i) => ({ ...draft, tags: words.slice(0, i + 1), weight: draft.rank / 8 });
    await keepRecords(notes, "Note", drafts.map(extras), randomUUID());
    await keepRecords(tasks, "Task", drafts, 900 + words.length);
    assert.ok((await ask(notes, "Login", { user: "kiosk", password: PASSWORD })).token);
    await converse(notes, words);
  } finally {
    for (const client of [notes, tasks]) client.close();
  }
}

const RECORDED = ["amber", "basalt"];
const NEW = ["quince", "reefs", "sorrel tree", "tundra"];

async function record(t, reflects, flags = [], use = (url) => workflow(url.host, RECORDED)) {
  const upstream = `http://127.0.0.1:${await startNotes(t, { reflects })}`;
  const path = scratch("notes.har");
  await running(["record", "--upstream", upstream, "-o", path, ...flags], use);
  return path;
}

for (const [name, reflects, whileRecording, whileLearning] of [
  ["by reflection", true, [], []],
  ["from a folder of .proto files", false, ["--proto", dirname(PROTO)], []],
  ["given only when learning", false, [], ["--proto", PROTO]],
  ["unknown", false, [], []],
]) {
  test(`new values are right with the schema ${name}`, async (t) => {
    const path = await record(t, reflects, whileRecording);
    const text = readFileSync(path, "utf8");
    await validator.har(JSON.parse(text));
    assert.ok(!text.includes(PASSWORD));
    assert.equal(text.includes('\\"title\\"'), reflects || whileRecording.length > 0);
    const model = scratch("notes.yaml");
    await run("learn", path, "-o", model, ...whileLearning);
    for (const words of [RECORDED, NEW]) {
      const gzip = { "grpc.default_compression_algorithm": words === NEW ? 2 : 0 };
      await running(["serve", model], (url) => workflow(url.host, words, plain, gzip));
    }
  });
}

test("calls pass through TLS on both sides", async (t) => {
  const [key, certificate] = [scratch("key.pem"), scratch("cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "ignore" });
  const pair = { private_key: readFileSync(key), cert_chain: readFileSync(certificate) };
  const credentials = grpc.ServerCredentials.createSsl(null, [pair]);
  const upstream = `https://localhost:${await startNotes(t, { reflects: true, credentials })}`;
  const [path, own] = [scratch("tls.har"), ["--cert", certificate, "--key", key]];
  const secure = (words) => (url) =>
    workflow(`localhost:${url.port}`, words, grpc.credentials.createSsl(pair.cert_chain));
  const trust = ["--upstream", upstream, "--upstream-ca", certificate];
  await running(["record", ...trust, "-o", path, ...own], secure(RECORDED));
  await running(["serve", path, ...own], secure(NEW));
});

test("sessions, the journal, metadata, faults and deadlines work as for HTTP", async (t) => {
  await running(["serve", await record(t, true)], async (url) => {
    const notes = new Notes(url.host, plain);
    t.after(() => notes.close());
    const session = new grpc.Metadata();
    session.set("x-tracelore-session", "own");
    const call = notes.CreateNote({ title: "Mine" }, session, () => {});
    const [[head], [end]] = await Promise.all([once(call, "metadata"), once(call, "status")]);
    assert.match(head.get("x-tracelore-basis")[0], /learned|guessed/);
    assert.deepEqual(end.metadata.get("x-shelf"), ["upper"]);
    assert.equal((await collected(notes.ListNotes({}, session)))[0].title, "Mine");
    assert.deepEqual(await collected(notes.ListNotes({})), []);
    const journal = await (await fetch(`${url}__session/own/__admin/requests`)).json();
    assert.equal(journal.requests.at(-1).request.body, '{"title":"Mine"}');

    await assert.rejects(ask(notes, "Unrecorded", {}), { code: grpc.status.UNIMPLEMENTED });
    const post = (route, json) =>
      fetch(`${url}__admin/${route}`, { method: "POST", body: JSON.stringify(json) });
    const request = { urlPath: "/notes.v1.Notes/Unrecorded" };
    await post("mappings", { request, response: { jsonBody: { title: "Stubbed" } } });
    assert.equal((await ask(notes, "Unrecorded", {})).title, "Stubbed");
    await post("settings", { errorRate: 1 });
    await assert.rejects(ask(notes, "GetNote", {}), { code: grpc.status.UNAVAILABLE });
    await post("settings", { errorRate: 0, breakRate: 1 });
    await assert.rejects(collected(notes.ListNotes({}, session)), { code: grpc.status.INTERNAL });
    await post("settings", { fixedDelay: 60_000 });
    await assert.rejects(ask(notes, "GetNote", {}, { deadline: Date.now() + 100 }), {
      code: grpc.status.DEADLINE_EXCEEDED,
    });
  });
});

test("an endless stream is kept, served at its pace, and compared", async (t) => {
  const firstThree = async (url) => {
    const notes = new Notes(url.host, plain);
    const call = notes.Watch({}).on("error", () => {});
    const [counts, start] = [[], Date.now()];
    for await (const { count } of call) if (counts.push(count) === 3) break;
    call.cancel();
    notes.close();
    assert.deepEqual(counts, [1, 2, 3]);
    assert.ok(Date.now() - start > 250);
  };
  const path = await record(t, true, [], firstThree);
  await running(["serve", path, "--latency", "recorded"], firstThree);
  const against = `http://127.0.0.1:${await startNotes(t, {})}`;
  await run("compare", path, "--against", against, "--timeout", "1s", "--fail-on-findings");
});

test("compare and eval take calls", async (t) => {
  for (const reflects of [true, false]) {
    const paths = [await record(t, reflects), await record(t, reflects)];
    const against = ["--against", `http://127.0.0.1:${await startNotes(t, {})}`];
    const compare = () => run("compare", paths[0], ...against, "--allow-writes", "--fail-on-findings");
    await compare();
    // The first run has left its records.
    await assert.rejects(compare(), { stdout: /has more items/ });
    assert.match(await run("eval", ...paths), /ListNotes/);
  }
});

function descriptorsIn(path) {
  const entry = JSON.parse(readFileSync(path)).log.entries.find((each) => each._protobuf);
  return Buffer.from(entry._protobuf, "base64");
}

test("Connect and gRPC-Web are served, and recorded", async (t) => {
  const path = await record(t, false, ["--proto", PROTO]);
  const set = scratch("notes.binpb");
  writeFileSync(set, descriptorsIn(path));
  const files = fromBinary(FileDescriptorSetSchema, descriptorsIn(path));
  const service = createFileRegistry(files).getService("notes.v1.Notes");
  for (const [transport, useBinaryFormat] of [
    [createConnectTransport, true],
    [createConnectTransport, false],
    [createGrpcWebTransport, true],
  ]) {
    const use = (title) => async (url) => {
      const options = { baseUrl: url.href, httpVersion: "1.1", useBinaryFormat };
      const notes = createClient(service, transport(options));
      const { id } = await notes.createNote({ title });
      assert.equal((await notes.getNote({ id })).title, title);
      const listed = await collected(notes.listNotes({}));
      assert.deepEqual(listed.map((note) => note.title), [title]);
      await notes.deleteNote({ id });
      await assert.rejects(notes.getNote({ id }), { code: Code.NotFound });
    };
    const again = scratch("again.har");
    await running(["serve", path], (url) =>
      running(["record", "--upstream", url.href, "-o", again, "--proto", set], use("First one")),
    );
    await running(["serve", again], use("Second thing"));
  }
});

test("the stand-in's reflection gives the schema to a recorder", async (t) => {
  const again = scratch("again.har");
  await running(["serve", await record(t, true)], (url) =>
    running(["record", "--upstream", url.href, "-o", again], (own) => workflow(own.host, NEW)),
  );
  assert.ok(descriptorsIn(again).includes("Unrecorded"));
});

test("each bad message gets its own status", async (t) => {
  const framed = (bytes) => Buffer.concat([Buffer.from([0, 0, 0, 0, bytes.length]), Buffer.from(bytes)]);
  const { INTERNAL, RESOURCE_EXHAUSTED, UNIMPLEMENTED, DEADLINE_EXCEEDED } = grpc.status;
  await running(["serve", await record(t, true), "--idle-timeout", "1s"], async (url) => {
    const session = connect(url);
    t.after(() => session.destroy());
    for (const [method, bytes, expected] of [
      ["GetNote", [0, 0, 0, 0, 9, 1], INTERNAL],
      ["GetNote", [1, 0, 0, 0, 0], INTERNAL],
      ["GetNote", [0, 255, 0, 0, 0], RESOURCE_EXHAUSTED],
      ["GetNote", framed([10, 1, 255]), INTERNAL],
      ["GetNote", framed(Array(200).fill(19)), INTERNAL],
      ["GetNote", [...framed([]), ...framed([])], UNIMPLEMENTED],
      ["Chat", [0, 255, 0, 0, 0], RESOURCE_EXHAUSTED],
      ["Chat", null, DEADLINE_EXCEEDED],
    ]) {
      const call = session.request({
        ":method": "POST",
        ":path": `/notes.v1.Notes/${method}`,
        "content-type": "application/grpc",
      });
      if (bytes) call.end(Buffer.from(bytes));
      const [fields] = await once(call.resume(), method === "Chat" ? "trailers" : "response");
      assert.equal(Number(fields["grpc-status"]), expected, `${method} ${bytes}`);
    }
  });
});
