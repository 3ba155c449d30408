/** What an app may say of itself in its markup: components, source files and facts. */
import { isSensitiveName } from "../../../../core/sensitive/names.ts";
import type { Component, Facts, PageState, SourceMapping, SourceSpan } from "../../context/protocol.ts";
import { around, boxOf, dom } from "./elements.ts";

export const COMPONENT = "[data-aat-component]";
const SOURCE = "[data-aat-source]";
const MOST_CANDIDATES = 8;

/** `src/cart.tsx:12:3`, with or without the numbers. */
function spanOf(element: Element): SourceSpan | undefined {
  const [, file, line, column] = /^(.+?)(?::(\d+))?(?::(\d+))?$/.exec(element.getAttribute("data-aat-source") ?? "") ??
    [];
  return file ? { file, line: Number(line) || undefined, column: Number(column) || undefined } : undefined;
}

export function componentIdOf(element: Element | null): string | undefined {
  return around(element, COMPONENT)?.getAttribute("data-aat-component") ?? undefined;
}

export function sourceMappingOf(element: Element): SourceMapping | undefined {
  const holders = dom.lineage(element).filter((one) => one.matches(SOURCE));
  const candidates = holders.flatMap((holder, depth) => {
    const span = spanOf(holder);
    const relation = holder === element ? "exact" as const : "ancestor" as const;
    const about = { origin: "boundary_hint", registrationId: "markup", componentId: componentIdOf(holder) };
    return span ? [{ span, confidence: Math.max(90 - depth, 1) / 100, relation, ...about }] : [];
  });
  if (candidates.length === 0) return undefined;
  const truncated = candidates.length > MOST_CANDIDATES;
  return { protocol: "a3s.test.source-mapping/1", candidates: candidates.slice(0, MOST_CANDIDATES), truncated };
}

/** Facts that cannot be read say so, where a contract that expects them will show it. */
export function factsOf(element: Element | null): Facts {
  const text = element?.getAttribute("data-aat-facts") ?? "{}";
  try {
    return { ...JSON.parse(text, (name, value) => isSensitiveName(name) ? "[redacted]" : value) };
  } catch {
    return { error: "data-aat-facts is not JSON" };
  }
}

/** Elements that share a component's id are parts of that one component. */
export function componentsAmong(elements: readonly Element[]): Component[] {
  const grouped = Map.groupBy(elements.filter((element) => element.matches(COMPONENT)), componentIdOf);
  return [...grouped].flatMap(([id, parts]) => {
    const [first] = parts;
    const ready = parts.every((part) => part.getAttribute("aria-busy") !== "true");
    const about = { parentId: componentIdOf(dom.parentOf(first)), source: spanOf(first), facts: factsOf(first) };
    return id ? [{ id, name: id, ...about, ready, boxes: parts.map(boxOf) }] : [];
  });
}

/** Light text means a dark page, wherever its background comes from. */
export function themeOf(): "light" | "dark" {
  const { color } = getComputedStyle(document.body ?? document.documentElement);
  const [first, green, blue] = color.match(/[\d.]+/g)?.map(Number) ?? [];
  const lightness = color.startsWith("rgb") ? (first + green + blue) / 765 : first / (/^l/.test(color) ? 100 : 1);
  return lightness > 0.55 ? "dark" : "light";
}

export function pageState(): PageState {
  const root = document.documentElement;
  const { offsetLeft: x = 0, offsetTop: y = 0, width = innerWidth, height = innerHeight, scale = 1 } = visualViewport ??
    {};
  return {
    id: root.getAttribute("data-aat-page") ?? "page",
    url: location.href,
    route: location.pathname + location.search + location.hash,
    title: document.title,
    ready: document.readyState !== "loading" && ![root, document.body].some((one) => one?.ariaBusy === "true"),
    viewport: { width: innerWidth, height: innerHeight, dpr: devicePixelRatio, visual: { x, y, width, height, scale } },
    document: { width: root.scrollWidth, height: root.scrollHeight },
    scroll: { x: scrollX, y: scrollY },
    language: root.lang,
    theme: themeOf(),
  };
}
