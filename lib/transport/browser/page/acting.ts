/** Gets an element ready for real input, and does the little for which no input event exists. */
import type { Aim, PageApi, Point } from "./protocol.ts";
import type { Finding } from "./finding.ts";
import type { Reading } from "./reading.ts";
import type { Semantics } from "./semantics.ts";

export function acting(dom: Semantics, find: Finding, read: Reading) {
  const SET_WHOLE = /^(?:date|time|datetime-local|month|week|color|range)$/;
  /** A tab in the background draws no frames. */
  const LONGEST_FRAME_MS = 100;
  const CLICKABLE = "button, a[href], label, summary, input, select, textarea, [role=button], [role=link], " +
    "[role=checkbox], [role=radio], [role=switch], [role=tab], [role=option], [role=menuitem]";
  const CLICK_EVENTS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ");
  let aimed: Element;
  /** The element that a guarded click came down on, if it was not the one aimed at. */
  let intruder: string | undefined;

  function idle(frame: boolean): Promise<void> {
    return new Promise((resolve) => {
      if (frame) requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, frame ? LONGEST_FRAME_MS : 0);
    });
  }

  /** A label stands for its control. */
  function control(): HTMLElement {
    const labelled = aimed.matches("input, textarea, select") ? undefined : aimed.closest("label")?.control;
    return labelled ?? aimed as HTMLElement;
  }

  function unfit(what: string): never {
    return find.refuse("target_unsupported", `is ${dom.describe(control())}, which ${what}`);
  }

  function announce(element: Element): void {
    element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    element.dispatchEvent(new Event("change", { bubbles: true }));
  }

  async function isMoving(element: Element): Promise<boolean> {
    const lineage = dom.lineage(element);
    const animates = ({ playState, effect }: Animation): boolean =>
      playState === "running" && effect instanceof KeyframeEffect && lineage.some((at) => at === effect.target) &&
      effect.getComputedTiming().endTime !== Infinity;
    if (!document.getAnimations().some(animates)) return false;
    const place = (): string => JSON.stringify(element.getBoundingClientRect());
    const before = place();
    await idle(true);
    await idle(true);
    return place() !== before;
  }

  const controlAround = (element: Element): Element | undefined =>
    dom.lineage(element).find((at) => at.matches(CLICKABLE));

  /** Whether a click on `hit` does what a click on the element aimed at would. */
  function standsForAimed(hit: Element): boolean {
    if (dom.lineage(hit).includes(aimed)) return true;
    const around = controlAround(aimed);
    const hitAround = controlAround(hit);
    // Another part of the same button or link, or a control and its label.
    if (around && around === hitAround) return true;
    if (hitAround instanceof HTMLLabelElement && hitAround.control === aimed) return true;
    if (around instanceof HTMLLabelElement && around.control === hit) return true;
    // Plain content that leaves the pointer to its container.
    return around !== aimed && dom.lineage(aimed).includes(hit) && getComputedStyle(aimed).pointerEvents === "none" &&
      (!around || dom.lineage(hit).includes(around));
  }

  /** The middle if the pointer can reach it, else another point that it can. */
  function pointOnAimed(): Aim {
    const box = [...aimed.getClientRects()].find(({ width, height }) => width > 0 && height > 0);
    const { samples } = read.reach(aimed, box);
    if (samples.length === 0) return { x: 0, y: 0, obstacle: "outside the viewport" };
    const middle = samples[4];
    const isOpen = (point: Point): boolean => {
      const hit = read.hit(point);
      return hit !== null && standsForAimed(hit);
    };
    const open = [middle, ...samples].find(({ reachable }) => reachable) ?? [middle, ...samples].find(isOpen);
    if (open) return { x: open.x, y: open.y };
    const cover = read.hit(middle);
    return { x: middle.x, y: middle.y, obstacle: cover ? `covered by ${dom.describe(cover)}` : "out of reach" };
  }

  /** The first press decides: the page gets either the whole click or none of it. */
  function inspectPress(event: Event): void {
    if (!event.isTrusted) return;
    const [hit] = event.composedPath();
    if (intruder === undefined && hit instanceof Element && !standsForAimed(hit)) intruder = dom.describe(hit);
    if (intruder === undefined) return stopInspecting();
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function stopInspecting(): void {
    for (const type of CLICK_EVENTS) removeEventListener(type, inspectPress, true);
  }

  function focus(): void {
    control().focus();
    if (!dom.lineage(read.focused()).some((at) => at === control() || (at.contains(aimed) && isEditable(at)))) {
      unfit("cannot take the focus");
    }
  }

  const isEditable = (element: Element): boolean => (element as HTMLElement).isContentEditable;

  const api = {
    idle,
    focus,
    async aim(locator, { hiddenToo, disabledToo, forPointer }) {
      // A styled checkbox is often transparent, with its label drawn in its place.
      const labels = (): Element[] =>
        find.matching(locator).filter((one) => one.matches("[type=checkbox], [type=radio]"))
          .flatMap((one) => [...(one as HTMLInputElement).labels ?? []]).filter(dom.isExposed);
      aimed = find.visible(locator)[0] ?? (hiddenToo ? find.matching(locator)[0] : labels()[0]) ??
        find.refuse("target_not_found", "matches no visible element");
      if (!dom.isRendered(aimed)) return { x: 0, y: 0 };
      aimed.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const moving = await isMoving(aimed);
      const point = { ...pointOnAimed(), isFrame: aimed.matches("iframe, frame, object, embed") };
      const disabled = !read.STATES.enabled(control()) || aimed.closest("button:disabled") !== null;
      if (disabled && !disabledToo) return { ...point, obstacle: "disabled" };
      if (!forPointer) return { ...point, obstacle: undefined };
      return moving ? { ...point, obstacle: "moving" } : point;
    },
    guardClick() {
      intruder = undefined;
      for (const type of CLICK_EVENTS) addEventListener(type, inspectPress, true);
    },
    endGuard() {
      stopInspecting();
      return intruder;
    },
    isChecked: () => read.STATES.checked(control()) ?? read.lacks(control(), '"checked" state'),
    isPassword: () => control().matches("input[type=password i]"),
    hasCaret() {
      aimed = read.focused() ?? document.documentElement;
      return aimed.matches(":read-write, iframe, frame");
    },
    fileInput: () =>
      control().matches("input[type=file]") ? { takesSeveral: control().matches("[multiple]") } : undefined,
    edit(text, replace) {
      const field = control() as HTMLInputElement;
      if (!isEditable(field) && read.STATES.readonly(field)) unfit("is read-only");
      if (field.localName === "input" && SET_WHOLE.test(field.type)) {
        focus();
        field.value = text;
        if (field.value !== text.toLowerCase() && field.value !== text) unfit(`does not take this ${field.type} value`);
        announce(field);
        return false;
      }
      if (!isEditable(field) && !field.matches("input:read-write, textarea:read-write")) unfit("takes no text");
      focus();
      const selection = getSelection() ?? unfit("lies in a document that is not shown");
      if (isEditable(field)) selection.selectAllChildren(field);
      else field.select();
      // Fields such as e-mail addresses have no selection range of their own to set.
      if (!replace) selection.modify("move", "forward", "documentboundary");
      return true;
    },
    select(values) {
      const list = control();
      if (!(list instanceof HTMLSelectElement)) return unfit("is not a <select>");
      if (values.length > 1 && !list.multiple) unfit("takes one value");
      const options = [...list.options];
      const chosen = values.map((value) =>
        options.find((option) => option.value === value) ?? options.find((option) => option.label === value) ??
          find.refuse(
            "target_not_found",
            `has no option "${value}" (it has: ${options.map((o) => o.value).join(", ")})`,
          )
      );
      if (chosen.some((option) => option.matches(":disabled"))) unfit("has that option disabled");
      list.focus();
      for (const option of options) option.selected = chosen.includes(option);
      announce(list);
      return chosen.map((option) => option.value);
    },
  } satisfies Partial<PageApi>;

  return { api, aimed: control };
}
