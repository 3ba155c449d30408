/** Checks what a page's bridge answers, since any script of the page can play the bridge. */
import { messageOf } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import {
  anyObject,
  boolean,
  decodeJson,
  integerFrom,
  type Keys,
  listOf,
  number,
  openObject,
  type Shape,
  string,
} from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import { webProblem } from "../../../transport/browser/failure.ts";
import type { ContextSnapshot } from "./protocol.ts";

export const RECT = openObject({ "x y width height": number });
export const VIEWPORT = openObject({ "width height dpr": number });

const NODE_KEYS: Keys = {
  "id tag parentId? componentId? role? name? text? testId?": string,
  "geometry?": openObject({ "viewport document": RECT }),
  state: openObject({ visible: boolean }),
  locators: listOf(openObject({ "type value? role? name?": string })),
};
export const NODE: Shape<unknown> = openObject(NODE_KEYS);

const SNAPSHOT = openObject({
  "protocol sdkVersion nextCursor?": string,
  revision: integerFrom(1),
  page: openObject({
    "id url route title": string,
    ready: boolean,
    viewport: VIEWPORT,
    scroll: openObject({ "x y": number }),
  }),
  components: listOf(openObject({ "id name": string, ready: boolean })),
  nodes: listOf(NODE),
  facts: anyObject,
  truncated: boolean,
});

/** Why `value` does not have the shape, if it does not. */
export function misfit(shape: Shape<unknown>, value: unknown): string | undefined {
  try {
    decodeJson(shape, (value ?? null) as Json);
  } catch (thrown) {
    return shorten(messageOf(thrown).split("\n")[0], 200);
  }
}

export function checkedSnapshot(value: unknown): ContextSnapshot {
  const reason = misfit(SNAPSHOT, value);
  if (reason === undefined) return value as ContextSnapshot;
  throw webProblem("page_context_invalid", `the page's bridge gave a malformed snapshot: ${reason}`);
}
