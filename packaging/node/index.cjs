// Gives each test of Node's runner, Jest or Vitest a stand-in of its own.
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const program = path.join(__dirname, "bundle", "bin", "tracelore");

// Names and recordings must not depend on the folder that the tests are run from.
function projectFolder() {
  for (let folder = process.cwd(); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, "package.json"))) return folder;
  }
  return process.cwd();
}

// Not by fetch(), which tests often replace.
function step(url, name) {
  const token = process.env.TRACELORE_TOKEN;
  const options = { method: "POST", agent: false, headers: token ? { Authorization: `Bearer ${token}` } : {} };
  return new Promise((resolve, reject) => {
    const read = (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (piece) => (text += piece));
      response.on("end", () =>
        response.statusCode === 200 ? resolve(text) : reject(new Error(`tracelore at ${url}: ${text}`)),
      );
    };
    http.request(`${url.replace(/^https:/, "http:")}/__admin/test/${name}`, options, read).on("error", reject).end();
  });
}

function start(recordings, args) {
  const { TRACELORE_URL: running, TRACELORE_RECORD: upstream } = process.env;
  if (running && !upstream) return { url: Promise.resolve(running.replace(/\/$/, "")), stop: async () => {} };
  const child = spawn(program, ["serve", recordings, "--fixture", ...args], { env: process.env, cwd: projectFolder() });
  const handles = [child, child.stdin, child.stdout, child.stderr];
  let remarks = "";
  child.stderr.setEncoding("utf8").on("data", (piece) => (remarks += piece));
  const closed = new Promise((resolve) => child.on("close", resolve));
  const url = new Promise((resolve, reject) => {
    child.on("error", reject);
    closed.then(() => reject(new Error(remarks)));
    child.stdout.setEncoding("utf8").once("data", (line) => {
      for (const handle of handles) handle.unref();
      resolve(line.trim().split(" ").pop());
    });
  });
  const stop = async () => {
    for (const handle of handles) handle.ref();
    child.stdin.end();
    if ((await closed) === 0) process.stderr.write(remarks);
  };
  return { url, stop };
}

// Each runner tells a test's file and title in its own way.
function nameOfTest(given, title) {
  const context = given.at(-1);
  let file = context?.filePath ?? process.argv[1];
  if (context?.task?.file) {
    file = context.task.file.filepath;
    const titles = [];
    for (let task = context.task; task && !task.filepath; task = task.suite) titles.unshift(task.name);
    title ??= titles.join(" ");
  } else if (typeof context?.diagnostic === "function") {
    title ??= context.fullName ?? context.name;
  } else if (globalThis.expect?.getState) {
    const state = globalThis.expect.getState();
    file = state.testPath;
    title ??= state.currentConcurrentTestName?.() ?? state.currentTestName;
  } else {
    file = undefined;
  }
  if (!title) throw new Error("tracelore: the runner does not tell this test's name; give one as the second argument");
  return file ? `${path.relative(projectFolder(), file)} ${title}` : title;
}

function useStandIn({ recordings = "recordings", args = [] } = {}) {
  let server;
  const stop = () => server?.stop();
  if (globalThis.afterAll) globalThis.afterAll(stop);
  else process.once("beforeExit", stop);

  // A function that named a parameter would get Jest's `done`.
  return (body, title) =>
    async (...given) => {
      const name = nameOfTest(given, title);
      server ??= start(recordings, args);
      const url = await step(await server.url, `begin?name=${encodeURIComponent(name)}`);
      const errors = [];
      try {
        await body({ url }, ...given);
      } catch (error) {
        errors.push(error);
      }
      const failure = await step(url, errors[0]?.code === "VITEST_PENDING" ? "abandon" : "end");
      if (failure) throw new Error(failure, errors.length ? { cause: errors[0] } : {});
      if (errors.length) throw errors[0];
    };
}

module.exports = { program, useStandIn };
