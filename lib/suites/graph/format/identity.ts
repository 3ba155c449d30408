/** `as`: who sends a request. */
import { type Dictionary, either, mapOf, record, refine, required, type Shape, text } from "../../../core/shape/mod.ts";
import { checkPlaceholderSyntax } from "./checked.ts";

/** An identity of the environment or `anonymous`, or else the headers that prove who is calling. */
export type Identity = string | { headers: Dictionary<string> };

export const ANONYMOUS = "anonymous";

const header = refine(text, (value, node, problems) => {
  checkPlaceholderSyntax(node, problems);
  return value;
});

export const identity: Shape<Identity> = either<Identity>({
  scalar: text,
  map: record("as", { headers: required(mapOf(header), "Sent in place of the environment's credential.") }),
});
