// Where the admin routes are, and what the basis of an answer means.
import { callRoute } from "../common/api.js";
import { html } from "../common/preact.js";

export const adminPath = (session, route) => `${session && `/__session/${encodeURIComponent(session)}`}/__admin${route}`;

// After a restart, numbers are used again, so the time must fit too.
export async function fetchExchange({ number, time }) {
  const exchange = await callRoute(adminPath("", `/journal/${encodeURIComponent(number)}`), { exact: true });
  if (exchange.time !== time) throw new Error("The journal no longer has this request.");
  return exchange;
}

// Takes /__session/NAME off the start of a path.
export function splitSession(path) {
  const [, name, rest] = path.match(/^\/__session\/([^/?]+)(\/.*)$/) ?? [];
  return name ? { session: decodeURIComponent(name), path: rest } : { path };
}

export const BASES = {
  recorded: ["good", "The real service gave this answer to the same requests."],
  learned: ["info", "The model computed this answer."],
  guessed: ["warn", "The recordings do not explain a part of this answer. Record more of this operation."],
  unknown: ["bad", "Nothing like this was recorded."],
  stub: ["", "A stub gave this answer."],
  upstream: ["", "The request is for the real service, whose answer is not kept here."],
};

const INJECTED = ["warn", "The stand-in was told to fail, so the model did not see this request."];

export function Basis({ of: { basis, injected }, explains }) {
  const [tone, meaning] = injected ? INJECTED : BASES[basis];
  return html`<span class="tag ${tone}">${injected ? "injected" : basis}</span>${explains && ` ${meaning}`}`;
}

// A route may spell it as JavaScript would not.
export const delayOf = (exchange) => Number(JSON.stringify(exchange.delay_ms));
