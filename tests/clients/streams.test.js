// Real clients of event streams and WebSockets, against stand-ins of small servers.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { on, once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import validator from "har-validator";
import OpenAI from "openai";
import { WebSocket, WebSocketServer } from "ws";
import { collected, run, running, scratch } from "./program.js";

const PAUSE = 40;
const WORDS = ["Here ", "is ", "a ", "short ", "answer."];
const newId = (prefix) => prefix + randomBytes(12).toString("hex");

function* completion({ model }) {
  const common = { id: newId("chatcmpl-"), object: "chat.completion.chunk", model };
  const chunk = (delta, finish_reason) => ({ ...common, choices: [{ index: 0, delta, finish_reason }] });
  const chunks = WORDS.map((content) => chunk({ role: "assistant", content }, null));
  for (const data of [...chunks, chunk({}, "stop")]) yield `data: ${JSON.stringify(data)}\n\n`;
  yield "data: [DONE]\n\n";
}

function* message({ model }) {
  const start = { id: newId("msg_"), type: "message", role: "assistant", model, content: [] };
  for (const data of [
    { type: "message_start", message: { ...start, usage: { input_tokens: 9, output_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "ping" },
    ...WORDS.map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ])
    yield `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
}

function chatRoom(socket) {
  socket.send(JSON.stringify({ type: "hello", session: newId("s_") }));
  socket.on("message", (bytes, isBinary) => {
    if (isBinary) return socket.send(Buffer.from([255, 0, 1]));
    const { type, id, room } = JSON.parse(bytes);
    if (type === "leave") return socket.close(4000, "bye");
    socket.send(JSON.stringify({ type: `${type}ed`, reply_to: id, topic: `rooms/${room}` }));
  });
}

async function record(t, use) {
  const server = createServer(async (request, response) => {
    const events = (request.url === "/v1/messages" ? message : completion)(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) await sleep(PAUSE, response.write(event));
    response.end();
  });
  new WebSocketServer({ server, perMessageDeflate: true }).on("connection", chatRoom);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const path = scratch("streams.har");
  await running(["record", "--upstream", `http://127.0.0.1:${server.address().port}`, "-o", path], use);
  await validator.har(JSON.parse(readFileSync(path)));
  return path;
}

const options = { apiKey: "made-up-key-0123456789", maxRetries: 0 };
const sdks = {
  async OpenAI(url, content) {
    const client = new OpenAI({ ...options, baseURL: `${url}v1` });
    const stream = client.chat.completions.stream({ model: "small", messages: [{ role: "user", content }] });
    const chunks = await collected(stream);
    assert.equal(new Set(chunks.map((chunk) => chunk.id)).size, 1);
    return { id: chunks[0].id, text: await stream.finalContent() };
  },
  async Anthropic(url, content) {
    const client = new Anthropic({ ...options, baseURL: url.href });
    const asked = { model: "small", max_tokens: 50, messages: [{ role: "user", content }] };
    const answer = await client.messages.stream(asked).finalMessage();
    assert.equal(answer.stop_reason, "end_turn");
    return { id: answer.id, text: answer.content[0].text };
  },
};

for (const [name, ask] of Object.entries(sdks)) {
  test(`${name}'s SDK gets a whole stream for a new prompt, in parts`, async (t) => {
    const path = await record(t, async (url) => {
      for (const prompt of ["Name a colour", "Name a river"]) await ask(url, prompt);
    });
    await running(["serve", path], async (url) => {
      const answers = [await ask(url, "Count the moons"), await ask(url, "Why is ice light?")];
      assert.deepEqual(answers.map(({ text }) => text), [WORDS.join(""), WORDS.join("")]);
      assert.notEqual(answers[0].id, answers[1].id);
    });
    await running(["serve", path, "--latency", "recorded"], async (url) => {
      const { request } = JSON.parse(readFileSync(path)).log.entries[0];
      const answer = await fetch(new URL(new URL(request.url).pathname, url), {
        method: "POST",
        headers: request.headers.filter((it) => !/length|host/i.test(it.name)).map((it) => [it.name, it.value]),
        body: request.postData.text,
      });
      const start = Date.now();
      assert.ok((await collected(answer.body)).length > 1);
      assert.ok(Date.now() - start > (WORDS.length - 1) * PAUSE);
    });
    await running(["serve", path, "--break-rate", "1"], (url) => assert.rejects(ask(url, "Hello")));
  });
}

async function joinRoom(url, room, ids) {
  const socket = new WebSocket(`ws://${url.host}/live/${ids[0]}`);
  const messages = on(socket, "message");
  const next = async () => (await messages.next()).value[0];
  assert.equal(JSON.parse(await next()).type, "hello");
  for (const [i, type] of ["join", "post"].entries()) {
    socket.send(JSON.stringify({ type, id: ids[i], room }));
    const expected = { type: `${type}ed`, reply_to: ids[i], topic: `rooms/${room}` };
    assert.deepEqual(JSON.parse(await next()), expected);
  }
  socket.send(Buffer.from([254]));
  assert.deepEqual([...(await next())], [255, 0, 1]);
  socket.ping();
  await once(socket, "pong");
  socket.send(JSON.stringify({ type: "leave", password: "made-up-password-7" }));
  assert.deepEqual((await once(socket, "close")).map(String), ["4000", "bye"]);
}

test("a WebSocket is kept as Chrome keeps it, and replayed with the client's ids", async (t) => {
  const path = await record(t, (url) => joinRoom(url, "lobby", [1, 2]));
  const text = readFileSync(path, "utf8");
  const [{ request, _webSocketMessages: messages }] = JSON.parse(text).log.entries;
  assert.match(request.url, /^ws:/);
  assert.deepEqual(Object.keys(messages[0]), ["type", "time", "opcode", "data"]);
  assert.ok(!text.includes("made-up-password-7"));
  const model = scratch("sockets.yaml");
  await run("learn", path, "-o", model);
  await running(["serve", model, "--max-body", "1000", "--idle-timeout", "1s"], async (url) => {
    await joinRoom(url, "kitchen", [71, 72]);
    for (const [misbehave, code] of [
      [(socket) => socket.send('{"type":"dance"}'), 1008],
      [(socket) => socket.send("x".repeat(2000)), 1009],
      [(socket) => socket.send("unmasked", { mask: false }), 1002],
      [() => {}, 1001],
    ]) {
      const socket = new WebSocket(`ws://${url.host}/live/1`).on("open", () => misbehave(socket));
      assert.equal((await once(socket, "close"))[0], code);
    }
  });
});
