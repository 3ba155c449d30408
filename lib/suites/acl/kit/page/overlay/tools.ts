/** The four ways to point at something. Each works with the pointer and with the keyboard alone. */
import type { Rect } from "../../../context/protocol.ts";
import { around, boxOf, dom, hasOwnText, isMeaningful, PRIVATE, walk } from "../elements.ts";
import { publicText } from "../nodes.ts";
import { areaMark, describe, type Mark, markOf, nodeName } from "./marks.ts";

const LONGEST_SELECTION = 4096;
const SMALLEST_SIDE = 8;
const STEP = 20;

/** A method that gives a mark ends the picking with it. */
export interface Tool {
  hint: string;
  /** The page's own pointer events go on, as selecting text needs. */
  letsPointerThrough?: boolean;
  /** What is under the pointer or the keyboard's cursor. */
  aimed(): { box: Rect; name: string } | undefined;
  chosen?: Element[];
  press?(event: PointerEvent): void;
  move(event: PointerEvent, element: Element): void;
  release(element: Element): Mark | undefined;
  key(event: KeyboardEvent): void;
  /** Enter, or the Done button. */
  finish(): Mark | undefined;
}

/** Points at one element, and steps from it to the next, the one before, the parent or the first child. */
class Cursor {
  at?: Element;

  constructor(readonly isStop: (element: Element) => boolean) {}

  aimed(): { box: Rect; name: string } | undefined {
    return this.at?.isConnected ? { box: boxOf(this.at), name: nodeName(describe(this.at)) } : undefined;
  }

  key({ key, shiftKey }: KeyboardEvent): void {
    const { at } = this;
    const all = walk(document.querySelector("dialog:modal") ?? document.body).filter(dom.isRendered);
    const place = at ? all.indexOf(at) : -1;
    if (key === "ArrowUp" || (key === "Tab" && shiftKey)) {
      this.at = all.slice(0, Math.max(place, 0)).findLast(this.isStop) ?? all.findLast(this.isStop);
    } else if (key === "ArrowDown" || key === "Tab") {
      const isNext = (element: Element): boolean => this.isStop(element) && (at !== undefined || boxOf(element).y >= 0);
      this.at = all.slice(place + 1).find(isNext) ?? all.find(this.isStop);
    } else if (key === "ArrowLeft" && at) this.at = all.find((element) => element === dom.parentOf(at)) ?? at;
    else if (key === "ArrowRight" && at) this.at = all.find((element) => dom.parentOf(element) === at) ?? at;
    this.at?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** A click on the icon or the word inside a control means the control. */
function meant(element: Element): Element {
  return around(element, "button, a[href], summary, [role=button], [role=link]") ?? around(element, "svg") ?? element;
}

function elementTool(): Tool {
  const cursor = new Cursor(isMeaningful);
  return {
    hint: "Click an element, or find it with the arrow keys and press Enter",
    aimed: () => cursor.aimed(),
    move: (_, element) => cursor.at = meant(element),
    release: (element) => markOf("node", [meant(element)]),
    key: (event) => cursor.key(event),
    finish: () => cursor.at && markOf("node", [cursor.at]),
  };
}

function severalTool(): Tool {
  const cursor = new Cursor(isMeaningful);
  const chosen: Element[] = [];
  const toggle = (element: Element): undefined => {
    if (chosen.includes(element)) chosen.splice(chosen.indexOf(element), 1);
    else chosen.push(element);
  };
  return {
    hint: "Click elements, or use the arrow keys and Space. Enter when done",
    chosen,
    aimed: () => cursor.aimed(),
    move: (_, element) => cursor.at = meant(element),
    release: (element) => toggle(meant(element)),
    key: (event) => event.key === " " && cursor.at ? toggle(cursor.at) : cursor.key(event),
    finish: () => chosen.length > 0 ? markOf("node", chosen) : undefined,
  };
}

function selectionMark(): Mark | undefined {
  const selection = getSelection();
  const text = dom.tidy(selection?.toString());
  if (!selection || !text) return undefined;
  const { commonAncestorContainer: node } = selection.getRangeAt(0);
  const holder = node instanceof Element ? node : node.parentElement;
  if (!holder) return undefined;
  const isPrivate = around(holder, PRIVATE) ||
    [...holder.querySelectorAll(PRIVATE)].some((one) => selection.containsNode(one, true));
  return markOf("text", [holder], {
    selectedText: (isPrivate ? publicText(holder) : text).slice(0, LONGEST_SELECTION),
  });
}

function textTool(): Tool {
  const cursor = new Cursor(hasOwnText);
  const wholeText = (element: Element): Mark =>
    markOf("text", [element], { selectedText: publicText(element).slice(0, LONGEST_SELECTION) });
  return {
    hint: "Select some text, or find it with the arrow keys and press Enter",
    letsPointerThrough: true,
    aimed: () => cursor.aimed(),
    move: () => cursor.at = undefined,
    release: selectionMark,
    key: (event) => cursor.key(event),
    finish: () => cursor.at ? wholeText(cursor.at) : selectionMark(),
  };
}

function areaTool(): Tool {
  let corner: { x: number; y: number } | undefined;
  let box: Rect | undefined;
  const finish = (): Mark | undefined =>
    box && Math.min(box.width, box.height) >= SMALLEST_SIDE ? areaMark(box) : undefined;
  return {
    hint: "Drag over an area, or move it with the arrow keys, size it with Shift, and press Enter",
    aimed: () => box && { box, name: `${Math.round(box.width)} × ${Math.round(box.height)}` },
    press({ x, y }) {
      corner = { x, y };
      box = undefined;
    },
    move({ x, y }) {
      if (!corner) return;
      const size = { width: Math.abs(x - corner.x), height: Math.abs(y - corner.y) };
      box = { x: Math.min(x, corner.x), y: Math.min(y, corner.y), ...size };
    },
    release() {
      corner = undefined;
      return finish();
    },
    key({ key, shiftKey }) {
      const { x, y, width, height } = box ??
        { x: innerWidth / 2 - 120, y: innerHeight / 2 - 80, width: 240, height: 160 };
      const across = key === "ArrowRight" ? STEP : key === "ArrowLeft" ? -STEP : 0;
      const down = key === "ArrowDown" ? STEP : key === "ArrowUp" ? -STEP : 0;
      if (shiftKey) box = { x, y, width: Math.max(width + across, STEP), height: Math.max(height + down, STEP) };
      else box = { x: x + across, y: y + down, width, height };
    },
    finish,
  };
}

export const TOOLS = {
  element: { label: "Element", key: "e", start: elementTool },
  several: { label: "Several", key: "m", start: severalTool },
  text: { label: "Text", key: "t", start: textTool },
  area: { label: "Area", key: "a", start: areaTool },
};
export type ToolName = keyof typeof TOOLS;
