// When the focused control goes or is disabled, browsers start again at the top of the page.
// This moves the focus to the nearest part that is left.
export function keepFocusIn(root) {
  let around = [];
  addEventListener("focusin", (event) => (around = event.composedPath().filter((node) => node instanceof HTMLElement)));
  addEventListener("pointerdown", () => (around = []));
  const isUsable = (element) => element.isConnected && !element.disabled;
  new MutationObserver(() => {
    if (around.length === 0 || isUsable(around[0]) || ![document.body, around[0]].includes(document.activeElement)) return;
    const heir = around.find(isUsable);
    if (heir.tabIndex < 0) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
