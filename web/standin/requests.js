// The journal, a page at a time.
import { callRoute, useAction, usePolled } from "../common/api.js";
import { counted, grouped, utcClock } from "../common/format.js";
import { html, useEffect, useRef, useState } from "../common/preact.js";
import { Empty, Loading, Table, Trouble } from "../common/widgets.js";
import { BASES, Basis, adminPath } from "./admin.js";
import { Exchange } from "./exchange.js";

const PAGE_SIZE = 50;

function NoRequests({ journal }) {
  if (journal.off) return html`<${Empty} title="The journal is off.">Start the stand-in without <code>--journal-size 0</code>.<//>`;
  if (Object.keys(journal.by_basis).length > 0) return html`<${Empty} title="No request matches.">Change the search or the basis.<//>`;
  return html`<${Empty} title="No requests yet.">Point your client at <code>${location.origin}</code>, or send one from the <a href="#console">console</a>.<//>`;
}

function RequestTable({ requests, chosen, onChoose }) {
  // After a restart, numbers are used again.
  const isChosen = (number, time) => number === chosen?.number && time === chosen.time;
  return html`<div class="journal"><${Table} label="Requests, the newest first" heads=${["UTC", "Request", "Status", "Basis"]}>
    ${requests.map(({ number, time, session, method, url, status, fault, basis }) => html`<tr key=${number} class=${isChosen(number, time) ? "chosen" : ""}>
      <td class="muted tight">${utcClock(time)}</td>
      <td>
        <button class="link" aria-current=${isChosen(number, time) ? "true" : null} onClick=${() => onChoose({ number, time })}><code>${method} ${url}</code></button>
        ${session && html` <span class="muted small">in ${session}</span>`}
      </td>
      <td>${fault ?? status ?? "–"}</td><td><${Basis} of=${basis} /></td>
    </tr>`)}
  <//></div>`;
}

function ChosenRequest({ number }) {
  const { run, result, error } = useAction();
  const place = useRef();
  useEffect(() => {
    run(() => callRoute(adminPath("", `/journal/${number}`), { exact: true }));
    place.current.focus();
  }, []);
  return html`<section class="card detail" ref=${place} tabindex="-1" aria-label="The chosen request">
    <${Trouble} error=${error} command="serve" />
    ${result ? html`<${Exchange} exchange=${result} />` : !error && html`<${Loading} />`}
  </section>`;
}

export function Requests({ session }) {
  const [filter, setFilter] = useState({ text: "", basis: "", before: "" });
  const [chosen, setChosen] = useState();
  const { data: journal } = usePolled(adminPath(session, `/journal?${new URLSearchParams({ ...filter, limit: PAGE_SIZE })}`));
  if (!journal) return html`<${Loading} />`;
  const { requests, matching, dropped, by_basis: counts } = journal;
  const bind = (key) => ({ value: filter[key], onInput: (event) => setFilter({ ...filter, before: "", [key]: event.target.value }) });
  return html`<div class="columns">
    <section class="card">
      <div class="controls">
        <input type="search" aria-label="Search by method and URL" placeholder="Search method and URL" ...${bind("text")} />
        <select aria-label="Basis" ...${bind("basis")}>
          <option value="">Any basis</option>
          ${Object.keys(BASES).map((basis) => html`<option value=${basis}>${basis} (${grouped(counts[basis] ?? 0)})</option>`)}
        </select>
      </div>
      ${requests.length > 0 ? html`<${RequestTable} requests=${requests} chosen=${chosen} onChoose=${setChosen} />` : html`<${NoRequests} journal=${journal} />`}
      ${(matching > 0 || filter.before) && html`<div class="controls pager">
        <button disabled=${!filter.before} onClick=${() => setFilter({ ...filter, before: "" })}>Newest</button>
        <button disabled=${matching <= PAGE_SIZE} onClick=${() => setFilter({ ...filter, before: requests.at(-1).number })}>Older</button>
        <span class="muted small">${requests.length} of ${counted(matching, filter.before ? "older request" : "request")}${dropped > 0 && `; ${grouped(dropped)} more did not fit in the journal`}</span>
      </div>`}
    </section>
    ${chosen ? html`<${ChosenRequest} key=${`${chosen.number} ${chosen.time}`} number=${chosen.number} />`
      : requests.length > 0 && html`<${Empty} title="Choose a request">to see its answer, and where each field came from.<//>`}
  </div>`;
}
