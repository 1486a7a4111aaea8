// The same tests for each runner, against the service of the tutorial.
const assert = require("node:assert/strict");
const { randomUUID } = require("node:crypto");

async function readsItsOrder({ url }) {
  const customer = `customer-${randomUUID()}`;
  const body = JSON.stringify({ customer, quantity: 2 });
  const made = await fetch(`${url}/orders`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  const read = await fetch(`${url}/orders/${(await made.json()).id}`);
  assert.equal((await read.json()).customer, customer);
  // A client that swallows the error must not pass.
  if (process.env.STRAY) await fetch(`${url}/invoices/7`);
}

module.exports = (test, useStandIn) => {
  const withShop = useStandIn({ args: ["--strict"] });
  for (const title of ["first", "second"]) test(title, withShop(readsItsOrder));
};
