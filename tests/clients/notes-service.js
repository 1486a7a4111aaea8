// A real gRPC service that keeps notes and tasks.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";

export { grpc };
export const PROTO = fileURLToPath(new URL("protos/notes.proto", import.meta.url));
const definition = loadSync(PROTO, { defaults: true });
export const { Notes, Tasks } = grpc.loadPackageDefinition(definition).notes.v1;

// A google.rpc.Status, whose one detail is a message with the id.
export function detailsOf(id) {
  const field = (number, bytes) =>
    Buffer.concat([Buffer.from([(number << 3) | 2, bytes.length]), Buffer.from(bytes)]);
  return field(3, Buffer.concat([field(1, "type.googleapis.com/a.B"), field(2, field(1, id))]));
}

function collection(noun, makeId, wrap) {
  const records = new Map();
  const withRecord = (use) => (call, answer) => {
    const { id } = call.request;
    const metadata = new grpc.Metadata();
    if (records.has(id)) return answer(null, use(id));
    metadata.set("grpc-status-details-bin", detailsOf(String(id)));
    return answer({ code: grpc.status.NOT_FOUND, details: `no such record: ${id}`, metadata });
  };
  return {
    [`Create${noun}`](call, answer) {
      const record = { id: makeId(), ...call.request };
      const trailers = new grpc.Metadata();
      trailers.set("x-shelf", "upper");
      records.set(record.id, record);
      answer(null, wrap(record), trailers);
    },
    [`Get${noun}`]: withRecord((id) => wrap(records.get(id))),
    [`Delete${noun}`]: withRecord((id) => records.delete(id) && {}),
    [`List${noun}s`](call) {
      for (const record of records.values()) call.write(record);
      call.end();
    },
  };
}

const streams = {
  Login: (call, answer) => answer(null, { token: `granted-${randomUUID()}` }),
  Chat(call) {
    call.write({ text: "welcome" });
    call.on("data", ({ id, text }) => call.write({ id, text: `heard ${text}` }));
    call.on("end", () => call.end());
  },
  Count(call, answer) {
    let count = 0;
    call.on("data", () => count++).on("end", () => answer(null, { count }));
  },
  Watch(call) {
    let count = 0;
    const timer = setInterval(() => call.write({ count: ++count }), 100);
    call.on("cancelled", () => clearInterval(timer));
  },
};

// Gives the port. The server stops with the test.
export async function startNotes(t, { reflects, credentials }) {
  const server = new grpc.Server();
  let last = 0;
  const unwrapped = (note) => note;
  server.addService(Notes.service, { ...collection("Note", randomUUID, unwrapped), ...streams });
  server.addService(Tasks.service, collection("Task", () => ++last, (task) => ({ task })));
  if (reflects) new ReflectionService(definition).addToServer(server);
  t.after(() => server.forceShutdown());
  const bind = promisify(server.bindAsync.bind(server));
  return bind("127.0.0.1:0", credentials ?? grpc.ServerCredentials.createInsecure());
}
