/** Finds the elements that a target names. */
import type { Locator, Refusal } from "./protocol.ts";
import type { Semantics } from "./semantics.ts";

export type Finding = ReturnType<typeof finding>;

export function finding(dom: Semantics) {
  const refs = new Map<string, Element>();
  let sought: Locator;

  /** Refuses the target that was looked for last. */
  function refuse(refused: string, reason: string): never {
    throw { refused, reason, locator: sought } satisfies Refusal;
  }

  function bySelector(selector: string): Element[] {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      return refuse("target_invalid", "is not a valid CSS selector");
    }
  }

  /** Of those that hold the text, the ones with no such element inside them. */
  function byText(text: string, exact: boolean, keep: (element: Element) => boolean): Element[] {
    const holds = (found: string): boolean => exact ? found === text : found.includes(text);
    const holders = dom.everything().filter((element) => holds(dom.textOf(element)) && element.checkVisibility());
    const outer = new Set(holders.flatMap((element) => dom.lineage(dom.parentOf(element))));
    return holders.filter((element) => !outer.has(element) && keep(element));
  }

  function isMatch(element: Element, locator: Exclude<Locator, { type: "css" | "text" }>): boolean {
    if (locator.type === "role") {
      return dom.roleOf(element) === locator.role &&
        (dom.nameOf(element) === locator.name ||
          (dom.labelsOf(element).includes(locator.name) && dom.nameOf(element) === dom.labelsOf(element)[0]));
    }
    if (locator.type === "label") return dom.labelsOf(element).includes(locator.value);
    const names = locator.type === "test_id" ? ["data-testid", "data-test-id"] : ["placeholder"];
    return names.some((name) => element.getAttribute(name) === locator.value);
  }

  function matching(locator: Locator, keep: (element: Element) => boolean = () => true): Element[] {
    sought = locator;
    if (locator.type === "css") return bySelector(locator.selector).filter(keep);
    if (locator.type === "text") return byText(locator.value, locator.exact, keep);
    if (locator.type !== "ref") return dom.everything().filter((element) => isMatch(element, locator) && keep(element));
    const element = refs.get(locator.value);
    return element?.isConnected && keep(element) ? [element] : [];
  }

  const isSemantic = ({ type }: Locator): boolean => type !== "css" && type !== "ref";

  function visible(locator: Locator): Element[] {
    return matching(locator, isSemantic(locator) ? dom.isExposed : dom.isRendered);
  }

  /** The only match. With `hiddenToo`, CSS and refs match what cannot be seen. */
  function only(locator: Locator, hiddenToo: boolean = false): Element {
    const found = hiddenToo && !isSemantic(locator) ? matching(locator) : visible(locator);
    if (found.length > 1) refuse("target_ambiguous", `matches ${found.length} elements, and must match one`);
    return found[0] ?? refuse("target_not_found", "matches no visible element");
  }

  return { refs, refuse, matching, visible, only };
}
