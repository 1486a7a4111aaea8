import { embeddedData } from "../common/api.js";
import { html } from "../common/preact.js";
import { Masthead, showPage } from "../common/widgets.js";
import { Comparison } from "./comparison.js";
import { Diagnosis } from "./diagnosis.js";
import { LiveFindings } from "./live.js";

function FindingsPage({ diagnosis, comparison, files, trace_url: traceUrl }) {
  if (comparison) return html`<${Masthead} title="Comparison" /><main><${Comparison} comparison=${comparison} /></main>`;
  if (!diagnosis) return html`<${LiveFindings} traceUrl=${traceUrl} />`;
  return html`<${Masthead} title="Findings in ${files.join(", ")}" />
    <main><${Diagnosis} report=${diagnosis} traceUrl=${traceUrl} /></main>`;
}

showPage(html`<${FindingsPage} ...${embeddedData()} />`);
