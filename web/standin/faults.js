// Switches for latency and faults.
import { callRoute, useAction, usePolled } from "../common/api.js";
import { html, useRef, useState } from "../common/preact.js";
import { Loading, Trouble } from "../common/widgets.js";
import { adminPath } from "./admin.js";

// `scale` turns a setting into the unit that is shown.
const SWITCHES = [
  { key: "latencyScale", label: "Recorded latency", unit: "times what each operation took", usual: 1 },
  { key: "fixedDelay", label: "Fixed delay", unit: "ms", usual: 200 },
  { key: "errorRate", label: "Errors", unit: "% of requests", usual: 10, scale: 100 },
  { key: "errorStatus", label: "Status of errors", unit: "in place of 503", usual: 500 },
  { key: "timeoutRate", label: "Timeouts", unit: "% of requests", usual: 10, scale: 100 },
  { key: "resetRate", label: "Connection resets", unit: "% of requests", usual: 10, scale: 100 },
  { key: "breakRate", label: "Broken streams", unit: "% of streams", usual: 10, scale: 100 },
  { key: "rateLimit", label: "Rate limit", unit: "such as 10/s or 100/5m", usual: "10/s" },
];

function Switch({ about: { key, label, unit, usual, scale }, setting, isOwn, onSet }) {
  const [typed, setTyped] = useState();
  // A refusal draws the switch again, as it was.
  const [, setRefusals] = useState(0);
  const field = useRef();
  const isText = typeof usual === "string";
  const isOn = Boolean(setting);
  const shown = typed ?? (!isOn ? usual : isText ? setting : Number((setting * (scale ?? 1)).toPrecision(10)));
  const settingOf = (text) => (isText ? text : Number(text) / (scale ?? 1));
  const apply = (value) => {
    if (value !== null && !field.current.reportValidity()) return setRefusals((count) => count + 1);
    onSet({ [key]: value });
    if (value !== null) setTyped(undefined);
  };
  return html`<div class="switch">
    <label><input type="checkbox" role="switch" checked=${isOn} onChange=${(event) => apply(event.target.checked ? settingOf(shown) : null)} />${label}</label>
    <label>
      <input ref=${field} required type=${isText ? "text" : "number"} min="0" max=${scale} step="any" aria-label="${label}, ${unit}" value=${shown}
        onInput=${(event) => setTyped(event.target.value)} onChange=${(event) => isOn && apply(settingOf(event.target.value))} />
      <span class="muted">${unit}</span>
    </label>
    ${isOwn && html`<span class="tag info">set for this session</span>`}
  </div>`;
}

const labelOf = (key) => SWITCHES.find((about) => about.key === key)?.label ?? key;

function Exceptions({ sessions, onSession }) {
  return html`<p>These sessions have switches of their own, which count for more than those above:</p>
    <ul>${sessions.map(({ name, settings }) => html`<li key=${name}>
      <button class="link" onClick=${() => onSession(name)}>${name}</button>: ${
        Object.entries(settings).map(([key, value]) => `${labelOf(key)} ${value ? "on" : "off"}`).join(", ")}
    </li>`)}</ul>`;
}

export function Faults({ session, onSession }) {
  const path = adminPath(session, "/settings");
  const { data, refresh } = usePolled(path, { pause: 3000 });
  const own = usePolled(`${path}/own`, { pause: 3000 });
  const change = useAction();
  const call = (route, options) => change.run(() => callRoute(route, options).finally(refresh).finally(own.refresh));
  const onSet = (body) => call(path, { method: "POST", body });
  if (!data || !own.data) return html`<${Loading} />`;
  const { sessions } = own.data;
  const isOwn = (key) => Boolean(session) && sessions.some(({ settings }) => key in settings);
  return html`<section class="card">
    <h2>Latency and faults</h2>
    <p class="muted">${session ? "A switch that you touch applies at once, to this session alone. The others follow “All”." : "They apply at once, to every session."}</p>
    ${SWITCHES.map((about) => html`<${Switch} about=${about} setting=${data.settings[about.key]} isOwn=${isOwn(about.key)} onSet=${onSet} />`)}
    ${data.settings.delayDistribution && html`<p>A random delay is set too. <button onClick=${() => onSet({ delayDistribution: null })}>Turn it off</button></p>`}
    ${sessions.length > 0 && html`<div class="exceptions">
      ${!session && html`<${Exceptions} sessions=${sessions} onSession=${onSession} />`}
      <button onClick=${() => call(`${path}/own`, { method: "DELETE" })}>${session ? "Follow “All” again" : "Make them follow “All”"}</button>
    </div>`}
    <${Trouble} error=${change.error} />
  </section>`;
}
