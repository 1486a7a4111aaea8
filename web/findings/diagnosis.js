// The findings, whether from a file or from a watch.
import { useAddress } from "../common/address.js";
import { counted, grouped, percent } from "../common/format.js";
import { html } from "../common/preact.js";
import { Empty, Views, Warning } from "../common/widgets.js";
import { SetAside, Suspects } from "./asides.js";
import { Headline } from "./conditions.js";
import { Differences } from "./differences.js";
import { RuleCard } from "./rule.js";
import { SlowdownCard, SlowdownTitle } from "./slowdown.js";
import { Timeline } from "./timeline.js";
import { Trees } from "./trees.js";
import { Trial } from "./trial.js";

function NoCause({ report }) {
  if (report.judged === 0 && report.waiting > 0)
    return html`<${Empty} title="${counted(report.waiting, "trace")} arrived.">Each is judged once <code>--wait</code> has passed for its last spans.<//>`;
  if (report.judged === 0)
    return html`<${Empty} title="Waiting for traces.">Start your services with <code>OTEL_EXPORTER_OTLP_ENDPOINT=${location.origin}</code>.<//>`;
  const advice = report.faults === 0 ? html`If some requests did fail, say which with <code>--failure any</code>, <code>--status</code> or <code>--label</code>.`
    : `Look under ${report.ended.length > 0 ? "Resolved" : report.suspects.length > 0 ? "Suspects" : "Differences"}, or give it more traces.`;
  return html`<${Empty} title="No rule holds.">${report.faults > 0 && report.conclusion} ${advice}<//>`;
}

function Totals({ report, causes }) {
  const parts = [
    causes > 1 && `It is the first of ${causes} causes.`,
    report.faults > 0 && `${grouped(report.faults)} of ${counted(report.traces, "trace")} failed (${percent(report.faults / report.traces)}).`,
    report.failure,
    report.estimated && "Charts and grids are estimated from a sample.",
    report.skipped > 0 && `${counted(report.skipped, "record")} could not be read; tracelore inspect says why.`,
    ...(report.notes ?? []),
  ];
  return html`<p class="muted">${parts.filter(Boolean).join(" ")}</p>`;
}

// Traces arrive out of order, so a watch's first fault need not be the earliest.
function withEarliestFault(rule, timeline) {
  const first = timeline?.axis === "time" && timeline.series[rule.series]?.first;
  return first && 1000 * first < Date.parse(rule.since?.time) ? { ...rule, since: { ...rule.since, time: 1000 * first } } : rule;
}

// `live` is {query, onRelearn, draft} where a watch can be asked.
export function Diagnosis({ report, traceUrl, live }) {
  const holding = [...report.outages, ...report.rules].map((rule, i) => ({ ...withEarliestFault(rule, report.timeline), number: i + 1 }));
  const ended = report.ended.map((rule, i) => ({ ...withEarliestFault(rule, report.timeline), number: holding.length + i + 1, isOver: true }));
  const cards = (rules) => rules.map((rule, i) => html`<${RuleCard} key="${rule.id} ${rule.since?.trace} ${rule.isOver}" rule=${rule} open=${i === 0}
    calls=${report.calls} traceUrl=${traceUrl} onRelearn=${live?.onRelearn} />`);
  const slow = report.slowdowns.map((slowdown, i) => ({ ...slowdown, number: i + 1 }));
  const over = report.ended_slowdowns.map((slowdown, i) => ({ ...slowdown, number: slow.length + i + 1, isOver: true }));
  const slowCards = (slowdowns, isFirst) => slowdowns.map((slowdown, i) => html`<${SlowdownCard} key="${slowdown.id} ${slowdown.since.trace}"
    slowdown=${slowdown} open=${isFirst && i === 0} traceUrl=${traceUrl} />`);
  const causes = holding.length + slow.length;
  const timeline = report.timeline && report.faults > 0 && html`<${Timeline} timeline=${report.timeline} rules=${[...holding, ...ended]} />`;
  const views = [
    ["causes", "Causes", causes, () => [timeline, causes > 0 ? [cards(holding), slowCards(slow, holding.length === 0)] : html`<${NoCause} report=${report} />`]],
    ["suspects", "Suspects", report.suspects.length + report.minor.length, () => html`<${Suspects} report=${report} />`],
    ["differences", "Differences", undefined, () => html`<${Differences} differences=${report.differences} />`],
    ["resolved", "Resolved", ended.length + over.length, () => (ended.length + over.length > 0 ? [timeline, cards(ended), slowCards(over, ended.length === 0)]
      : html`<${Empty} title="No rule has ended.">A rule moves here once its requests work again, or no longer occur.<//>`)],
    ["aside", "Set aside", report.set_aside.length, () => html`<${SetAside} report=${report} onRelearn=${live?.onRelearn} />`],
    (report.tree ?? report.pool).length > 0 && ["tree", "Tree", undefined, () => html`<${Trees} report=${report} />`],
    live && ["try", "Try your own", undefined, () => html`<${Trial} report=${report} query=${live.query} draft=${live.draft} traceUrl=${traceUrl} />`],
  ].filter(Boolean);
  const { view } = useAddress();
  const [current, , , content] = views.find(([id]) => id === view) ?? views[0];
  return html`${holding.length === 0 && slow.length > 0 ? html`<h1><${SlowdownTitle} slowdown=${slow[0]} />. ${slow[0].summary}</h1>`
      : html`<${Headline} report=${report} rule=${holding[0]} />`}
    <${Totals} report=${report} causes=${causes} />
    ${[report.store_trouble, ...report.warnings].map((warning) => warning && html`<${Warning}>${warning}<//>`)}
    <${Views} views=${views} current=${current} />
    <div key=${current}>${content()}</div>`;
}
