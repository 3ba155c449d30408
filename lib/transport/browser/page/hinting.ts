/** Names elements for people: the nearest to a target that failed, and a lasting target for a ref. */
import type { Candidate, Locator, PageApi } from "./protocol.ts";
import type { Finding } from "./finding.ts";
import type { Semantics } from "./semantics.ts";

export function hinting(dom: Semantics, find: Finding) {
  const MOST = 3;
  const LONGEST_NAME = 100;
  const LEAST_LIKENESS = 0.3;

  /** The share of letter pairs that two texts have in common. */
  function likeness(first: string, second: string): number {
    const [a, b] = [first, second].map((text) => {
      const padded = ` ${text.toLowerCase()} `;
      return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
    });
    return 2 * [...a].filter((pair) => b.has(pair)).length / (a.size + b.size);
  }

  const wordsOf = (locator: Locator): string =>
    locator.type === "css" ? locator.selector : locator.type === "role" ? locator.name : locator.value;

  /** The ways to name an element, the most lasting first. */
  function namesOf(element: Element): Locator[] {
    const role = dom.roleOf(element);
    const hasOwnText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    const isContent = !element.matches("head *, script, style, template, noscript");
    const fieldName = element.getAttribute("name");
    const names: Locator[] = [
      { type: "test_id", value: element.getAttribute("data-testid") ?? element.getAttribute("data-test-id") ?? "" },
      { type: "label", value: dom.labelsOf(element)[0] ?? "" },
      { type: "role", role: role ?? "", name: role ? dom.nameOf(element) : "" },
      { type: "placeholder", value: element.getAttribute("placeholder") ?? "" },
      { type: "text", value: hasOwnText && isContent ? dom.textOf(element) : "", exact: true },
      { type: "css", selector: element.id && `#${CSS.escape(element.id)}` },
      { type: "css", selector: fieldName ? `[name="${CSS.escape(fieldName)}"]` : "" },
    ];
    return names.filter((name) => wordsOf(name) && wordsOf(name).length <= LONGEST_NAME);
  }

  function pathTo(element: Element): string {
    const { parentElement: parent, localName } = element;
    if (element.id && document.querySelectorAll(`#${CSS.escape(element.id)}`).length === 1) {
      return `#${CSS.escape(element.id)}`;
    }
    if (!parent) return CSS.escape(localName);
    const place = [...parent.children].filter((other) => other.localName === localName).indexOf(element) + 1;
    return `${pathTo(parent)} > ${CSS.escape(localName)}:nth-of-type(${place})`;
  }

  function stableFor(element: Element): Locator {
    const isAlone = (name: Locator): boolean => {
      const found = name.type === "css" ? find.matching(name) : find.visible(name);
      return found.length === 1 && found[0] === element;
    };
    return namesOf(element).find(isAlone) ?? { type: "css", selector: pathTo(element) };
  }

  function candidates(sought: Locator): Candidate[] {
    const several = find.visible(sought).slice(0, MOST);
    if (several.length > 0) return several.map((element) => ({ locator: stableFor(element) }));
    const hidden = sought.type !== "text" && find.matching(sought)[0];
    if (hidden) return [{ locator: sought, note: `${dom.describe(hidden)} is there, but hidden` }];
    const scored = dom.everything().flatMap((element) => {
      const names = namesOf(element);
      if (sought.type === "css") {
        names.push(
          ...[...element.classList].map((name): Locator => ({ type: "css", selector: `.${CSS.escape(name)}` })),
        );
      }
      const best = names.map((locator) => {
        const isSameKind = locator.type === sought.type &&
          (locator.type !== "role" || locator.role === (sought as typeof locator).role);
        return { element, locator, score: likeness(wordsOf(locator), wordsOf(sought)) + (isSameKind ? 0.15 : 0) };
      }).sort((a, b) => b.score - a.score)[0];
      return best?.score >= LEAST_LIKENESS ? [best] : [];
    }).sort((a, b) => b.score - a.score).slice(0, 20);
    const distinct = scored.filter(({ locator }, at) =>
      scored.findIndex((o) => wordsOf(o.locator) === wordsOf(locator)) === at
    );
    return distinct.slice(0, MOST).map(({ element, locator }) => ({
      locator,
      note: dom.isExposed(element) ? undefined : "hidden",
    }));
  }

  return { candidates, stable: (locator) => stableFor(find.only(locator, true)) } satisfies Partial<PageApi>;
}
