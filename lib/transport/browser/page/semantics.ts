/** What an element is to a user: its text, role, name, and whether it can be seen. */

export type Semantics = ReturnType<typeof semantics>;

export function semantics() {
  const TAG_ROLES: Record<string, string> = {
    button: "button",
    textarea: "textbox",
    img: "img",
    nav: "navigation",
    main: "main",
    form: "form",
    option: "option",
    table: "table",
    dialog: "dialog",
    ul: "list",
    ol: "list",
    li: "listitem",
    tr: "row",
    td: "cell",
    th: "columnheader",
    section: "region",
    article: "article",
    aside: "complementary",
    fieldset: "group",
    progress: "progressbar",
    output: "status",
  };
  const INPUT_ROLES: Record<string, string> = {
    button: "button",
    submit: "button",
    reset: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    search: "searchbox",
  };

  const tidy = (text: string | null | undefined): string => (text ?? "").replace(/\s+/g, " ").trim();
  const textOf = (element: Element): string => tidy((element as HTMLElement).innerText ?? element.textContent);

  /** The parent as rendered: through slots and out of shadow roots. */
  function parentOf(element: Element): Element | null {
    return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
  }

  /** The element and its rendered ancestors. */
  function lineage(element: Element | null): Element[] {
    const found = [];
    for (let at = element; at; at = parentOf(at)) found.push(at);
    return found;
  }

  /** Every element in document order, through open shadow roots. */
  function everything(root: Document | ShadowRoot = document, found: Element[] = []): Element[] {
    for (const element of root.querySelectorAll("*")) {
      found.push(element);
      if (element.shadowRoot) everything(element.shadowRoot, found);
    }
    return found;
  }

  function isRendered(element: Element): boolean {
    // The options of a closed drop-down have no box of their own.
    const list = element instanceof HTMLOptionElement && !element.hidden && element.closest("select");
    if (list) return isRendered(list);
    const { width, height } = element.getBoundingClientRect();
    return width > 0 && height > 0 && element.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true });
  }

  function isExposed(element: Element): boolean {
    return isRendered(element) &&
      !lineage(element).some((at) => at.hasAttribute("hidden") || at.getAttribute("aria-hidden") === "true");
  }

  function roleOf(element: Element): string | undefined {
    const written = tidy(element.getAttribute("role")).split(" ")[0];
    const tag = element.localName;
    if (written) return written;
    if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
    if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
    if (tag === "a") return element.hasAttribute("href") ? "link" : undefined;
    return /^h[1-6]$/.test(tag) ? "heading" : Object.hasOwn(TAG_ROLES, tag) ? TAG_ROLES[tag] : undefined;
  }

  /** A label around a drop-down also counts without the text of its options. */
  function labelsOf(element: Element): string[] {
    return [...(element as HTMLInputElement).labels ?? []].flatMap((label) => {
      const whole = textOf(label);
      return label.contains(element) ? [tidy(whole.replace(textOf(element), "")), whole] : [whole];
    });
  }

  function nameOf(element: Element): string {
    const root = element.getRootNode() as Document;
    const ids = tidy(element.getAttribute("aria-labelledby")).split(" ");
    const isButton = element instanceof HTMLInputElement && INPUT_ROLES[element.type] === "button";
    return tidy(element.getAttribute("aria-label")) ||
      tidy(ids.map((id) => root.getElementById(id)).map((label) => label && textOf(label)).join(" ")) ||
      labelsOf(element)[0] || tidy(element.getAttribute("alt")) || textOf(element) ||
      tidy(element.getAttribute("placeholder")) || tidy(isButton ? element.value : element.getAttribute("title"));
  }

  /** `<div#menu.open>`. */
  function describe({ localName, id, classList }: Element): string {
    return `<${localName}${id && `#${id}`}${[...classList].slice(0, 2).map((name) => `.${name}`).join("")}>`;
  }

  return { tidy, textOf, parentOf, lineage, everything, isRendered, isExposed, roleOf, labelsOf, nameOf, describe };
}
