// Takes the answer that a request should have had.
import { callRoute, indentedJson, useAction } from "../common/api.js";
import { counted } from "../common/format.js";
import { html, useState } from "../common/preact.js";
import { Fold, Submit, Trouble } from "../common/widgets.js";
import { adminPath, fetchExchange } from "./admin.js";

// The stand-in learns again before it answers.
const PATIENCE_MS = 600_000;
// The journal cuts a longer body short.
const SHOWN_BYTES = 256 << 10;

function RepairForm({ exchange }) {
  const { number, basis, response, repaired } = exchange;
  // The refusal of an unknown request is no start for its answer.
  const given = basis === "unknown" ? { body: "", bytes: 0 } : response;
  const isWhole = given.body !== null && given.bytes <= SHOWN_BYTES;
  const start = isWhole ? indentedJson(given.body) : "";
  const [status, setStatus] = useState(basis === "unknown" ? 200 : exchange.status);
  const [body, setBody] = useState(start);
  const repair = useAction();
  const submit = (event) => {
    event.preventDefault();
    const right = { status: Number(status) };
    // Indenting was only for the editor.
    if (isWhole && (body !== start || repaired || repair.result)) right.body = given.body.trim().includes("\n") ? body : indentedJson(body, 0);
    repair.run(async () => {
      await fetchExchange(exchange);
      return callRoute(adminPath("", `/journal/${number}/repair`), { method: "POST", body: right, patience: PATIENCE_MS });
    });
  };
  const { file, earlier_requests: earlier } = repair.result ?? {};
  return html`<form onSubmit=${submit}>
    <p class="muted small">Give the answer of the real service. It is kept beside the recordings, and the stand-in learns again.</p>
    <p><label>Right status <input class="status" type="number" required min="200" max="599" value=${status} onInput=${(event) => setStatus(event.target.value)} /></label></p>
    ${isWhole ? html`<label class="stacked">Right body<textarea rows="9" spellcheck=${false} value=${body} onInput=${(event) => setBody(event.target.value)}></textarea></label>`
      : html`<p class="muted">This body is too long to edit here, or is not text. It stays as it is.</p>`}
    <p><${Submit} action=${repair} busy="Learning again…">Keep this answer<//></p>
    <div role="status">${file && html`<p class="notice good">
      ✓ Kept in <code>${file}</code>${earlier > 0 && `, with ${counted(earlier, "earlier request")} that led to it`}.${" "}
      New sessions, and those that you reset, now answer so. Open sessions answer as before.
    </p>`}</div>
    <${Trouble} error=${repair.error} />
  </form>`;
}

export function Repair({ exchange }) {
  if (exchange.basis === "stub" || exchange.basis === "upstream") return null;
  return html`<${Fold} kind="repair" summary="Wrong answer? Repair it">
    ${exchange.keeps_repairs ? html`<${RepairForm} exchange=${exchange} />`
      : html`<p class="muted">A repair is kept with the recordings, so give those to <code>tracelore serve</code> in place of the model.</p>`}
  <//>`;
}
