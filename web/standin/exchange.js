// One request and its answer. Choosing a field of the answer shows where it came from.
import { indentedJson } from "../common/api.js";
import { counted, lasting } from "../common/format.js";
import { html, useState } from "../common/preact.js";
import { Fold, Warning } from "../common/widgets.js";
import { Basis, delayOf } from "./admin.js";
import { explainSource, sourceOf } from "./sources.js";

const MOST_FIELDS = 600;

// As lines of indented JSON. Those with a `path` end in a value.
function fieldLines(value, path, depth = 0, name = "", comma = "") {
  const entries = value !== null && typeof value === "object" && !JSON.isRawJSON?.(value) ? Object.entries(value) : [];
  if (entries.length === 0) return [{ depth, name, path, text: JSON.stringify(value), comma }];
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inner = entries.flatMap(([key, item], i) =>
    fieldLines(item, [...path, key], depth + 1, open === "{" ? `${JSON.stringify(key)}: ` : "", i + 1 < entries.length ? "," : ""));
  return [{ depth, name, text: open }, ...inner, { depth, text: close, comma }];
}

function Fields({ lines, sources }) {
  const [chosen, setChosen] = useState(-1);
  const source = ({ path }) => {
    const [sentence, expression] = explainSource(sourceOf(sources, path));
    return html`<p class="notice info source" role="status">${sentence} ${expression && html`<code>=${expression}</code>`}</p>`;
  };
  return html`<div class="fields">
    ${lines.slice(0, MOST_FIELDS).map((line, i) => html`<div style=${{ paddingLeft: `${2 * line.depth}ch` }}>
      ${line.path && Object.keys(sources).length > 0
        ? html`<button aria-expanded=${String(i === chosen)} onClick=${() => setChosen(i === chosen ? -1 : i)}>${line.name}<u>${line.text}</u></button>`
        : html`${line.name}${line.text}`}${line.comma}
      ${i === chosen && source(line)}
    </div>`)}
    ${lines.length > MOST_FIELDS && html`<p class="muted">and ${counted(lines.length - MOST_FIELDS, "more line")}</p>`}
  </div>`;
}

function PlainBody({ message: { body, bytes } }) {
  if (bytes === 0) return html`<p class="muted">No body.</p>`;
  return body === null ? html`<p class="muted">${counted(bytes, "byte")} that are not text.</p>` : html`<pre class="fields">${indentedJson(body)}</pre>`;
}

function AnswerBody({ response, sources }) {
  if (response.fields && !response.format.endsWith("lines"))
    return html`<${Fields} lines=${fieldLines(response.fields, [response.format])} sources=${sources} />
      ${response.format !== "json" && html`<${Fold} kind="small" summary="As it was sent"><${PlainBody} message=${response} /><//>`}`;
  // Text that the model made line by line has a source for each.
  if (response.fields && Object.keys(sources).some((path) => path.startsWith(`${response.format}.`)))
    return html`<${Fields} lines=${response.fields.map((text, i) => ({ depth: 0, path: [response.format, `${i}`], text }))} sources=${sources} />`;
  if (!response.body) return html`<${PlainBody} message=${response} />`;
  return html`<${Fields} lines=${[{ depth: 0, path: [Object.keys(sources).find((path) => !path.startsWith("headers")) ?? "text"], text: response.body }]} sources=${sources} />`;
}

function HeaderList({ headers, sources }) {
  const line = ([name, text]) => {
    const path = ["headers", name.toLowerCase()];
    return { depth: 0, name: `${name}: `, text, path: Object.hasOwn(sources, path.join(".")) ? path : undefined };
  };
  return html`<${Fold} kind="small" summary=${counted(headers.length, "header")}><${Fields} lines=${headers.map(line)} sources=${sources} /><//>`;
}

function Nearest({ fields: { error, nearest } }) {
  return html`<p class="notice warn">
    <b>Why: </b>${error}.${nearest && html` The nearest known request is <code class="nearest">${nearest}</code>.`} Record this request and learn again, or add a stub.
  </p>`;
}

// `children` follow the answer.
export function Exchange({ exchange, children }) {
  const { method, url, status, fault, basis, operation, request, response, sources } = exchange;
  return html`<div class="exchange">
    <h2><code>${method} ${url}</code></h2>
    <p><${Basis} of=${exchange} explains /> ${operation && html`<span class="muted">Operation: <code>${operation}</code></span>`}</p>
    ${basis === "unknown" && response.fields && html`<${Nearest} fields=${response.fields} />`}
    ${delayOf(exchange) > 0 && html`<${Warning}>A client would wait ${lasting(delayOf(exchange))} for this answer.<//>`}
    ${fault && html`<${Warning}>The client gets no answer, but the fault “${fault}”.<//>`}
    ${response && !fault && html`<h3>Answer: ${status} ${Object.keys(sources).length > 0 && html`<span class="muted small aside">Choose a value to see where it came from.</span>`}</h3>
      <${AnswerBody} response=${response} sources=${sources} />
      <${HeaderList} headers=${response.headers} sources=${sources} />`}
    ${children}
    <h3>Request</h3>
    <${PlainBody} message=${request} />
    <${HeaderList} headers=${request.headers} sources=${{}} />
  </div>`;
}
