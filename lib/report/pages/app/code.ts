/** Bodies, values and source lines. JSON is laid out from its text, so digits survive and a cut body still reads. */
import type { Place } from "../../../core/place.ts";
import type { BodyView } from "../views/body.ts";
import { type Child, el, fill, h } from "./dom.ts";
import { button, copyButton, empty, saveFile } from "./parts.ts";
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

function content({ kind, text, cut, size, data }: BodyView, isRaw: boolean = false): Child {
  if (kind === "image") return data ? h("figure", el("img", { src: data, alt: "The body" })) : empty("A large image.");
  if (kind === "binary") return empty("Not text.");
  const rest = cut &&
    empty(
      `This is the start of ${sizeText(size)}. `,
      isReport ? "aat run show prints the rest." : "Download it, or select a part by its path.",
    );
  return [h("pre.code", kind === "json" && !isRaw ? laidOut(text) : text), rest];
}

/** A report has no server to ask, so it can save only a body that it holds whole. */
function downloadButton({ kind, text, cut, data, extension }: BodyView, address: string | undefined): Child {
  if (address && !isReport) return el("a.button", { href: `/api${address}`, download: true }, "Download");
  const name = `body.${extension}`;
  if (data) return el("a.button", { href: data, download: name }, "Download");
  const isWhole = !cut && (kind === "json" || kind === "text");
  return isWhole && button("Download", () => saveFile(new Blob([text]), name));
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
  let isRaw = false;
  const layout = button("As sent", () => {
    isRaw = !isRaw;
    layout.ariaPressed = String(isRaw);
    fill(shown, content(view, isRaw));
  });
  const tools = h(
    "div.tools",
    h("h3", "Body"),
    h("span.dim", sizeText(view.size), view.charset && ` · ${view.charset}`),
    isServed && view.kind === "json" &&
      el("input", { placeholder: "Path, such as items.0.id", "aria-label": "GJSON path", onchange }),
    view.kind === "json" && layout,
    !view.cut && view.text && copyButton("Copy", () => view.text),
    downloadButton(view, address),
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

/** A message of a stream, which opens laid out if it is long JSON. */
export function messageText(text: string): Child {
  try {
    JSON.parse(text);
  } catch {
    return h("code", text);
  }
  return text.length <= LONGEST_INLINE
    ? h("code", text)
    : folded(h("code", `${text.slice(0, LONGEST_INLINE)}…`), () => h("pre.code", laidOut(text)));
}
