// The records of one isolated state, with reset, snapshot and restore.
import { callRoute, useAction, usePolled } from "../common/api.js";
import { counted, shortened } from "../common/format.js";
import { html, useState } from "../common/preact.js";
import { Empty, Loading, Submit, Table, Trouble } from "../common/widgets.js";
import { adminPath } from "./admin.js";

const USUAL_RECORDS = 20;
const MOST_RECORDS = 1000;
const MOST_COLUMNS = 30;
const CELL_LETTERS = 120;
// What a model holds in place of the service's address.
const MODEL_BASE = "http://stand-in.invalid";

function Kind({ kind: { name, count, records }, onMore }) {
  const rows = records.map(({ key, fields, links }) => ({ key, links, fields: new Map(Object.entries(fields)) }));
  const columns = [...new Set(rows.flatMap(({ fields }) => [...fields.keys()]))].slice(0, MOST_COLUMNS);
  const unread = records.filter(({ url }) => url === null).length;
  const hasLinks = rows.some(({ links }) => links.length > 0);
  const cell = (value = "") => {
    const text = (typeof value === "string" ? value : JSON.stringify(value)).replaceAll(MODEL_BASE, location.origin);
    return html`<td title=${text.length > CELL_LETTERS ? text : null}><code>${shortened(text, CELL_LETTERS)}</code></td>`;
  };
  return html`<section class="card">
    <h2>${name} <span class="muted small aside">${counted(count, "record")}${count > records.length && `, the newest ${records.length}`}</span></h2>
    <${Table} label="Records of ${name}" heads=${["Key", ...columns.map((column) => column || "(no name)"), ...(hasLinks ? ["Refers to"] : [])]}>
      ${rows.map(({ key, fields, links }) => html`<tr>
        <th scope="row"><code><b>${key || "–"}</b></code></th>
        ${columns.map((column) => cell(fields.get(column)))}
        ${hasLinks && html`<td>${links.map((link) => `${link.kind} ${link.key}`).join(", ")}</td>`}
      </tr>`)}
    <//>
    ${unread > 0 && html`<p class="muted small">
      ${unread < records.length ? `No GET gives ${counted(unread, "record")} of these` : "No GET gives one of these"}, so you see the fields as last written or answered.
    </p>`}
    ${count > records.length && records.length < MOST_RECORDS && html`<button class="link" onClick=${onMore}>Show more</button>`}
  </section>`;
}

function StateControls({ session, onChange }) {
  const snapshots = usePolled(adminPath("", "/snapshots"), { pause: 3000 });
  const [name, setName] = useState("");
  const action = useAction();
  const act = (method, route, done) => action.run(async () => {
    await callRoute(adminPath(session, route), { method });
    snapshots.refresh();
    onChange();
    return done;
  });
  const route = (snapshot) => `/snapshots/${encodeURIComponent(snapshot)}`;
  const save = (event) => {
    event.preventDefault();
    if (snapshots.data?.snapshots.includes(name) && !confirm(`Replace the snapshot “${name}”?`)) return;
    act("PUT", route(name), `Saved the snapshot “${name}”.`);
  };
  const reset = () => {
    const warning = session ? `Reset the records, stubs and journal of ${session}?` : "Reset the records, stubs, settings and journal of every session?";
    if (confirm(warning)) act("POST", "/reset", "Back at the initial state.");
  };
  return html`<section class="card">
    <form class="controls" onSubmit=${save}>
      <input aria-label="Name of a snapshot" placeholder="Name of a snapshot" required value=${name} onInput=${(event) => setName(event.target.value)} />
      <${Submit} action=${action} kind="">Save snapshot<//>
      <button type="button" onClick=${reset}>${session ? "Reset this session" : "Reset everything"}</button>
    </form>
    <ul class="snapshots">
      ${snapshots.data?.snapshots.map((snapshot) => html`<li key=${snapshot}>
        <b>${snapshot}</b>
        <button class="link" aria-label="Restore ${snapshot}" onClick=${() => act("POST", `${route(snapshot)}/restore`, `Restored “${snapshot}”.`)}>Restore</button>
        <button class="link" aria-label="Delete ${snapshot}" onClick=${() => confirm(`Delete the snapshot “${snapshot}”?`) && act("DELETE", route(snapshot), `Deleted “${snapshot}”.`)}>Delete</button>
      </li>`)}
    </ul>
    <div role="status">${action.result && html`<p class="notice good">✓ ${action.result}</p>`}</div>
    <${Trouble} error=${action.error} />
  </section>`;
}

export function State({ session, engine }) {
  const [limit, setLimit] = useState(USUAL_RECORDS);
  const { data, refresh } = usePolled(adminPath(session, `/records?limit=${limit}`), { exact: true });
  const none = engine === "state" ? html`<${Empty} title="No records.">Create one from your client, or in the <a href="#console">console</a>.<//>`
    : html`<${Empty} title="This model keeps no records.">Learn with <code>--engine state</code> to see them.<//>`;
  return html`<${StateControls} session=${session} onChange=${refresh} />
    ${!data ? html`<${Loading} />` : data.kinds.length === 0 ? none
      : data.kinds.map((kind) => html`<${Kind} key=${kind.name} kind=${kind} onMore=${() => setLimit(5 * limit)} />`)}`;
}
