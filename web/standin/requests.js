// The journal, a page at a time.
import { changeAddress, useAddress } from "../common/address.js";
import { useAnswer, usePolled } from "../common/api.js";
import { counted, grouped, lasting, utcClock } from "../common/format.js";
import { html, useEffect, useRef, useState } from "../common/preact.js";
import { Empty, Loading, Table, Trouble } from "../common/widgets.js";
import { BASES, Basis, adminPath, delayOf, fetchExchange } from "./admin.js";
import { Exchange } from "./exchange.js";
import { Repair } from "./repair.js";

const PAGE_SIZE = 50;

function NoRequests({ journal }) {
  if (journal.off) return html`<${Empty} title="The journal is off.">Start the stand-in without <code>--journal-size 0</code>.<//>`;
  if (Object.keys(journal.by_basis).length > 0) return html`<${Empty} title="No request matches.">Change the search or the basis.<//>`;
  return html`<${Empty} title="No requests yet.">Point your client at <code>${location.origin}</code>, or send one from the <a href="#console">console</a>.<//>`;
}

const isSame = (request, chosen) => String(request.number) === chosen?.number && request.time === chosen.time;
const choose = ({ number, time }) => changeAddress({ request: number, at: time });

function RequestRow({ request, isChosen, onChoose }) {
  const { time, session, method, url, status, fault, repaired } = request;
  return html`<tr class=${isChosen ? "chosen" : ""}>
    <td class="muted tight">${utcClock(time)}</td>
    <td>
      <button class="link" aria-current=${isChosen ? "true" : null} onClick=${() => onChoose(request)}><code>${method} ${url}</code></button>
      ${session && html` <span class="muted small">in ${session}</span>`}
    </td>
    <td>${fault ?? status ?? "–"}${delayOf(request) > 0 && html` <div class="muted small tight">delayed ${lasting(delayOf(request))}</div>`}</td>
    <td><${Basis} of=${request} />${repaired && html` <span class="tag good">repaired</span>`}</td>
  </tr>`;
}

function RequestTable({ requests, chosen, onChoose }) {
  return html`<div class="journal"><${Table} label="Requests, the newest first" heads=${["UTC", "Request", "Status", "Basis"]}>
    ${requests.map((request) => html`<${RequestRow} key=${request.number} request=${request} isChosen=${isSame(request, chosen)} onChoose=${onChoose} />`)}
  <//></div>`;
}

// `openings` counts the choices in the list. Each asks anew, since a stopped clock repeats times too.
function ChosenRequest({ chosen, openings, requests, onLeave }) {
  const { result, error } = useAnswer([chosen, openings], () => fetchExchange(chosen));
  const place = useRef();
  useEffect(() => {
    if (openings > 0) place.current.focus();
  }, [openings]);
  const index = requests.findIndex((request) => isSame(request, chosen));
  const step = (label, to) => html`<button aria-disabled=${index >= 0 && to ? null : "true"} onClick=${() => index >= 0 && to && choose(to)}>${label}</button>`;
  const onKeyDown = ({ key, target }) => key === "Escape" && !target.form && onLeave();
  return html`<section class="card detail" ref=${place} tabindex="-1" aria-label="The chosen request" onKeyDown=${onKeyDown}>
    <div class="controls small">
      ${step("↓ Next", requests[index + 1])}${step("↑ Previous", requests[index - 1])}
      <button onClick=${onLeave}>Back to the list</button>
    </div>
    <${Trouble} error=${error} />
    ${result ? html`<${Exchange} exchange=${result}><${Repair} exchange=${result} /><//>` : !error && html`<${Loading} />`}
  </section>`;
}

export function Requests({ session }) {
  const { text = "", basis = "", before = "", request, at } = useAddress().query;
  const filter = { text, basis, before };
  const chosen = request && { number: request, time: at };
  const [openings, setOpenings] = useState(0);
  const open = (own) => {
    choose(own);
    setOpenings(openings + 1);
  };
  const list = useRef();
  const leave = () => (list.current.querySelector("[aria-current]") ?? list.current.querySelector("input")).focus();
  const { data: journal } = usePolled(adminPath(session, `/journal?${new URLSearchParams({ ...filter, limit: PAGE_SIZE })}`));
  if (!journal) return html`<${Loading} />`;
  const { requests, matching, dropped, by_basis: counts } = journal;
  const bind = (key) => ({ value: filter[key], onInput: (event) => changeAddress({ before: "", [key]: event.target.value }) });
  return html`<div class="columns">
    <section class="card" ref=${list}>
      <div class="controls">
        <input type="search" aria-label="Search by method and URL" placeholder="Search method and URL" ...${bind("text")} />
        <select aria-label="Basis" ...${bind("basis")}>
          <option value="">Any basis</option>
          ${Object.keys(BASES).map((basis) => html`<option value=${basis}>${basis === "stub" ? "stub or injected" : basis} (${grouped(counts[basis] ?? 0)})</option>`)}
        </select>
      </div>
      ${requests.length > 0 ? html`<${RequestTable} requests=${requests} chosen=${chosen} onChoose=${open} />` : html`<${NoRequests} journal=${journal} />`}
      ${(matching > 0 || filter.before) && html`<div class="controls pager">
        <button disabled=${!filter.before} onClick=${() => changeAddress({ before: "" })}>Newest</button>
        <button disabled=${matching <= PAGE_SIZE} onClick=${() => changeAddress({ before: requests.at(-1).number })}>Older</button>
        <span class="muted small">${requests.length} of ${counted(matching, filter.before ? "older request" : "request")}${dropped > 0 && `; ${grouped(dropped)} more did not fit in the journal`}</span>
      </div>`}
    </section>
    ${chosen ? html`<${ChosenRequest} chosen=${chosen} openings=${openings} requests=${requests} onLeave=${leave} />`
      : requests.length > 0 && html`<${Empty} title="Choose a request">to see its answer, and where each field came from.<//>`}
  </div>`;
}
