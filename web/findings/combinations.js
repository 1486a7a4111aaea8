// What each condition adds, and which combinations of their attributes work.
import { percent, rateOf } from "../common/format.js";
import { html } from "../common/preact.js";
import { Meter, Table, Wide } from "../common/widgets.js";
import { conditionText, countsText } from "./conditions.js";

export function Steps({ steps, rule: { origin, faults } }) {
  const rate = (counts) => (counts.traces === 0 ? html`<span class="muted">no traces</span>`
    : html`<${Meter} share=${rateOf(counts)} /><div class="muted small">${countsText(counts)}</div>`);
  return html`<section>
    <h3>What each condition adds</h3>
    <${Table} label="Failure rates by condition" heads=${["Traces", "Fail", "If only this is false"]}>
      ${steps.map((step, i) => html`<tr>
        <th scope="row">${i === 0 ? `All${origin ? ` that reach ${origin}` : ""}` : html`${i > 1 ? "and" : "with"} <code>${conditionText(step.condition)}</code>`}</th>
        <td>${rate(step)}</td>
        <td>${step.without && rate(step.without)}</td>
      </tr>`)}
    <//>
    ${origin && html`<p class="muted small">Traces that failed in another service are left out here.</p>`}
    ${Math.abs(steps.at(-1).faults - faults) >= 1 && html`<p class="muted small">
      The heading counts differently: it leaves out periods of worse causes, or covers traces that are not in view.
    </p>`}
  </section>`;
}

// On a phone, the heads of the table give way to a label in each cell.
const Label = ({ children }) => html`<span class="label">${children}</span>`;

function GridCell({ cell, own, label }) {
  if (cell.traces === 0) return html`<td class="unseen">${label}not seen</td>`;
  const [tone, word] = cell.health === "fails" ? ["fails", `✗ ${percent(rateOf(cell))} fail`] : cell.health === "works" ? ["works", "✓ works"] : ["unseen", "? too few"];
  return html`<td class="${tone} ${cell === own ? "own" : ""}">${label}<b>${word}</b><div class="small">${countsText(cell)}</div></td>`;
}

// The attribute with the fewest values runs across. Each combination of the others that occurred is a row.
export function Grid({ grid }) {
  const { cells } = grid;
  const strideOf = (i) => grid.axes.slice(i + 1).reduce((product, { values }) => product * values.length, 1);
  const axes = grid.axes.map((axis, i) => ({ ...axis, stride: strideOf(i) }));
  const across = axes.reduce((best, axis) => (axis.values.length <= best.values.length ? axis : best));
  const down = axes.filter((axis) => axis !== across);
  const extend = (rows, { values, stride }) =>
    rows.flatMap((row) => values.map((value, i) => ({ values: [...row.values, value], first: row.first + i * stride })));
  const rows = down
    .reduce(extend, [{ values: [], first: 0 }])
    .map(({ values, first }) => ({ values, own: across.values.map((_, i) => cells[first + i * across.stride]) }))
    .filter(({ own }) => own.some((cell) => cell.traces > 0));
  const breakable = (name) => name.replaceAll(":", ":\u200b");
  return html`<section>
    <h3>Which combinations work</h3>
    <${Wide} label="Combinations">
      <table class="grid">
        <caption>Each box is a value of ${across.attribute}.</caption>
        <thead>
          <tr>
            ${down.map(({ attribute }) => html`<th scope="col" rowspan="2">${breakable(attribute)}</th>`)}
            <th scope="colgroup" colspan=${across.values.length}>${across.attribute}</th>
          </tr>
          <tr>${across.values.map((value) => html`<th scope="col"><code>${value}</code></th>`)}</tr>
        </thead>
        <tbody>
          ${rows.map(({ values, own }) => html`<tr>
            ${values.map((value, i) => html`<th scope="row"><${Label}>${down[i].attribute}<//><code>${value}</code></th>`)}
            ${own.map((cell, i) => html`<${GridCell} cell=${cell} own=${cells[0]} label=${html`<${Label}><code>${across.values[i]}</code><//>`} />`)}
          </tr>`)}
        </tbody>
      </table>
    <//>
    <p class="muted small">Each cell counts the faults of its traces, in whichever service they began. The framed cell meets every condition. A trace that failed before it set an attribute is in no cell.</p>
  </section>`;
}
