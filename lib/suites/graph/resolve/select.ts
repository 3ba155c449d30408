/** Picks one element of a list output. */
import { compareNumbers } from "../../../core/decimal.ts";
import { messageOf, problem } from "../../../core/diagnostic.ts";
import { isNumber, isObject, type Json, own } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { counted, showValue } from "../../../core/text.ts";
import { holds } from "../../../expr/evaluate.ts";
import { parsePredicate } from "../../../expr/parse.ts";
import { type Context, dataScope } from "../../../expr/scope.ts";
import { kindName } from "../../../expr/values.ts";
import { fromDollarPath, gjson } from "../../../query/gjson/mod.ts";
import type { Selection } from "../../../run/record.ts";
import type { Output } from "../format/node.ts";
import { coerce } from "../format/types.ts";
import type { Select, STRATEGY_NAMES } from "../format/value.ts";

function refuse(message: string): never {
  throw problem("selection-failed", message);
}

/** A field of an element: its own key, else the path that the graph declares for it, else a GJSON path. */
export function elementField(element: Json, field: string, output: Output | undefined): Json {
  const path = output?.elementFields?.find(({ name }) => name === field)?.path;
  const direct = isObject(element) ? own(element, field) : undefined;
  const lookUp = (at: string): Json | undefined => gjson(JSON.stringify(element), fromDollarPath(at));
  const value = [path ? lookUp(path) : undefined, direct].find((one) => one !== undefined) ?? lookUp(field);
  if (value !== undefined) return value;
  const has = isObject(element) ? `fields: ${Object.keys(element).join(", ")}` : `it is a ${kindName(element)}`;
  return refuse(`the element has no field "${field}" (${has})`);
}

interface Selecting {
  select: Select;
  output?: Output;
  random(): Random;
}

type Choice = { index: number } & Partial<Selection>;

function extreme(sign: 1 | -1) {
  return (items: Json[], { select, output }: Selecting): Choice => {
    const sortField = select.sortField ?? select.field ?? "";
    const values = items.map((item) => {
      const value = coerce(elementField(item, sortField, output), "float");
      return isNumber(value)
        ? value
        : refuse(`${select.strategy} compares numbers, but an element's ${sortField} is ${showValue(value)}`);
    });
    const sortValue = values.reduce((best, value) => (compareNumbers(value, best) * sign > 0 ? value : best));
    const ties = values.filter((value) => compareNumbers(value, sortValue) === 0).length;
    if (ties > 1 && select.onTie === "fail") {
      refuse(`${ties} elements tie at ${sortField} ${sortValue}, and onTie is fail`);
    }
    return {
      index: values.indexOf(sortValue),
      sortField,
      sortValue,
      ties: ties > 1 ? ties : undefined,
      onTie: select.onTie,
    };
  };
}

const STRATEGIES: Record<typeof STRATEGY_NAMES[number], (items: Json[], context: Selecting) => Choice> = {
  first: () => ({ index: 0 }),
  match: () => ({ index: 0 }),
  last: (items) => ({ index: items.length - 1 }),
  random: (items, { random }) => ({ index: random().below(items.length) }),
  index: (items, { select: { index = 0 } }) =>
    index < items.length ? { index } : refuse(`index ${index} is out of range for ${counted(items.length, "element")}`),
  min: extreme(-1),
  max: extreme(1),
};

/** The positions of the elements that pass. Once `match` has its hit, an element that cannot be judged is passed over. */
function filtered(list: Json[], filter: string, isMatch: boolean, scope: Context): number[] {
  const predicate = parsePredicate(filter);
  const kept: number[] = [];
  list.forEach((element, index) => {
    try {
      if (!isObject(element)) refuse(`a filter reads maps, not a ${kindName(element)}`);
      if (holds(predicate, dataScope(element), scope)) kept.push(index);
    } catch (thrown) {
      if (!isMatch || kept.length === 0) refuse(`the filter ${filter} fails on element ${index}: ${messageOf(thrown)}`);
    }
  });
  return kept.length > 0 ? kept : refuse(`none of the ${counted(list.length, "element")} matches the filter ${filter}`);
}

export interface Picked {
  element: Json;
  how: Omit<Selection, "inputName" | "sourceNode" | "sourceField">;
}

export function selectElement(list: Json, context: Selecting, scope: Context): Picked {
  if (!Array.isArray(list)) return refuse(`it is ${showValue(list)}, not a list`);
  if (list.length === 0) refuse("the list is empty");
  const { filter, strategy = filter ? "match" : "first" } = context.select;
  const positions = filter ? filtered(list, filter, strategy === "match", scope) : undefined;
  const items = positions?.map((position) => list[position]) ?? list;
  const { index, ...rest } = STRATEGIES[strategy](items, context);
  const selectedIndex = strategy === "match" && positions ? positions[0] : index;
  const how = { sourceSize: list.length, filterExpr: filter, filteredSize: positions?.length, strategy, selectedIndex };
  return { element: items[index], how: { ...how, ...rest } };
}
