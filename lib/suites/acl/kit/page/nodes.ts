/** Describes elements as nodes. What was typed into a field is never read. */
import { isSensitiveName } from "../../../../core/sensitive/names.ts";
import type { ContextNode, NodeLocator } from "../../context/protocol.ts";
import { around, dom, hasOwnText, idOf, PRIVATE, testIdOf } from "./elements.ts";
import { geometryOf, stateOf } from "./geometry.ts";
import { componentIdOf, sourceMappingOf } from "./markup.ts";

const REDACTED = "[redacted]";
const LONGEST_LOCATOR = 120;
/** These hold other things, so their text is no name for them. */
const CONTAINER =
  /^(?:main|navigation|form|table|row|list|region|article|complementary|group|dialog|combobox|listbox)$/;
const STYLES = ("display position color background-color background-image font-family font-size font-weight " +
  "font-style line-height letter-spacing text-align text-decoration-line text-transform white-space margin padding " +
  "border-top border-right border-bottom border-left border-radius box-shadow gap flex-direction justify-content " +
  "align-items order opacity visibility overflow transform z-index cursor fill stroke").split(" ");

export interface Manner {
  isForensic: boolean;
  longestText: number;
}

/** The element's text, without that of any private part in it. */
export function publicText(element: Element): string {
  if (around(element, PRIVATE)) return REDACTED;
  if (element instanceof HTMLTextAreaElement) return "";
  if (!element.querySelector(PRIVATE)) return dom.textOf(element);
  const parts = [...element.childNodes].map((node) =>
    node instanceof Text ? node.data : node instanceof Element && node.checkVisibility() ? publicText(node) : ""
  );
  return dom.tidy(parts.join(" "));
}

function nameOf(element: Element, role: string | undefined): string | undefined {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = dom.tidy(element.getAttribute("aria-labelledby")).split(" ");
  const named = [...ids.flatMap((id) => root.getElementById(id) ?? []), ...(element as HTMLInputElement).labels ?? []];
  const hasLabel = named.length > 0 || element.hasAttribute("aria-label");
  if (!hasLabel && (role === undefined || CONTAINER.test(role))) return undefined;
  const hasPrivatePart = [element, ...named].some((one) => one.querySelector(PRIVATE) || around(one, PRIVATE));
  if (!hasPrivatePart) return dom.nameOf(element) || undefined;
  return (named.length > 0 ? named : [element]).map(publicText).join(" ");
}

function attributesOf(element: Element, longest: number): Record<string, string> {
  const shown = [...element.attributes].filter(({ name }) =>
    !/^(?:value|srcdoc|style|class|nonce|data-aat-facts)$/.test(name) && !isSensitiveName(name)
  );
  return Object.fromEntries(shown.map(({ name, value }) => [name, value.slice(0, longest)]));
}

/** Good while the page stays as it is. It remembers each element's path, or a long list would take quadratic time. */
export class Describer {
  readonly #paths = new Map<Element, string>();

  constructor(readonly manner: Manner) {}

  describe(element: Element): ContextNode {
    const { isForensic, longestText } = this.manner;
    const style = getComputedStyle(element);
    const geometry = geometryOf(element, style);
    const parent = dom.parentOf(element);
    const role = dom.roleOf(element);
    const isPrivate = around(element, PRIVATE) !== undefined;
    const name = isPrivate ? REDACTED : nameOf(element, role);
    const hasText = hasOwnText(element) || (role !== undefined && !CONTAINER.test(role));
    const text = hasText && publicText(element) || undefined;
    const node: ContextNode = {
      id: idOf(element),
      parentId: parent ? idOf(parent) : undefined,
      componentId: componentIdOf(element),
      tag: element.localName,
      role,
      name: name?.slice(0, longestText),
      text: text?.slice(0, longestText),
      testId: testIdOf(element),
      geometry,
      state: stateOf(element, style, geometry),
      locators: this.#locatorsOf(element, { role, name, text }),
      sourceMapping: sourceMappingOf(element),
    };
    if (!isForensic) return node;
    const computedStyles = Object.fromEntries(
      STYLES.map((key) => [key, style.getPropertyValue(key).slice(0, longestText)]),
    );
    const attributes = isPrivate ? {} : attributesOf(element, longestText);
    return { ...node, classes: [...element.classList], attributes, computedStyles };
  }

  #locatorsOf(element: Element, { role, name, text }: Pick<ContextNode, "role" | "name" | "text">): NodeLocator[] {
    const fits = (words: string | null | undefined): words is string =>
      !!words && words.length <= LONGEST_LOCATOR && !words.includes(REDACTED);
    const testId = testIdOf(element);
    const [label] = dom.labelsOf(element);
    const placeholder = element.getAttribute("placeholder");
    const isOpen = !name?.includes(REDACTED);
    const locators: NodeLocator[] = [];
    if (fits(testId)) locators.push({ type: "test_id", value: testId });
    if (role && fits(name)) locators.push({ type: "role", role, name });
    if (isOpen && fits(label)) locators.push({ type: "label", value: label });
    if (isOpen && fits(placeholder)) locators.push({ type: "placeholder", value: placeholder });
    if (hasOwnText(element) && fits(text)) locators.push({ type: "text", value: text, exact: true });
    // A selector cannot enter a shadow root.
    if (element.getRootNode() !== document) return locators;
    return [...locators.slice(0, 4), { type: "css", value: this.#pathOf(element) }];
  }

  #pathOf(element: Element): string {
    const { id, parentElement: parent, localName } = element;
    if (id && document.getElementById(id) === element) return `#${CSS.escape(id)}`;
    if (!parent || element === document.body) return localName;
    if (!this.#paths.has(element)) {
      const start = this.#pathOf(parent);
      for (const [tag, siblings] of Map.groupBy(parent.children, (child) => CSS.escape(child.localName))) {
        siblings.forEach((sibling, at) => this.#paths.set(sibling, `${start} > ${tag}:nth-of-type(${at + 1})`));
      }
    }
    return this.#paths.get(element) ?? localName;
  }
}
