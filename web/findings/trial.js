// A combination of the user's own, counted on the traces that the watch keeps.
import { changeAddress, listIn, useAddress } from "../common/address.js";
import { callRoute, useAnswer } from "../common/api.js";
import { percent } from "../common/format.js";
import { html } from "../common/preact.js";
import { Empty, Submit, Trouble } from "../common/widgets.js";
import { Conditions, countsText } from "./conditions.js";
import { RulePictures } from "./rule.js";

const OPERATORS = ["=", "!=", "in", "<", "<=", ">", ">=", "absent"];
const BLANK = { attribute: "", op: "=", value: "" };

const isCondition = (typed) => Object.keys(BLANK).every((key) => typeof typed?.[key] === "string");

async function count(typed, query) {
  const conditions = typed.map(({ attribute, op, value }) => {
    if (/[<>]/.test(op) && !Number.isFinite(Number(value)))
      throw new Error(`${op} compares only numbers, and “${value}” is none. For versions, choose “in” and list them.`);
    return { attribute, op, value: op === "in" ? value.split(",").map((one) => one.trim()) : value };
  });
  return callRoute(`/api/try${query}`, { method: "POST", body: { conditions } });
}

function ConditionFields({ condition, number, attributes, onChange, onRemove }) {
  const bind = (key) => ({ value: condition[key], onInput: (event) => onChange({ ...condition, [key]: event.target.value }) });
  const values = attributes.find(({ name }) => name === condition.attribute)?.values ?? [];
  return html`<div class="controls">
    <input aria-label="Attribute ${number}" placeholder="attribute" size="30" list="attribute-names" required ...${bind("attribute")} />
    <select aria-label="Test ${number}" ...${bind("op")}>${OPERATORS.map((op) => html`<option value=${op}>${op}</option>`)}</select>
    ${condition.op !== "absent" && html`<input aria-label="Value ${number}" placeholder=${condition.op === "in" ? "one, another" : "value"} size="14" list="values-${number}" required ...${bind("value")} />`}
    <datalist id="values-${number}">${values.map((value) => html`<option value=${value} />`)}</datalist>
    ${onRemove && html`<button type="button" aria-label="Remove condition ${number}" onClick=${onRemove}>Remove</button>`}
  </div>`;
}

function TrialResult({ rule, calls, traceUrl }) {
  if (rule.traces === 0) return html`<${Empty} title="No trace matches.">None of this period meets every condition. Try other values, fewer conditions or a longer period.<//>`;
  return html`<section class="card">
    <h2 role="status">With <${Conditions} of=${rule.conditions} />, ${countsText(rule)} failed (${percent(rule.rate)})</h2>
    <p class="muted">
      The rate is ${percent(rule.interval[0])} to ${percent(rule.interval[1])} (95% interval), against ${percent(rule.rate_elsewhere)} elsewhere.
      This is a count of all faults, and no test against chance.
    </p>
    <${RulePictures} rule=${rule} calls=${calls} traceUrl=${traceUrl} />
  </section>`;
}

export function Trial({ report, query, draft: [draft, setConditions], traceUrl }) {
  const tried = listIn(useAddress().query.try, isCondition);
  const conditions = draft ?? (tried.length > 0 ? tried : [BLANK]);
  const trial = useAnswer(tried.length > 0 && [tried, query], () => count(tried, query));
  const submit = (event) => {
    event.preventDefault();
    changeAddress({ try: JSON.stringify(conditions) });
    trial.again();
  };
  return html`<form class="card" onSubmit=${submit}>
      <h2>Try a combination of your own</h2>
      <datalist id="attribute-names">${report.attributes.map(({ name }) => html`<option value=${name} />`)}</datalist>
      ${conditions.map((condition, i) => html`<${ConditionFields} condition=${condition} number=${i + 1} attributes=${report.attributes}
        onChange=${(changed) => setConditions(conditions.with(i, changed))}
        onRemove=${conditions.length > 1 && (() => setConditions(conditions.toSpliced(i, 1)))} />`)}
      <div class="controls">
        <${Submit} action=${trial} busy="Counting…">Count<//>
        <button type="button" onClick=${() => setConditions([...conditions, BLANK])}>Add a condition</button>
      </div>
      <${Trouble} error=${trial.error} />
    </form>
    ${trial.result && html`<${TrialResult} rule=${trial.result} calls=${report.calls} traceUrl=${traceUrl} />`}`;
}
