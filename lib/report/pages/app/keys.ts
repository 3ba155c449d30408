/** The keyboard, and the switch between light and dark. */
import { all, el, h } from "./dom.ts";
import { pairs } from "./parts.ts";

const root = document.documentElement;

/** A page in a file, or in a private window, may have no storage. */
function stored(theme?: string): string | null {
  try {
    if (theme) localStorage.setItem("aat-theme", theme);
    return localStorage.getItem("aat-theme");
  } catch {
    return null;
  }
}
root.style.colorScheme = stored() ?? "";

export function toggleTheme(): void {
  const isDark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  stored(root.style.colorScheme = isDark ? "light" : "dark");
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Goes to the neighbour of the current one among some links. A step or a tab opens at once; a run waits for Enter. */
function move(selector: string, by: number, wanted: string = "*"): void {
  const links = all(selector).filter(({ hidden }) => !hidden);
  const current = links.findIndex((one) => one.ariaCurrent);
  const at = current >= 0 ? current : links.indexOf(document.activeElement as HTMLElement);
  const ahead = by > 0 ? links.slice(at + 1) : links.slice(0, Math.max(0, at)).reverse();
  const next = [...ahead, ...wanted === "*" ? [] : links].find((one) => one.matches(wanted));
  next?.focus();
  if (!next?.closest("[data-replace]")) return;
  for (const one of links) one.ariaCurrent = one === next ? "true" : null;
  next.click();
}

const KEYS: Record<string, [what: string, action?: () => void]> = {
  j: ["Next step or run", () => move("a.row", 1)],
  k: ["Previous step or run", () => move("a.row", -1)],
  f: ["Next failure", () => move("a.row", 1, ".bad")],
  l: ["Next tab of the step", () => move(".tabs.tab a", 1)],
  h: ["Previous tab of the step", () => move(".tabs.tab a", -1)],
  "]": ["Next view", () => move(".tabs.view a", 1)],
  "[": ["Previous view", () => move(".tabs.view a", -1)],
  "/": ["Filter", () => all("input.filter")[0]?.focus()],
  c: ["Copy as cURL or grpcurl"],
  y: ["Copy a link to the step"],
  s: ["Save or rename"],
  u: ["Up, to the batch or the list", () => all("header nav a").at(-2)?.click()],
  t: ["Light or dark", toggleTheme],
  "?": ["These keys", showKeys],
};

const help = el(
  "dialog",
  { onclick: () => help.close() },
  h("h2", "Keys"),
  pairs(Object.entries(KEYS).map(([key, [what]]) => [key, what])),
) as HTMLDialogElement;
document.body.append(help);

export function showKeys(): void {
  if (help.open) help.close();
  else help.showModal();
}

addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, altKey } = event;
  const target = event.target as HTMLElement;
  if (target.matches("input, select")) {
    if ((key !== "Escape" && key !== "Enter") || event.isComposing) return;
    // Escape would also empty a search box.
    event.preventDefault();
    return target.blur();
  }
  if (ctrlKey || metaKey || altKey || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  const [, action = () => all(`[data-key="${key}"]`)[0]?.click()] = KEYS[key];
  action();
});
