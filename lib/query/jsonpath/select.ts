/** The selectors and segments of RFC 9535, as functions from nodes to nodes. */
import { isObject, type Json } from "../../core/json.ts";
import { KEPT, type Spend } from "../budget.ts";

/** A value and the way to it. The root has no parent. */
export interface JsonNode {
  value: Json;
  parent?: JsonNode;
  key?: string | number;
}

export interface Scope {
  root: JsonNode;
  spend: Spend;
}

export type Selector = (node: JsonNode, scope: Scope) => JsonNode[];

export const children = (parent: JsonNode): JsonNode[] => {
  const { value } = parent;
  if (Array.isArray(value)) return value.map((value, key) => ({ value, parent, key }));
  return isObject(value) ? Object.keys(value).map((key) => ({ value: value[key], parent, key })) : [];
};

export const named = (key: string): Selector => (parent) =>
  isObject(parent.value) && Object.hasOwn(parent.value, key) ? [{ value: parent.value[key], parent, key }] : [];

export const indexed = (index: number): Selector => (parent) => {
  if (!Array.isArray(parent.value)) return [];
  const key = index < 0 ? parent.value.length + index : index;
  return key >= 0 && key < parent.value.length ? [{ value: parent.value[key], parent, key }] : [];
};

export const sliced = (start: number | undefined, end: number | undefined, step: number): Selector => (parent) => {
  const list = parent.value;
  if (!Array.isArray(list) || step === 0) return [];
  const low = step > 0 ? 0 : -1;
  const high = low + list.length;
  const place = (index: number) => Math.min(Math.max(index < 0 ? list.length + index : index, low), high);
  const stop = end === undefined ? (step > 0 ? high : low) : place(end);
  const found: JsonNode[] = [];
  let key = start === undefined ? (step > 0 ? low : high) : place(start);
  for (; step > 0 ? key < stop : key > stop; key += step) found.push({ value: list[key], parent, key });
  return found;
};

export interface Segment {
  descendant: boolean;
  selectors: Selector[];
}

export function applySegments(segments: Segment[], start: JsonNode, scope: Scope): JsonNode[] {
  let nodes = [start];
  for (const { descendant, selectors } of segments) {
    const pending = nodes.reverse();
    nodes = [];
    for (let node = pending.pop(); node; node = pending.pop()) {
      for (const selector of selectors) {
        const found = selector(node, scope);
        scope.spend(1 + found.length * KEPT);
        for (const each of found) nodes.push(each);
      }
      if (!descendant) continue;
      for (const child of children(node).reverse()) pending.push(child);
    }
  }
  return nodes;
}
