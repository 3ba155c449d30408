/** Bodies, values and source lines. JSON is laid out from its text, so digits survive and a cut body still reads. */
import type { Place } from "../../../core/place.ts";
import type { BodyView } from "../views/step.ts";
import { type Child, el, fill, h } from "./dom.ts";
import { copyButton, empty } from "./parts.ts";
import { ask, isReport } from "./source.ts";

const TOKEN = /("(?:[^"\\]|\\.)*"?)(\s*:)?|(\{\s*\}|\[\s*\])|([{[])|([}\]])|(,)|([^\s"{}[\],]+)/g;
const MOST_COLOURED = 6000;
const DEEPEST = 40;

function laidOut(text: string): Child[] {
  const pieces: Child[] = [];
  let depth = 0;
  let plain = "";
  let coloured = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.max(0, Math.min(depth, DEEPEST)))}`;
  for (const [token, string, colon, , open, close, comma, word] of text.matchAll(TOKEN)) {
    if ((string || word) && coloured++ < MOST_COLOURED) {
      const valueClass = string ? "string" : "literal";
      pieces.push(plain, h(`span.${colon ? "key" : valueClass}`, string ?? word));
      plain = colon ? ": " : "";
      continue;
    }
    if (open) depth++;
    if (close) depth--;
    if (close) plain += newLine() + token;
    else if (open || comma) plain += token + newLine();
    else plain += colon ? `${string}: ` : token;
  }
  return [pieces, plain];
}

export function json(value: unknown): HTMLElement {
  return h("pre.code", laidOut(JSON.stringify(value) ?? ""));
}

const LONGEST_INLINE = 80;

/** A value in a table: short ones as they are, long ones folded. */
export function value(data: unknown): Child {
  const text = JSON.stringify(data);
  if (text === undefined) return undefined;
  if (text.length <= LONGEST_INLINE) return h(`code.${typeof data === "string" ? "string" : "literal"}`, text);
  return folded(h("code", `${text.slice(0, LONGEST_INLINE)}…`), () => json(data));
}

/** What is inside is made when it is first opened. */
export function folded(summary: Child, inside: () => Child): HTMLElement {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => details.append(h("div", inside())), { once: true });
  return details;
}

function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1 << 20 ? `${(bytes / 1024).toFixed(1)} kB` : `${(bytes / (1 << 20)).toFixed(1)} MB`;
}

function content({ kind, text, cut, size }: BodyView): Child {
  if (kind === "binary") return empty("Not text.");
  const rest = cut &&
    empty(
      `This is the start of ${sizeText(size)}. `,
      isReport ? "aat run show prints the rest." : "Download it, or select a part by its path.",
    );
  return [h("pre.code", kind === "json" ? laidOut(text) : text), rest];
}

/** `address` is where the server has the whole body. */
export function body(view: BodyView | undefined, address?: string): Child {
  if (!view) return empty("No body.");
  const shown = h("div", content(view));
  const isServed = address && !isReport;
  const onchange = async ({ target }: Event): Promise<void> => {
    const path = (target as HTMLInputElement).value.trim();
    const found = path
      ? await ask<BodyView>(`${address}&path=${encodeURIComponent(path)}`).catch((thrown: Error) => thrown)
      : view;
    if (found instanceof Error) fill(shown, empty(found.message));
    else fill(shown, found.size === 0 ? empty("Nothing has that path.") : content(found));
  };
  const tools = h(
    "div.tools",
    h("h3", "Body"),
    h("span.dim", sizeText(view.size)),
    isServed && view.kind === "json" &&
      el("input", { placeholder: "Path, such as items.0.id", "aria-label": "GJSON path", onchange }),
    !view.cut && view.kind !== "binary" && copyButton("Copy", () => view.text),
    isServed && el("a.button", { href: `/api${address}`, download: true }, "Download"),
  );
  return [tools, shown];
}

/** The user's own line, with the part at fault marked. */
export function place({ file, line, column, excerpt, excerptColumn = 1, width = 1 }: Place): HTMLElement {
  const at = Math.max(0, column - excerptColumn);
  const text = excerpt &&
    h(
      "pre",
      h("span.dim", `${line}  `),
      excerpt.slice(0, at).trimStart(),
      h("mark", excerpt.slice(at, at + width)),
      excerpt.slice(at + width),
    );
  return h("div.place", h("span.dim", `${file}:${line}:${column}`), text);
}
