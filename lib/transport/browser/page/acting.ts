/** Gets an element ready for real input, and does the little for which no input event exists. */
import type { Aim, PageApi } from "./protocol.ts";
import type { Finding } from "./finding.ts";
import type { Reading } from "./reading.ts";
import type { Semantics } from "./semantics.ts";

export function acting(dom: Semantics, find: Finding, read: Reading) {
  const SET_WHOLE = /^(?:date|time|datetime-local|month|week|color|range)$/;
  /** A tab in the background draws no frames. */
  const LONGEST_FRAME_MS = 100;
  let aimed: Element;

  function idle(frame: boolean): Promise<void> {
    return new Promise((resolve) => {
      if (frame) requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, frame ? LONGEST_FRAME_MS : 0);
    });
  }

  /** A label stands for its control. */
  const control =
    (): HTMLElement => (aimed.closest("label")?.control && !aimed.matches("input, textarea, select")
      ? aimed.closest("label")!.control!
      : aimed as HTMLElement);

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
      playState === "running" && lineage.includes((effect as KeyframeEffect).target!) &&
      effect!.getComputedTiming().endTime !== Infinity;
    if (!document.getAnimations().some(animates)) return false;
    const place = (): string => JSON.stringify(element.getBoundingClientRect());
    const before = place();
    await idle(true);
    await idle(true);
    return place() !== before;
  }

  /** The middle if the pointer can reach it, else another point that it can. */
  function pointOn(element: Element): Aim {
    const box = [...element.getClientRects()].find(({ width, height }) => width > 0 && height > 0);
    const { samples } = read.reach(element, box);
    if (samples.length === 0) return { x: 0, y: 0, obstacle: "outside the viewport" };
    const { x, y, reachable } = [samples[4], ...samples].find((sample) => sample.reachable) ?? samples[4];
    const cover = reachable ? undefined : read.hit({ x, y });
    const isOwnLabel = cover?.closest("label")?.control === element;
    return { x, y, obstacle: cover && !isOwnLabel ? `covered by ${dom.describe(cover)}` : undefined };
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
    async aim(locator, hiddenToo) {
      // A styled checkbox is often transparent, with its label drawn in its place.
      const labels = (): Element[] =>
        find.matching(locator).filter((one) => one.matches("[type=checkbox], [type=radio]"))
          .flatMap((one) => [...(one as HTMLInputElement).labels ?? []]).filter(dom.isExposed);
      aimed = find.visible(locator)[0] ?? (hiddenToo ? find.matching(locator)[0] : labels()[0]) ??
        find.refuse("target_not_found", "matches no visible element");
      if (!dom.isRendered(aimed)) return { x: 0, y: 0 };
      aimed.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const moving = await isMoving(aimed);
      const point = pointOn(aimed);
      const disabled = !read.STATES.enabled(control()) || aimed.closest("button:disabled") !== null;
      return { ...point, obstacle: disabled ? "disabled" : moving ? "moving" : point.obstacle };
    },
    isChecked: () => read.STATES.checked(control()) ?? read.lacks(control(), '"checked" state'),
    isPassword: () => control().matches("input[type=password i]"),
    hasCaret: () => (aimed = read.focused()!)?.matches(":read-write, iframe, frame") ?? false,
    isFileInput: () => control().matches("input[type=file]"),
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
      if (isEditable(field)) getSelection()!.selectAllChildren(field);
      else field.select();
      // Fields such as e-mail addresses have no selection range of their own to set.
      if (!replace) getSelection()!.modify("move", "forward", "documentboundary");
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
