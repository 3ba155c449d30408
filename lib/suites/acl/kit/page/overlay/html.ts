/** Builds the overlay's elements. Text is only ever set as text, and a page's content security policy is no obstacle. */

export type Child = Node | string | false | undefined;

/** A key such as `onclick` adds a listener. Any other is an attribute, which `false` and `undefined` leave out. */
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function button(label: string, onclick: () => void, style: string = ""): HTMLButtonElement {
  return h("button", { type: "button", class: `button ${style}`, onclick }, label);
}

const ICONS = {
  element: "M4 3l12 5.5-5 2-2 5z",
  several: "M3 3h9v9H3zM8 15v2h9V8h-2",
  text: "M4 6V4h12v2M10 4v12M7.5 16h5",
  area: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  review: "M3 4h14v10h-7l-4 3v-3H3zM7 9h6",
  side: "M6 6l-3 4 3 4M14 6l3 4-3 4M3 10h14",
  close: "M5 5l10 10M15 5L5 15",
};

export function icon(name: keyof typeof ICONS): SVGElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name: keyof typeof ICONS, label: string, onclick: () => void): HTMLButtonElement {
  return h("button", { type: "button", class: "icon", "aria-label": label, title: label, onclick }, icon(name));
}
