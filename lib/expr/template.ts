/** The syntax of a template's text: `{{input}}`, `{{?a|b}}…{{/a|b}}` and `{{#list}}…{{/list}}`. */
import { limit, overLimit } from "../core/limits.ts";
import { Mistake } from "./mistake.ts";
import { cached, parsePlaceholder } from "./parse.ts";
import { readsOf } from "./reads.ts";
import type { Expression, ExpressionOf, Located, TextParts } from "./tree.ts";

const TAG = /\{\{([?#/]?)([^{}]*)\}\}/g;

/** An input may be called nearly anything, such as `page[size]`. So only these marks make a placeholder an expression. */
const IS_EXPRESSION = /^(?:env|inputs)\.|\w\(|["']|\s[-+*/%?]\s/;

interface OpenSection {
  tag: string;
  name: string;
  at: Located;
  parts: (string | Expression)[];
}

export const parseTemplate = cached((text): ExpressionOf<"text"> => {
  const open: OpenSection[] = [];
  const whole: (string | Expression)[] = [];
  let read = 0;
  for (const { 0: tag, 1: sign, 2: name, index } of text.matchAll(TAG)) {
    const section = open.at(-1);
    const siblings = section?.parts ?? whole;
    const at = { start: index, end: index + tag.length };
    const refuse = (message: string): never => {
      throw new Mistake("bad-template", message, at);
    };
    if (index > read) siblings.push(text.slice(read, index));
    read = at.end;
    if (name.trim() === "") refuse(`${tag} names no input`);
    if (sign === "") {
      const inner = { start: at.start + 2, end: at.end - 2 };
      const input: Expression = { kind: "input", name: name.trim(), ...inner };
      siblings.push(IS_EXPRESSION.test(name.trim()) ? parsePlaceholder(text, inner) : input);
    } else if (/\s/.test(name)) refuse(`the block tag ${tag} may hold no spaces`);
    else if (sign !== "/") {
      const parts: (string | Expression)[] = [];
      if (sign === "?") siblings.push({ kind: "conditional", names: name.split("|"), parts, ...at });
      else siblings.push({ kind: "iteration", name, parts, ...at });
      open.push({ tag, name, at, parts });
      if (open.length >= limit("NESTING")) throw overLimit("NESTING", "the template");
    } else if (section?.name === name) open.pop();
    else refuse(section ? `${tag} comes while ${section.tag} is still open` : `${tag} closes no block`);
  }
  const unclosed = open.at(-1);
  if (unclosed) {
    const message = `${unclosed.tag} is never closed; end it with {{/${unclosed.name}}}`;
    throw new Mistake("bad-template", message, unclosed.at);
  }
  if (read < text.length) whole.push(text.slice(read));
  return { kind: "text", parts: whole, start: 0, end: text.length };
});

/** Whether a placeholder's name is `.`, `.field` or `@index`, which read the element of an iteration. */
export function namesElement(name: string): boolean {
  return /^[.@]/.test(name);
}

/** One mention of an input in a template. */
export interface InputUse {
  name: string;
  /** A `gate` only decides whether a block is rendered. */
  as: "value" | "list" | "gate";
  /** It sits in a conditional block. */
  guarded: boolean;
}

export function inputUses(parts: TextParts, guarded: boolean = false): InputUse[] {
  return parts.flatMap((part): InputUse[] => {
    if (typeof part === "string") return [];
    if (part.kind === "iteration") return [{ name: part.name, as: "list", guarded }, ...inputUses(part.parts, guarded)];
    if (part.kind === "conditional") {
      return [...part.names.map((name): InputUse => ({ name, as: "gate", guarded })), ...inputUses(part.parts, true)];
    }
    const names = readsOf(part).flatMap(({ name, field }) => {
      if (field && name === "env") return [];
      return field && name === "inputs" ? [field] : [name];
    });
    return names.filter((name) => !namesElement(name)).map((name) => ({ name, as: "value", guarded }));
  });
}
