/** How a list is paged: which inputs do it, and where a response says what comes next. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { wordsOf } from "../../../contract/resources/mod.ts";
import { isNumber, toDouble } from "../../../core/json.ts";
import type { Endpoint, EndpointInput } from "./endpoint.ts";

export interface Paging {
  style: "page" | "offset" | "cursor";
  position: EndpointInput;
  /** The position of the first page. A cursor has none. */
  first?: number;
  size?: EndpointInput;
}

const SIZE = /^(?:page)?(?:limit|perpage|size|count|max|maxresults|maxitems|take|top|first|rows|length|pagelen)$/;
const STYLES: Record<Paging["style"], RegExp> = {
  cursor: /^(?:page|next|nextpage|continuation|start|starting)?(?:cursor|token|after|afterid|marker|continue|next)$/,
  offset: /^(?:page)?(?:offset|skip|start|startindex|startat)$/,
  page: /^(?:p|page|pagenumber|pagenum|pageno|pageindex)$/,
};

function firstPosition(style: Paging["style"], { field, schema }: EndpointInput): number | undefined {
  if (style === "cursor") return undefined;
  const usual = schema && factsOf(schema).default;
  const declared = isNumber(usual) ? usual : field?.min;
  if (declared !== undefined) return toDouble(declared);
  return style === "page" ? 1 : 0;
}

export function pagingOf({ inputs }: Endpoint): Paging | undefined {
  const named = (pattern: RegExp): EndpointInput | undefined =>
    inputs.find(({ place, keys, link }) => place === "query" && !link && pattern.test(wordsOf(keys[0]).join("")));
  for (const style of ["cursor", "offset", "page"] as const) {
    const position = named(STYLES[style]);
    if (position) return { style, position, first: firstPosition(style, position), size: named(SIZE) };
  }
  return undefined;
}
