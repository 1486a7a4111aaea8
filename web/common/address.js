// What the page shows is kept in its address, so that a reload, a link and the Back button keep it.
import { useEffect, useState } from "./preact.js";

const CHANGES = ["hashchange", "popstate", "addresschange"];

export function useAddress() {
  const [, setSeen] = useState(location.href);
  useEffect(() => {
    const follow = () => setSeen(location.href);
    follow();
    for (const name of CHANGES) addEventListener(name, follow);
    return () => CHANGES.forEach((name) => removeEventListener(name, follow));
  }, []);
  return { path: location.pathname, query: Object.fromEntries(new URLSearchParams(location.search)), view: location.hash.slice(1) };
}

// An empty value takes a parameter out. Naming a `view` is a step in the browser's history.
export function changeAddress(changes, { path = location.pathname, view } = {}) {
  const all = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
  const query = String(new URLSearchParams(Object.entries(all).filter(([, value]) => value)));
  history[view ? "pushState" : "replaceState"](null, "", `${path}${query && `?${query}`}${view ? `#${view}` : location.hash}`);
  dispatchEvent(new Event("addresschange"));
}

// A parameter that holds a JSON list. Anyone may have edited it, so what does not fit is left out.
export function listIn(parameter, fits) {
  try {
    return JSON.parse(parameter).filter(fits);
  } catch {
    return [];
  }
}
