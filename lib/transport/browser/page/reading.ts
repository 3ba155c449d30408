/** Reads text, state and geometry, and changes nothing. */
import type { PageApi, Point, Reach, Rect } from "./protocol.ts";
import type { Finding } from "./finding.ts";
import type { Semantics } from "./semantics.ts";

export type Reading = ReturnType<typeof reading>;

export function reading(dom: Semantics, find: Finding) {
  const NO_TEXT = /^(?:hidden|range|color|checkbox|radio|file|submit|reset|button|image)$/;
  const NEVER_REQUIRED = /^(?:hidden|range|color|submit|reset|button|image)$/;
  const isField = (element: Element): element is HTMLInputElement => element.matches("input, textarea, select");

  function aria(element: Element, name: string, alsoTrue: string[] = []): boolean | undefined {
    const word = element.getAttribute(`aria-${name}`) ?? "";
    return word === "true" || alsoTrue.includes(word) ? true : word === "false" ? false : undefined;
  }

  function focused(): Element | null {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  /** `undefined` is for an element that has no such state. Native state comes before ARIA. */
  const STATES: Record<string, (element: Element) => boolean | undefined> = {
    enabled: (element) => !element.matches(":disabled") && !dom.lineage(element).some((at) => aria(at, "disabled")),
    checked: (element) =>
      isField(element) && /^(?:checkbox|radio)$/.test(element.type) ? element.checked : aria(element, "checked"),
    selected: (element) => element instanceof HTMLOptionElement ? element.selected : aria(element, "selected"),
    focused: (element) => focused() === element,
    focus_within: (element) => dom.lineage(focused()).includes(element),
    expanded: (element) => element instanceof HTMLDetailsElement ? element.open : aria(element, "expanded"),
    pressed: (element) => aria(element, "pressed"),
    readonly: (element) =>
      isField(element) && element.localName !== "select" && !NO_TEXT.test(element.type)
        ? element.readOnly
        : aria(element, "readonly"),
    required: (element) =>
      isField(element) && !NEVER_REQUIRED.test(element.type) ? element.required : aria(element, "required"),
    invalid: (element) =>
      isField(element) && element.willValidate
        ? !element.validity.valid
        : aria(element, "invalid", ["grammar", "spelling"]),
  };

  function lacks(element: Element, what: string): never {
    return find.refuse("state_unsupported", `is ${dom.describe(element)}, which has no ${what}`);
  }

  function rectOf(element: Element): Rect {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  }

  /** The element that a pointer at this point would reach. */
  function hit({ x, y }: Point): Element | null {
    let element = document.elementFromPoint(x, y);
    for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;) element = inner;
    return element;
  }

  /** Samples a grid of 3 by 3 over the part of `rect` that is in view. */
  function reach(element: Element, rect: Rect = rectOf(element)): Reach {
    if (!visualViewport) throw new Error("the document is not shown");
    const { offsetLeft, offsetTop, width, height } = visualViewport;
    const left = Math.max(rect.x, offsetLeft);
    const top = Math.max(rect.y, offsetTop);
    const across = Math.min(rect.x + rect.width, offsetLeft + width) - left;
    const down = Math.min(rect.y + rect.height, offsetTop + height) - top;
    const parts = across > 0 && down > 0 ? [1 / 6, 1 / 2, 5 / 6] : [];
    const samples = parts.flatMap((row) => parts.map((column) => ({ x: left + across * column, y: top + down * row })))
      .map((point) => ({ ...point, reachable: dom.lineage(hit(point)).includes(element) }));
    return { rect, viewport: { x: offsetLeft, y: offsetTop, width, height }, samples };
  }

  function hasText(text: string): boolean {
    const holds = (element: Element): boolean => dom.textOf(element).includes(dom.tidy(text));
    if (holds(document.body ?? document.documentElement)) return true;
    return dom.everything().some((host) =>
      [...host.shadowRoot?.children ?? []].some((child) => child.checkVisibility() && holds(child))
    );
  }

  const api = {
    hasText: (text) => document.documentElement !== null && hasText(text),
    url: () => location.href,
    readyState: () => document.readyState,
    count: (locator) => find.visible(locator).length,
    text: (locator) => dom.textOf(find.only(locator)),
    texts(locator, most) {
      const found = find.visible(locator);
      if (found.length > most) find.refuse("collection_limit", `matches ${found.length} elements, over ${most}`);
      return found.map(dom.textOf);
    },
    value(locator) {
      const element = find.only(locator, true);
      if (element.matches("input, textarea, select, output, option, button")) {
        return (element as HTMLInputElement).value;
      }
      return (element as HTMLElement).isContentEditable ? (element as HTMLElement).innerText : lacks(element, "value");
    },
    selectedValues(locator) {
      const element = find.only(locator, true);
      if (!(element instanceof HTMLSelectElement)) return lacks(element, "selected values");
      return [...element.selectedOptions].map((option) => option.value);
    },
    state(locator, state) {
      const element = find.only(locator, true);
      return STATES[state](element) ?? lacks(element, `"${state}" state`);
    },
    rects: (first, second) => [rectOf(find.only(first)), rectOf(find.only(second))],
    reach: (locator) => reach(find.only(locator)),
  } satisfies Partial<PageApi>;

  return { api, STATES, lacks, hit, reach, focused };
}
