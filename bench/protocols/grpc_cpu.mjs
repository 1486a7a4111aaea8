// Server CPU for a unary read: the stand-in's, beside a fixed answer from @grpc/grpc-js.
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { parseArgs, promisify } from "node:util";
import { Notes, grpc, startNotes } from "../../tests/clients/notes-service.js";

const CALLS = 20_000;
const AT_ONCE = 32;
const TICKS_IN_SECOND = 100;
const { values: FLAGS } = parseArgs({ options: { bin: { type: "string" }, tags: { type: "string", default: "2" } } });
const TAGS = Array.from({ length: Number(FLAGS.tags) }, (_, n) => `tag-${"x".repeat(n % 7)}`);
const NOTE = { id: "0".repeat(36), title: "A note", rank: 3, tags: TAGS, weight: 0.5 };
const ask = (client, method, ...values) => promisify(client[method].bind(client))(...values);
const connect = (port) => new Notes(`127.0.0.1:${port}`, grpc.credentials.createInsecure());

function cpuSeconds({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_IN_SECOND;
}

// With `varies`, no two calls are equal, so the stand-in cannot reuse an answer.
async function microseconds(server, client, id, varies) {
  let [left, start] = [CALLS * 1.5, 0];
  const worker = async () => {
    while (left > 0) {
      if (--left === CALLS) start = cpuSeconds(server);
      const metadata = new grpc.Metadata();
      if (varies) metadata.set("x-request-id", String(left));
      if ((await ask(client, "GetNote", { id }, metadata)).title !== NOTE.title) throw new Error(id);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return (1e6 * (cpuSeconds(server) - start)) / CALLS;
}

async function withProgram(program, flags, use) {
  const child = spawn(program, [...flags, "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  const [line] = await once(createInterface(child.stdout), "line");
  const client = connect(line.split(":").at(-1));
  try {
    return await use(child, client, (await ask(client, "CreateNote", NOTE)).id);
  } finally {
    client.close();
    child.kill();
    await once(child, "exit");
  }
}

async function measure(program) {
  const endings = [];
  const port = await startNotes({ after: (end) => endings.push(end) }, { reflects: true });
  const folder = mkdtempSync(`${tmpdir()}/tracelore-`);
  const record = ["record", "--upstream", `http://127.0.0.1:${port}`, "-o", folder];
  await withProgram(program, record, (_, client, id) => ask(client, "GetNote", { id }));
  const [repeated, distinct] = await withProgram(program, ["serve", folder], async (...read) => [
    await microseconds(...read, false),
    await microseconds(...read, true),
  ]);
  const peer = fork(new URL(import.meta.url), ["--tags", FLAGS.tags]);
  const client = connect((await once(peer, "message"))[0]);
  const fixed = await microseconds(peer, client, NOTE.id, false);
  client.close();
  peer.kill();
  endings.forEach((end) => end());
  rmSync(folder, { recursive: true });
  const ratios = `repeated=${(repeated / fixed).toFixed(2)} distinct=${(distinct / fixed).toFixed(2)}`;
  console.log(`grpc: peer_us=${fixed.toFixed(0)} ${ratios}`);
}

if (process.send) {
  const server = new grpc.Server();
  server.addService(Notes.service, { GetNote: (_, answer) => answer(null, NOTE) });
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (_, port) => process.send(port));
} else {
  await measure(FLAGS.bin);
}
