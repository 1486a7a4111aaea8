// Where the admin routes are, and what the basis of an answer means.
import { html } from "../common/preact.js";

export const adminPath = (session, route) => `${session && `/__session/${encodeURIComponent(session)}`}/__admin${route}`;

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
  stub: ["", "A stub or an injected fault gave this answer."],
  upstream: ["", "The request is for the real service, whose answer is not kept here."],
};

export const Basis = ({ of }) => html`<span class="tag ${BASES[of][0]}">${of}</span>`;
