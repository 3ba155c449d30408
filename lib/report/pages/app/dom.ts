/** Builds elements. Text only ever becomes text nodes, so nothing that an API said can turn into markup. */

export type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

function nodes(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child instanceof Node) return child;
    return child || child === 0 ? String(child) : [];
  });
}

export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren();
  for (const node of nodes(children)) element.append(node);
  return element;
}

function dressed<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/** `tag` is a name with any classes, as in `div.card.bad`. Attributes that start with `on` are listeners. */
export function el(tag: string, attributes: Attributes, ...children: Child[]): HTMLElement {
  const [name, ...classes] = tag.split(".");
  return dressed(document.createElement(name), { class: classes.join(" ") || undefined, ...attributes }, children);
}

export function h(tag: string, ...children: Child[]): HTMLElement {
  return el(tag, {}, children);
}

export function svg(name: string, attributes: Attributes, ...children: Child[]): SVGElement {
  return dressed(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

export function all(selector: string): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(selector)];
}
