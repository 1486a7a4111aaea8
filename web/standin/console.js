// Sends a request to the stand-in, as a client would.
import { callRoute, useAction } from "../common/api.js";
import { html } from "../common/preact.js";
import { Empty, Submit, Trouble } from "../common/widgets.js";
import { adminPath, splitSession } from "./admin.js";
import { Exchange } from "./exchange.js";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

function typedHeaders(text) {
  const headers = new Map();
  for (const line of text.split("\n").filter((own) => own.trim())) {
    const [, name, value] = line.match(/^\s*([^\s:]+)\s*:\s*(.*?)\s*$/) ?? [];
    if (!name) throw new Error(`“${line}” is no header. Write each as Name: value.`);
    headers.set(name, [...(headers.get(name) ?? []), value]);
  }
  return Object.fromEntries(headers);
}

function checkJson(body) {
  try {
    JSON.parse(body);
  } catch ({ message }) {
    throw new Error(`The body is not valid JSON (${message}). Mend it, or give a Content-Type to send it as it is.`);
  }
}

function typedRequest({ method, url, headers, body }) {
  const type = /^\s*[[{]/.test(body) ? "application/json" : /^[\w.%[\]-]+=\S*$/.test(body) ? "application/x-www-form-urlencoded" : "";
  const needsType = type && !/^\s*content-type\s*:/im.test(headers);
  if (needsType && type === "application/json") checkJson(body);
  const target = url.trim().replace(/[^!-~]+/g, encodeURIComponent);
  return { method, url: target, body, headers: typedHeaders(needsType ? `${headers}\nContent-Type: ${type}` : headers) };
}

// A session that the request names counts for more than the chosen one.
function sendTyped(draft, chosen) {
  const request = typedRequest(draft);
  const { session, path } = splitSession(request.url);
  const header = Object.keys(request.headers).find((name) => name.toLowerCase() === "x-tracelore-session");
  const named = session ?? request.headers[header]?.[0] ?? chosen;
  delete request.headers[header];
  return callRoute(adminPath(named, "/send"), { method: "POST", body: { ...request, url: path }, exact: true });
}

export function Console({ session, operations, draft: [draft, setDraft] }) {
  const sending = useAction();
  const methods = [...new Set([...METHODS, ...operations.map((name) => name.split(" ")[0])])];
  const bind = (key) => ({ value: draft[key], onInput: (event) => setDraft({ ...draft, [key]: event.target.value }) });
  const send = (event) => {
    event.preventDefault();
    sending.run(async () => sendTyped(draft, session));
  };
  const paths = new Set(operations.map((name) => name.split(" ")).filter(([method]) => method === draft.method).map(([, path]) => path));
  return html`<div class="columns">
    <form class="card" onSubmit=${send}>
      <h2>Send a request</h2>
      <div class="controls">
        <select aria-label="Method" ...${bind("method")}>${methods.map((method) => html`<option value=${method}>${method}</option>`)}</select>
        <input class="grow" aria-label="Path" placeholder=${[...paths][0] ?? "/path"} list="known-paths" required pattern="/.*" title="A path, which starts with /" ...${bind("url")} />
        <datalist id="known-paths">${[...paths].map((path) => html`<option value=${path} />`)}</datalist>
      </div>
      <label class="stacked">Headers, one on each line; JSON and forms get their Content-Type<textarea rows="2" spellcheck=${false} ...${bind("headers")}></textarea></label>
      <label class="stacked">Body<textarea rows="7" spellcheck=${false} ...${bind("body")}></textarea></label>
      <p><${Submit} action=${sending}>Send<//></p>
      <${Trouble} error=${sending.error} />
    </form>
    <div aria-live="polite">
      ${sending.result ? html`<section class="card"><${Exchange} exchange=${sending.result} /></section>`
        : html`<${Empty} title="The answer will show here.">The request changes the chosen state, as a client's would.<//>`}
    </div>
  </div>`;
}
