// Rules in words.
import { counted, grouped, percent, utcTime } from "../common/format.js";
import { html } from "../common/preact.js";

// As in the text report: below this lead, another rule fits about as well.
const CLEAR_LEAD = 3;
const AMPLE_EVIDENCE = 20;

export function conditionText({ attribute, op, value }) {
  if (op === "absent") return `${attribute} is absent`;
  return `${attribute} ${op} ${Array.isArray(value) ? `{${value.join(", ")}}` : value}`;
}

export const Conditions = ({ of }) =>
  of.map((condition, i) => html`${i > 0 && " and "}<code class="condition">${conditionText(condition)}</code>`);

export function RuleTitle({ rule }) {
  if (rule.conditions.length > 0) return html`<${Conditions} of=${rule.conditions} />`;
  return html`<b>Failures of any kind of request</b>`;
}

export const momentText = (moment) => (moment.time ? utcTime(moment.time) : moment.trace);
export const countsText = ({ faults, traces }) => `${grouped(faults)} of ${grouped(traces)}`;

export function sureness(rule) {
  if (rule.evidence === null) return rule.conditions.length > 0 ? "it was not tested against chance" : "no condition explains it";
  if (rule.conditions.length === 0) return "it is beyond chance, and no condition explains it";
  if (rule.lead !== null && rule.lead < CLEAR_LEAD) return "it is beyond chance, but another rule fits almost as well";
  return rule.evidence >= AMPLE_EVIDENCE ? "the evidence is strong" : "it is beyond chance, on modest evidence";
}

// What fails, where, since when, and how sure that is.
export function Headline({ report, rule }) {
  if (rule) {
    const subject = rule.conditions.length > 0 ? html`Requests with <${Conditions} of=${rule.conditions} />` : "Requests";
    return html`<h1>
      ${subject} fail${rule.origin && html` in <b>${rule.origin}</b>`} (${countsText(rule)}, ${percent(rule.rate)})${
        rule.since && ` since ${rule.kind === "standing" ? "at least " : ""}${momentText(rule.since)}`}; ${sureness(rule)}.
    </h1>`;
  }
  if (report.judged === 0) return html`<h1>No trace has been judged yet.</h1>`;
  if (report.faults === 0) return html`<h1>None of ${counted(report.traces, "trace")} failed.</h1>`;
  if (report.ended.length > 0) return html`<h1>No known cause is at work now; ${counted(report.ended.length, "rule")} ended earlier.</h1>`;
  return html`<h1>Not enough evidence: ${countsText(report)} traces failed, and no rule explains them beyond chance.</h1>`;
}
