// One slowdown with its evidence.
import { lasting, percent } from "../common/format.js";
import { html } from "../common/preact.js";
import { Fold } from "../common/widgets.js";
import { Conditions, conditionText, countsText, momentText } from "./conditions.js";
import { Pair, TraceLink } from "./pair.js";

const LABELLED_BINS = 6;
const OVER = new Map([["repaired", "Repaired"], ["gone", "No longer seen"]]);

export const SlowdownTitle = ({ slowdown: { origin, conditions } }) =>
  html`${origin ? html`Slow in <b>${origin}</b>` : "Slow requests"}${conditions.length > 0 && html` with <${Conditions} of=${conditions} />`}`;

// Two histograms on one logarithmic axis.
function Distribution({ slowdown: { distribution, unit, kind } }) {
  const { first_bound: first, factor, like, matching } = distribution;
  const bound = (bin) => (unit === "calls" ? `${Number((first * factor ** bin).toPrecision(2))}` : lasting(first * factor ** bin));
  const highest = Math.max(...like, ...matching);
  const row = (label, tone, shares) => html`<div class="histogram ${tone}">
    <span class="tag ${tone}">${label}</span>
    <div role="img" aria-label="${label}: most often about ${bound(shares.indexOf(Math.max(...shares)) + 0.5)}">
      ${shares.map((share, bin) => html`<i title="${bound(bin)} to ${bound(bin + 1)}: ${percent(share)}" style=${{ height: `${(100 * share) / highest}%` }}></i>`)}
    </div>
  </div>`;
  return html`<section class="whole">
    <h3>${unit === "calls" ? "Calls in a request" : "Time there"}, ${kind === "standing" ? "without and with the conditions" : "before and after"}</h3>
    ${row(kind === "standing" ? "Like requests" : "Before", "good", like)}
    ${row(kind === "standing" ? "Matching" : "After", "bad", matching)}
    <p class="bounds muted small">${like.map((_, bin) => bin % LABELLED_BINS === 0 && html`<span>${bound(bin)}</span>`)}</p>
  </section>`;
}

export function SlowdownCard({ slowdown, open, traceUrl }) {
  const linked = slowdown.pair?.failing.has_id && traceUrl;
  const standing = slowdown.isOver ? (OVER.get(slowdown.reason) ?? "Over") : slowdown.kind === "new" && "New";
  const summary = html`<h2>Slowdown ${slowdown.number}: <span class="title"><${SlowdownTitle} slowdown=${slowdown} /></span></h2>
    <p class="muted">${standing && html`<span class="tag ${slowdown.isOver ? "good" : "bad"}">${standing}</span> `}${slowdown.summary}</p>`;
  return html`<${Fold} kind="card rule slowdown" open=${open} summary=${summary}>
    <ul class="facts">
      <li>${countsText(slowdown)} matching traces were slow (${percent(slowdown.rate)}), against ${percent(slowdown.rate_elsewhere)} of like ones.</li>
      <li>First slow at ${momentText(slowdown.since)}, ${slowdown.isOver ? "last" : "latest"} at ${momentText(slowdown.last)}.</li>
      ${slowdown.rollouts.map(({ condition, since }) => html`<li>Suspect: the rollout of <code>${conditionText(condition)}</code> at ${momentText(since)}.</li>`)}
      ${slowdown.working.map((fast) => html`<li class="working">Fast with <code>${conditionText(fast.change)}</code> (${countsText(fast)} slow).</li>`)}
      <li>Examples: ${slowdown.examples.map((id, i) => html`${i > 0 && ", "}<${TraceLink} id=${id} traceUrl=${linked} />`)}</li>
    </ul>
    <div class="columns">
      <${Distribution} slowdown=${slowdown} />
      ${slowdown.pair && html`<${Pair} pair=${slowdown.pair} traceUrl=${traceUrl} />`}
    </div>
  <//>`;
}
