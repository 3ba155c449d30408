/** The page's elements, their ids, and which of them mean something to a user. */
import { semantics } from "../../../../transport/browser/page/semantics.ts";
import type { ContextNode, Rect } from "../../context/protocol.ts";

/** The driver's own rules for roles and names, so that it finds what our locators name. */
export const dom = semantics();

export const OVERLAY_ATTRIBUTE = "data-a3s-testkit-overlay";
export const PRIVATE = "[data-aat-redact]";
const NOT_CONTENT = `head, script, style, template, noscript, input[type=hidden], [${OVERLAY_ATTRIBUTE}]`;
const LANDMARKS_AND_CONTROLS = "header, footer, summary, details, video, audio, canvas, iframe, [contenteditable]";

const ids = new WeakMap<Element, string>();
const byId = new Map<string, WeakRef<Element>>();

export function idOf(element: Element): string {
  const known = ids.get(element);
  if (known) return known;
  const id = `n${byId.size + 1}`;
  ids.set(element, id);
  byId.set(id, new WeakRef(element));
  return id;
}

export function elementOf(id: string): Element | null {
  const element = byId.get(id)?.deref();
  return element?.isConnected ? element : null;
}

/** `root` and all in it, in order and through open shadow roots. */
export function walk(root: Element = document.documentElement, found: Element[] = []): Element[] {
  if (root.matches(NOT_CONTENT)) return found;
  found.push(root);
  for (const child of [...root.shadowRoot?.children ?? [], ...root.children]) walk(child, found);
  return found;
}

/** The element, or the nearest around it, that matches. Unlike `closest`, it leaves shadow roots. */
export function around(element: Element | null, selector: string): Element | undefined {
  return dom.lineage(element).find((one) => one.matches(selector));
}

export function hasOwnText(element: Element): boolean {
  return [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");
}

export function testIdOf(element: Element): string | undefined {
  return element.getAttribute("data-testid") ?? element.getAttribute("data-test-id") ?? undefined;
}

export function isMeaningful(element: Element): boolean {
  return dom.roleOf(element) !== undefined || hasOwnText(element) || testIdOf(element) !== undefined ||
    element.matches(LANDMARKS_AND_CONTROLS);
}

export function boxOf(element: Element): Rect {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

export function sharedArea(a: Rect, b: Rect): number {
  const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(across, 0) * Math.max(down, 0);
}

/** The element for a node of this or an earlier load of the page, or one that a hot update has put in its place. */
export function locate({ id, tag, testId, locators }: ContextNode, isThisLoad: boolean): Element | undefined {
  const same = isThisLoad ? elementOf(id) : null;
  const named = testId === undefined ? [] : document.querySelectorAll(`[data-testid="${CSS.escape(testId)}"]`);
  const path = locators.flatMap((locator) => locator.type === "css" ? [locator.value] : []).at(0);
  const found = same ?? (named.length === 1 ? named[0] : path ? document.querySelector(path) : null);
  return found?.localName === tag ? found : undefined;
}
