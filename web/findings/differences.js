// How each attribute's values are spread over faults and over successes.
import { html } from "../common/preact.js";
import { Empty, Meter, Table } from "../common/widgets.js";

export function Differences({ differences }) {
  if (differences.length === 0) return html`<${Empty} title="Nothing to compare.">That takes traces that failed, and traces that succeeded.<//>`;
  return html`<p class="muted">The attributes that differ most come first. Nothing here is tested against chance, or against another attribute.</p>
    <div class="columns">${differences.map(({ attribute, values }) => html`<section class="card difference">
      <h2><code>${attribute}</code></h2>
      <${Table} label="Values of ${attribute}" heads=${["Value", "Of faults", "Of successes"]}>
        ${values.map((it) => html`<tr>
          <th scope="row"><code>${it.value}</code></th>
          <td><${Meter} share=${it.of_faults} /></td><td><${Meter} share=${it.of_successes} tone="good" /></td>
        </tr>`)}
      <//>
    </section>`)}</div>`;
}
