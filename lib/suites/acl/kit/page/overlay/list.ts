/** The list of cards. A card is built again only when it has changed, so a reply that is being typed stays. */
import { h } from "./html.ts";

export interface Item {
  key: unknown;
  /** It differs whenever the card would. */
  version: string;
  build(): HTMLElement;
}

export class CardList {
  readonly element = h("ul", { class: "cards", "aria-label": "Findings" });
  #cards = new Map<unknown, { version: string; card: HTMLElement }>();

  show(items: readonly Item[]): void {
    const before = this.#cards;
    const focused = [...before].find(([, { card }]) => card.matches(":focus-within"))?.[0];
    this.#cards = new Map(items.map(({ key, version, build }) => {
      const known = before.get(key);
      return [key, known?.version === version ? known : { version, card: build() }];
    }));
    for (const [key, { card }] of before) if (this.#cards.get(key)?.card !== card) card.remove();
    [...this.#cards.values()].forEach(({ card }, at) => {
      if (this.element.children[at] !== card) this.element.insertBefore(card, this.element.children[at] ?? null);
    });
    const card = this.#cards.get(focused)?.card;
    if (card && !card.matches(":focus-within")) card.focus();
  }
}
