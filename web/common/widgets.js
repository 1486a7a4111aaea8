import { keepFocusIn } from "./focus.js";
import { percent } from "./format.js";
import { html, render, useEffect, useState } from "./preact.js";

export function showPage(page) {
  const root = document.getElementById("page");
  keepFocusIn(root);
  render(page, root);
}

export function Masthead({ title, children }) {
  useEffect(() => {
    document.title = `${title} · tracelore`;
  }, [title]);
  return html`<header class="masthead">
    <p><b>tracelore</b> ${title}</p>
    <div class="controls">${children}</div>
  </header>`;
}

// `views` holds [id, label, count]. Each is a link, so the browser's history works.
export function Views({ views, current }) {
  return html`<nav class="views" aria-label="Views">
    ${views.map(
      ([id, label, count]) => html`<a href="#${id}" aria-current=${id === current ? "page" : null}>
        ${label} ${count !== undefined && html`<span class="count">${count}</span>`}
      </a>`,
    )}
  </nav>`;
}

export const Empty = ({ title, children }) => html`<div class="empty"><p><b>${title}</b></p><p>${children}</p></div>`;
export const Loading = () => html`<p class="empty" role="status">Loading… If this lasts, check that the program still runs.</p>`;
export const Warning = ({ children }) => html`<p class="notice warn"><b>⚠ </b>${children}</p>`;

// `command` is what the user must start again. Give it only for polled routes, whose errors pass by themselves.
export function Trouble({ error, command }) {
  if (!error) return null;
  const say = (title, remedy) => html`<p class="notice bad" role="alert"><b>✗ ${title} </b>${remedy}</p>`;
  if (error.status === 0 && command)
    return say("Disconnected.", html`Check that <code>tracelore ${command}</code> still runs. This page reconnects by itself.`);
  if (error.status === 401) return say("Not signed in.", "Reload, and give the server's token as the password.");
  return say("That did not work:", error.message);
}

// Submits once, however often it is pressed while `action` runs. Disabling it would lose the focus.
export function Submit({ action: { isBusy }, busy, kind = "primary", children }) {
  const guard = (event) => (isBusy || event.detail > 1) && event.preventDefault();
  return html`<button class=${kind} aria-disabled=${isBusy ? "true" : null} onClick=${guard}>${(isBusy && busy) || children}</button>`;
}

export const Connection = ({ error }) =>
  html`<span class="tag ${error ? "bad" : "good"}" role="status">${error ? "○ Not live" : "● Live"}</span>`;

// Wide content scrolls by itself, also by keyboard.
export const Wide = ({ label, children }) => html`<div class="wide" tabindex="0" role="group" aria-label=${label}>${children}</div>`;

export function Table({ label, heads, children }) {
  return html`<${Wide} label=${label}>
    <table>
      <thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
      <tbody>${children}</tbody>
    </table>
  <//>`;
}

export function Meter({ share, tone = "bad" }) {
  return html`<span class="meter">
    <span class="track"><span class="fill ${tone}" style=${{ width: `${100 * share}%` }}></span></span>
    <b>${percent(share)}</b>
  </span>`;
}

// Its content is made only while it is open.
export function Fold({ summary, open = false, kind = "", children }) {
  const [isOpen, setOpen] = useState(open);
  return html`<details class=${kind} open=${isOpen} onToggle=${(event) => setOpen(event.currentTarget.open)}>
    <summary>${summary}</summary>
    ${isOpen && children}
  </details>`;
}
