// Calls the JSON routes of the server that sent the page.
import { useEffect, useRef, useState } from "./preact.js";

const PATIENCE_MS = 30_000;

// A number that JavaScript would spell differently, such as a 64-bit id, keeps its spelling.
const keepSpelling = (key, value, context) =>
  typeof value === "number" && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value;

export const embeddedData = () => JSON.parse(document.getElementById("data").textContent);

// An error has the `status` of the answer, or 0 if none came.
export async function callRoute(path, { method = "GET", body, exact = false, patience = PATIENCE_MS } = {}) {
  let response, text;
  try {
    // The page's own address may hold a password, which fetch refuses.
    response = await fetch(location.origin + path, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(patience),
    });
    text = await response.text();
  } catch {
    throw Object.assign(new Error("The server did not answer."), { status: 0 });
  }
  const isJson = response.headers.get("content-type")?.includes("json");
  const json = isJson ? JSON.parse(text, exact ? keepSpelling : undefined) : {};
  if (response.ok) return json;
  const cause = json.error ?? json.message ?? json.errors?.[0].detail ?? `status ${response.status}`;
  throw Object.assign(new Error(cause), { status: response.status });
}

// Asks again and again, and less often where that takes long. The last data outlives an error.
export function usePolled(path, { pause = 1000, exact = false } = {}) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let timer;
    let isWanted = true;
    const ask = async (isFirst) => {
      const start = performance.now();
      if (isFirst || !document.hidden) {
        const answer = await callRoute(path, { exact }).then((data) => ({ data }), (error) => ({ error }));
        if (!isWanted) return;
        setState((earlier) => ({ path, data: earlier.path === path ? earlier.data : undefined, ...answer }));
        // Each further try would ask for the password again.
        if (answer.error?.status === 401) return;
      }
      timer = setTimeout(ask, Math.min(10 * pause, Math.max(pause, 4 * (performance.now() - start))));
    };
    ask(true);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, round]);
  return { ...state, isStale: state.path !== path, refresh: () => setRound((number) => number + 1) };
}

// For what a button starts: `run` takes an async function, whose result or error is then here.
export function useAction() {
  const [state, setState] = useState({});
  const latest = useRef();
  const run = (act) => {
    const own = act();
    latest.current = own;
    setState({ isBusy: true });
    // A slow answer must not replace that of a later run.
    own.then((result) => ({ result }), (error) => ({ error })).then((outcome) => latest.current === own && setState(outcome));
  };
  return { ...state, run };
}

// Runs `ask` whenever `question`, which is JSON or false, changes. An answer shows only beside its own question.
export function useAnswer(question, ask) {
  const [round, setRound] = useState(0);
  const [state, setState] = useState({});
  const key = question && JSON.stringify([question, round]);
  useEffect(() => {
    let isWanted = true;
    setState({});
    if (key) ask().then((result) => ({ result }), (error) => ({ error })).then((outcome) => isWanted && setState({ key, ...outcome }));
    return () => (isWanted = false);
  }, [key]);
  return { ...(key && (state.key === key ? state : { isBusy: true })), again: () => setRound((number) => number + 1) };
}

// Other text stays as it is.
export function indentedJson(text, indent = 2) {
  try {
    return JSON.stringify(JSON.parse(text, keepSpelling), null, indent);
  } catch {
    return text;
  }
}
