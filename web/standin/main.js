import { changeAddress, useAddress } from "../common/address.js";
import { usePolled } from "../common/api.js";
import { html, useState } from "../common/preact.js";
import { Connection, Loading, Masthead, Trouble, Views, showPage } from "../common/widgets.js";
import { adminPath, splitSession } from "./admin.js";
import { Console } from "./console.js";
import { Faults } from "./faults.js";
import { Model } from "./model.js";
import { Requests } from "./requests.js";
import { State } from "./state.js";

const VIEWS = [["requests", "Requests"], ["state", "State"], ["model", "Model"], ["console", "Console"], ["faults", "Latency and faults"]];

function StandInPage() {
  const { path, view } = useAddress();
  const { session = "" } = splitSession(path);
  const setSession = (name) => changeAddress({ before: "", request: "", at: "" }, { path: adminPath(name, "") });
  const startSession = () => {
    const name = prompt("Name of the new session")?.trim();
    if (name) setSession(name);
  };
  const draft = useState({ method: "GET", url: "", headers: "", body: "" });
  const open = usePolled(adminPath("", "/sessions"), { pause: 1500 });
  const { data: card } = usePolled(adminPath("", "/model"), { pause: 3000 });
  // Some engines know no operations, but their recordings do.
  const model = card?.operations.length === 0 ? { ...card, operations: card.measured?.recorded.map(({ name }) => name) ?? [] } : card;
  const [current, title] = VIEWS.find(([id]) => id === view) ?? VIEWS[0];
  const View = { requests: Requests, state: State, model: Model, console: Console, faults: Faults }[current];
  const sessions = new Set([session, ...(open.data?.sessions ?? [])].filter(Boolean));
  return html`<${Masthead} title="Stand-in at ${location.host}">
      <label>Session <select value=${session} onInput=${(event) => setSession(event.target.value)}>
        <option value="">${current === "requests" || current === "faults" ? "All" : "The default"}</option>
        ${[...sessions].map((name) => html`<option key=${name} value=${name}>${name}</option>`)}
      </select></label>
      <button onClick=${startSession}>New session</button>
      <${Connection} error=${open.error} />
    <//>
    <main>
      <h1 class="unseen-heading">${title}</h1>
      <${Trouble} error=${open.error} command="serve" />
      <${Views} views=${VIEWS} current=${current} />
      ${model ? html`<${View} key=${session} session=${session} onSession=${setSession} model=${model} engine=${model.engine} operations=${model.operations} draft=${draft} />`
        : !open.error && html`<${Loading} />`}
    </main>`;
}

showPage(html`<${StandInPage} />`);
