/** What a target matches among the elements of a desktop application. */
import { nearest } from "../../../core/suggest.ts";
import { shorten } from "../../../core/text.ts";
import { guiProblem } from "../../../transport/desktop/failure.ts";
import { rolesNamed } from "../../../transport/desktop/roles.ts";
import type { Element } from "../../../transport/desktop/tree.ts";
import type { Target } from "../suite/action.ts";
import { targetText } from "../suite/target.ts";

const MOST_NAMED = 5;

/** Its own name, and the text of its label. An element with neither has the empty name. */
function namesOf({ name, label }: Element): string[] {
  return name && label ? [label, name] : [label ?? name];
}

export function nameOf(element: Element): string {
  return namesOf(element)[0];
}

/** A name that only repeats the label is not shown a second time. */
export function textsOf({ name, label, value }: Element): string[] {
  return [label !== undefined && name.includes(label) ? "" : name, value ?? ""].filter((text) => text !== "");
}

function isLabel({ role }: Element): boolean {
  return role === "label" || role === "static";
}

function testFor(target: Target): (element: Element) => boolean {
  switch (target.type) {
    case "role":
      return (element) => rolesNamed(target.role).includes(element.role) && namesOf(element).includes(target.name);
    case "label":
      return (element) => namesOf(element).includes(target.value);
    case "text":
      return (element) =>
        textsOf(element).some((text) => target.exact ? text === target.value : text.includes(target.value));
    case "automation_id":
      return (element) => element.automationId === target.value;
    case "placeholder":
      return (element) => element.placeholder === target.value;
    default:
      throw guiProblem("target_unsupported", `${targetText(target)} cannot be used here in a desktop application`);
  }
}

function ancestorsOf({ parent }: Element): Element[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

export function matching(target: Target, elements: readonly Element[]): Element[] {
  const found = elements.filter(testFor(target));
  // A label and the control that it names are one thing to a user.
  if (target.type === "label" && !found.every(isLabel)) return found.filter((element) => !isLabel(element));
  if (target.type !== "text") return found;
  // So are a button, or a dialog, and the label inside it that gives its name.
  const outer = new Set(found.flatMap(ancestorsOf));
  return found.filter((element) => !outer.has(element));
}

/** Throws unless there is exactly one. */
export function onlyOf(target: Target, found: readonly Element[]): Element {
  if (found.length === 1) return found[0];
  if (found.length === 0) throw guiProblem("target_not_found", `${targetText(target)} matches no visible element`);
  throw guiProblem("target_ambiguous", `${targetText(target)} matches ${found.length} elements`);
}

function described(element: Element): string {
  const target = targetText({ type: "role", role: element.role, name: shorten(nameOf(element), 60) });
  return element.frame ? `${target} at (${element.frame.x}, ${element.frame.y})` : target;
}

/** A line that names what a target matches, or else what it may have meant. */
export function hintFor(target: Target, elements: readonly Element[]): string | undefined {
  if (!["role", "label", "text"].includes(target.type)) return undefined;
  const found = matching(target, elements);
  if (found.length > 1) return `matches: ${found.slice(0, MOST_NAMED).map(described).join(", ")}`;
  if (found.length === 1) return undefined;
  const sought = "name" in target ? target.name : "value" in target ? target.value : "";
  const isAlike = (text: string): boolean =>
    nearest(sought, [text]) !== undefined || (sought !== "" && text.toLowerCase().includes(sought.toLowerCase()));
  const alike = elements.filter((element) => [nameOf(element), ...textsOf(element)].filter(Boolean).some(isAlike));
  const ofRole = target.type === "role" ? elements.filter(({ role }) => rolesNamed(target.role).includes(role)) : [];
  const near = (alike.length > 0 ? alike : ofRole).slice(0, MOST_NAMED);
  return near.length > 0 ? `nearest: ${near.map(described).join(", ")}` : undefined;
}
