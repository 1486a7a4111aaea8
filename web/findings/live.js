// The findings of a watch, kept up to date.
import { changeAddress, listIn, useAddress } from "../common/address.js";
import { callRoute, useAnswer, usePolled } from "../common/api.js";
import { html, useEffect, useRef, useState } from "../common/preact.js";
import { Connection, Loading, Masthead, Trouble } from "../common/widgets.js";
import { Diagnosis } from "./diagnosis.js";

const PERIODS = [["", "All kept traces"], ["5m", "Last 5 minutes"], ["1h", "Last hour"], ["24h", "Last day"]];

function Relearning({ ignore, relearning: { result, error, again } }) {
  const place = useRef();
  useEffect(() => place.current.focus(), []);
  const names = ignore.join(", ");
  return html`<div class="relearning" ref=${place} tabindex="-1" role="status">
    <p class="notice ${error ? "bad" : "info"}">
      ${error ? html`<b>✗ Relearning without ${names} did not work: </b>${error.message} <button onClick=${again}>Try again</button>`
        : result ? html`<b>Relearned without ${names}. </b>
          This view does not update, and alerts are unchanged. To make it last, start the watch with <code>--ignore</code>.`
        : `Relearning without ${names}…`}${" "}
      <button onClick=${() => changeAddress({ without: "" })}>Back to the live rules</button>
    </p>
  </div>`;
}

export function LiveFindings({ traceUrl }) {
  const { since: period, without } = useAddress().query;
  const [since] = PERIODS.find(([value]) => value === period) ?? PERIODS[0];
  const query = since && `?since=${since}`;
  const { data, error } = usePolled(`/api/picture${query}`, { pause: 1500 });
  const ignore = listIn(without, (name) => typeof name === "string");
  const relearning = useAnswer(ignore.length > 0 && [ignore, query], () => callRoute(`/api/relearn${query}`, { method: "POST", body: { ignore } }));
  const onRelearn = (names) => changeAddress({ without: JSON.stringify(names) }, { view: "causes" });
  // The conditions that are being typed outlive a change of view.
  const draft = useState();
  return html`<${Masthead} title="Findings">
      <label>Charts show <select value=${since} onInput=${(event) => changeAddress({ since: event.target.value })}>
        ${PERIODS.map(([value, label]) => html`<option value=${value}>${label}</option>`)}
      </select></label>
      <${Connection} error=${error} />
    <//>
    <main>
      <${Trouble} error=${error} command="watch" />
      ${ignore.length > 0 && html`<${Relearning} key=${without} ignore=${ignore} relearning=${relearning} />`}
      ${relearning.result ? html`<${Diagnosis} key="relearned" report=${relearning.result} traceUrl=${traceUrl} />`
        : data ? html`<${Diagnosis} key="live" report=${data} traceUrl=${traceUrl} live=${{ query, onRelearn, draft }} />` : !error && html`<${Loading} />`}
    </main>`;
}
