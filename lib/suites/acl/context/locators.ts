/** A kit's locators as the targets of a suite. */
import type { Target } from "../suite/action.ts";
import type { NodeLocator } from "./protocol.ts";

export function targetOf(locator: NodeLocator): Target {
  if (locator.type === "css") return { type: "css", selector: locator.value };
  if (locator.type === "role") return { type: "role", role: locator.role, name: locator.name };
  if (locator.type === "text") return { type: "text", value: locator.value, exact: true };
  return { type: locator.type, value: locator.value };
}
