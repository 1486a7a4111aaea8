// A failing or slow trace beside the passing one that is most like it.
import { counted, lasting, utcTime } from "../common/format.js";
import { html } from "../common/preact.js";
import { Fold, Table } from "../common/widgets.js";

const DEEPEST_INDENT = 8;

export function TraceLink({ id, traceUrl }) {
  if (!traceUrl) return html`<code>${id}</code>`;
  const url = traceUrl.replaceAll("{id}", encodeURIComponent(id));
  return html`<a href=${url} target="_blank" rel="noreferrer"><code>${id}</code> ↗</a>`;
}

// `added` is the time that the spans at a slowdown's place have gained together.
function Waterfall({ trace, length, added }) {
  const there = trace.spans.reduce((sum, span) => sum + (span.at_place ? span.duration_ms : 0), 0);
  const gained = added > 0 && there > 0 ? Math.min(1, added / there) : 0;
  const share = (milliseconds) => `${(100 * milliseconds) / length}%`;
  return html`<ol class="waterfall">
    ${trace.spans.map((span) => html`<li class=${span.failed ? "failed" : ""}>
      <span style=${{ paddingLeft: `${8 * Math.min(span.depth, DEEPEST_INDENT)}px` }} title="${span.service} ${span.name} ${span.message}">
        ${span.failed && "✗ "}${span.at_place && "▸ "}<b>${span.service}</b> ${span.name}
      </span>
      <span><i style=${{ marginLeft: share(span.start_ms), width: share(span.duration_ms) }}>
        ${span.at_place && gained > 0 && html`<mark style=${{ width: `${100 * gained}%` }} title="${lasting(gained * span.duration_ms)} added"></mark>`}
      </i></span>
      <span>${lasting(span.duration_ms)}</span>
    </li>`)}
    ${trace.span_count > trace.spans.length && html`<li>and ${counted(trace.span_count - trace.spans.length, "more span")}</li>`}
  </ol>`;
}

function OneTrace({ trace, tone, title, length, added, traceUrl }) {
  if (!trace) return html`<p class="muted">No trace passed, so there is none to compare.</p>`;
  return html`<div>
    <p class="small">
      <span class="tag ${tone}">${title}</span> <${TraceLink} id=${trace.trace} traceUrl=${trace.has_id && traceUrl} />
      ${trace.time && html` <span class="muted tight">${utcTime(trace.time)}</span>`}
    </p>
    ${trace.spans && html`<${Waterfall} trace=${trace} length=${length} added=${added} />`}
  </div>`;
}

function AttributeRows({ label, attributes, sides }) {
  return html`<${Table} label=${label} heads=${["Attribute", ...sides, "Compared"]}>
    ${attributes.map(({ name, failing, passing, differs, in_rule: isInRule }) => html`<tr>
      <th scope="row"><code>${name}</code></th><td><code>${failing}</code></td><td><code>${passing}</code></td>
      <td>${differs && html`<span class="tag warn">≠ differs</span>`} ${isInRule && html`<span class="tag info">in the rule</span>`}</td>
    </tr>`)}
  <//>`;
}

export function Pair({ pair: { failing, passing, attributes, added_ms: added }, traceUrl }) {
  const sides = added === undefined ? ["Failing", "Passing"] : ["Slow", "Fast"];
  const spans = [...(failing.spans ?? []), ...(passing?.spans ?? [])];
  const length = Math.max(0.001, ...spans.map((span) => span.start_ms + span.duration_ms));
  const telling = attributes.filter((attribute) => attribute.differs || attribute.in_rule);
  const others = attributes.filter((attribute) => !telling.includes(attribute));
  return html`<section class="whole">
    <h3>${added === undefined ? "A failing trace, and the most similar one that passed" : "A slow trace, and the most similar fast one"}</h3>
    ${added > 0 && failing.spans && html`<p class="muted small">The hatched part is the ${lasting(added)} that the slow one lost there.</p>`}
    <div class="columns">
      <${OneTrace} trace=${failing} tone="bad" title="✗ ${sides[0]}" length=${length} added=${added} traceUrl=${traceUrl} />
      <${OneTrace} trace=${passing} tone="good" title="✓ ${sides[1]}" length=${length} traceUrl=${traceUrl} />
    </div>
    ${telling.length > 0 && html`<${AttributeRows} label="Attributes that matter or differ" attributes=${telling} sides=${sides} />`}
    ${others.length > 0 && html`<${Fold} kind="small" summary=${counted(others.length, "other attribute")}>
      <${AttributeRows} label="Other attributes" attributes=${others} sides=${sides} />
    <//>`}
    ${failing.has_id && !traceUrl && html`<p class="muted small">With <code>--trace-url</code>, the ids link to your Jaeger or Tempo.</p>`}
  </section>`;
}
