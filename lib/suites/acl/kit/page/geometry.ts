/** Where an element lies, and what state it is in. */
import type { Geometry, NodeState, Rect } from "../../context/protocol.ts";
import { boxOf, dom, idOf, OVERLAY_ATTRIBUTE, sharedArea } from "./elements.ts";

function viewportBox(): Rect {
  const { offsetLeft: x = 0, offsetTop: y = 0, width = innerWidth, height = innerHeight } = visualViewport ?? {};
  return { x, y, width, height };
}

function isCovered(element: Element, { x, y, width, height }: Rect): boolean {
  const root = element.getRootNode() as Document | ShadowRoot;
  const top = root.elementsFromPoint(x + width / 2, y + height / 2).find((one) => !one.hasAttribute(OVERLAY_ATTRIBUTE));
  return top !== undefined && !dom.lineage(top).includes(element) && !dom.lineage(element).includes(top);
}

function scrolls(element: Element): boolean {
  const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  return overflows && /auto|scroll/.test(getComputedStyle(element).overflow);
}

export function geometryOf(element: Element, style: CSSStyleDeclaration): Geometry {
  const box = boxOf(element);
  const view = viewportBox();
  const inView = sharedArea(box, view);
  const scroller = dom.lineage(dom.parentOf(element)).find(scrolls);
  return {
    viewport: box,
    document: { ...box, x: box.x + scrollX, y: box.y + scrollY },
    normalized: {
      x: (box.x - view.x) / view.width,
      y: (box.y - view.y) / view.height,
      width: box.width / view.width,
      height: box.height / view.height,
    },
    visibleRatio: inView && inView / (box.width * box.height),
    occluded: inView > 0 && isCovered(element, box),
    position: style.position,
    transformed: style.transform !== "none",
    scrollContainerNodeId: scroller && idOf(scroller),
  };
}

function aria(element: Element, name: string): boolean | undefined {
  const word = element.getAttribute(`aria-${name}`);
  return word === null ? undefined : word !== "false";
}

/** A state that the element cannot have is left out. */
export function stateOf(element: Element, style: CSSStyleDeclaration, { visibleRatio }: Geometry): NodeState {
  const isField = element.matches("input, textarea, select");
  const isControl = isField || element.matches("button, fieldset, option");
  const isTickable = element.matches("input[type=checkbox], input[type=radio]");
  return {
    visible: visibleRatio > 0 && style.visibility === "visible",
    focused: element.matches(":focus"),
    disabled: isControl
      ? element.matches(":disabled") || aria(element, "disabled") === true
      : aria(element, "disabled"),
    checked: isTickable ? element.matches(":checked") : aria(element, "checked"),
    readonly: isField ? element.hasAttribute("readonly") : aria(element, "readonly"),
    required: isField ? element.hasAttribute("required") : aria(element, "required"),
    expanded: element instanceof HTMLDetailsElement ? element.open : aria(element, "expanded"),
    selected: element instanceof HTMLOptionElement ? element.selected : aria(element, "selected"),
    invalid: aria(element, "invalid"),
  };
}
