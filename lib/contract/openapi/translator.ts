/** What the rules made from a schema may ask of the validator that runs them. */
import type { Json } from "../../core/json.ts";
import { type Anchors, nested } from "./dynamic.ts";
import type { SpecNode } from "./node.ts";
import type { Violation } from "./violation.ts";

/** Which way a value travels, which decides `readOnly` and `writeOnly`. */
export type Direction = "request" | "response" | "plain";

export interface Translator {
  direction: Direction;
  /** Checks a value against another schema. `passed` holds the anchors met since the last such call. */
  descend(schema: SpecNode, value: Json, passed?: Anchors): Violation[];
  /** The dynamic anchors in force. Only a running rule may ask, since they depend on the way that the value took. */
  anchors(): Anchors;
  knowsFormat(name: string): boolean;
  /** Reports that a running rule could not judge its value. */
  unchecked(reason: string): void;
}

/** The translator for the inside of `schema`, where the dynamic anchors of its resource count too. */
export function entering(schema: SpecNode, by: Translator): Translator {
  const own = schema.file.dynamicAnchors(schema);
  if (own.size === 0) return by;
  return {
    ...by,
    descend: (other, value, passed) => by.descend(other, value, passed ? nested(own, passed) : own),
    anchors: () => nested(by.anchors(), own),
  };
}
