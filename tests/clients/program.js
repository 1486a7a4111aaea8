// Runs the program's servers and commands for the length of a test.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { promisify } from "node:util";

const folder = mkdtempSync(join(tmpdir(), "tracelore-"));
after(() => rmSync(folder, { recursive: true }));

let files = 0;
export const scratch = (name) => join(folder, `${++files}-${name}`);

export const run = async (...flags) =>
  (await promisify(execFile)(process.env.TRACELORE, flags)).stdout;

// Gives `use` the server's URL. The server must then stop cleanly.
export async function running(flags, use) {
  const child = spawn(process.env.TRACELORE, [...flags, "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stopped = once(child, "exit");
  try {
    const failed = stopped.then(() => ["no server"]);
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
    await use(new URL(line.split(" ").at(-1)));
  } finally {
    child.kill();
  }
  const [status] = await stopped;
  if (status !== 0) throw new Error(`${flags[0]} exited with ${status}`);
}

export async function collected(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}
