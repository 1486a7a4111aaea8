// Parse Server with a schema for a task board. Usage: node parse_server.js PORT DATABASE_PORT
const express = require("express");
const { ParseServer } = require("parse-server");

const [port, databasePort] = process.argv.slice(2);
const actions = ["find", "count", "get", "create", "update", "delete"];
const classLevelPermissions = {
  ...Object.fromEntries(actions.map((action) => [action, { requiresAuthentication: true }])),
  readUserFields: ["owner"],
  writeUserFields: ["owner"],
};
const owner = { type: "Pointer", targetClass: "_User" };
const definitions = [
  {
    className: "Project",
    classLevelPermissions,
    fields: {
      name: { type: "String", required: true },
      owner,
    },
  },
  {
    className: "Task",
    classLevelPermissions,
    fields: {
      title: { type: "String", required: true },
      done: { type: "Boolean", defaultValue: false },
      points: { type: "Number" },
      tags: { type: "Array" },
      project: { type: "Pointer", targetClass: "Project" },
      owner,
    },
  },
];

async function main() {
  const server = new ParseServer({
    appId: "board",
    masterKey: "example-master-key",
    databaseURI: `postgres://postgres@127.0.0.1:${databasePort}/postgres`,
    serverURL: `http://127.0.0.1:${port}/parse`,
    schema: { definitions },
    allowCustomObjectId: true,
    silent: true,
    logsFolder: null,
  });
  await server.start();
  express().use("/parse", server.app).listen(Number(port), "127.0.0.1");
}

main();
