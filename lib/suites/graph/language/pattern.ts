/** The syntax of template text: `{{name}}`, `{{?a|b}}…{{/a|b}}` and `{{#list}}…{{/list}}`. `render.ts` fills it. */
import { problem } from "../../../core/diagnostic.ts";
import { limit, overLimit } from "../../../core/limits.ts";

export type Piece =
  | string
  | { kind: "placeholder"; name: string }
  | { kind: "conditional" | "iteration"; name: string; body: Piece[] };

export type Pattern = readonly Piece[];

const TAG = /\{\{([?#/]?)([^{}]*)\}\}/g;

export function parsePattern(text: string): Pattern {
  const open = [{ tag: "", name: "", body: [] as Piece[] }];
  let at = 0;
  const refuse = (message: string): never => {
    throw problem("bad-template", message);
  };
  for (const { 0: tag, 1: sign, 2: name, index } of text.matchAll(TAG)) {
    const top = open.at(-1)!;
    if (index > at) top.body.push(text.slice(at, index));
    at = index + tag.length;
    if (name.trim() === "") refuse(`${tag} names no input`);
    if (sign === "") top.body.push({ kind: "placeholder", name: name.trim() });
    else if (/\s/.test(name)) refuse(`the block tag ${tag} may hold no spaces`);
    else if (sign !== "/") {
      const body: Piece[] = [];
      top.body.push({ kind: sign === "?" ? "conditional" : "iteration", name, body });
      if (open.push({ tag, name, body }) > limit("NESTING")) throw overLimit("NESTING", "the template");
    } else if (top.name === name) open.pop();
    else refuse(open.length > 1 ? `${tag} comes while ${top.tag} is still open` : `${tag} closes no block`);
  }
  if (open.length > 1) refuse(`${open.at(-1)!.tag} is never closed; end it with {{/${open.at(-1)!.name}}}`);
  if (at < text.length) open[0].body.push(text.slice(at));
  return open[0].body;
}

/** The input whose placeholder is the whole of the text. */
export function solePlaceholder(pattern: Pattern): string | undefined {
  const [piece] = pattern;
  return pattern.length === 1 && typeof piece !== "string" && piece.kind === "placeholder" ? piece.name : undefined;
}

export interface Use {
  name: string;
  /** `gate` only decides whether a block is rendered. */
  as: "value" | "list" | "gate";
  /** It sits in a conditional block. */
  guarded: boolean;
}

/** Every mention of an input. */
export function usesIn(pattern: Pattern, guarded: boolean = false): Use[] {
  return pattern.flatMap((piece): Use[] => {
    if (typeof piece === "string") return [];
    if (piece.kind === "placeholder") {
      return /^[.@]/.test(piece.name) ? [] : [{ name: piece.name, as: "value", guarded }];
    }
    if (piece.kind === "iteration") return [{ name: piece.name, as: "list", guarded }, ...usesIn(piece.body, guarded)];
    return [...piece.name.split("|").map((name): Use => ({ name, as: "gate", guarded })), ...usesIn(piece.body, true)];
  });
}
