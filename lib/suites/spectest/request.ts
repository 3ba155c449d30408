/** Builds a step's request. */
import { locating } from "../../core/diagnostic.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { RequestBuilder } from "../../request/mod.ts";
import { requestFrom } from "../../transport/built.ts";
import type { Request } from "../../transport/message.ts";
import { splitCall } from "./call.ts";
import type { StepFile } from "./format.ts";
import { filledAddress, filledHeader, filledValue, type Lookup } from "./placeholders.ts";
import { baseUrlOf, type Targets } from "./targets.ts";

export function requestOf(step: StepFile, targets: Targets, lookup: Lookup): Request {
  const { method, alias, path } = splitCall(step.call);
  const builder = new RequestBuilder(method);
  for (const [name, text] of Object.entries(step.headers ?? {})) {
    locating(spanOf(step.headers, name), () => builder.setHeader(name, filledHeader(text, lookup)));
  }
  const { body = null } = step;
  if (body !== null) {
    locating(spanOf(step, "body"), () => builder.setBody({ kind: "json", value: filledValue(body, lookup) }));
  }
  return locating(spanOf(step, "call"), () => {
    const address = filledAddress(path, lookup);
    const isWholeUrl = alias === undefined && /^https?:\/\//i.test(address);
    return requestFrom(builder.finish(isWholeUrl ? "" : baseUrlOf(alias, targets), address));
  });
}
