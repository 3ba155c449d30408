/** Writes YAML that reads back as the same value, here and under YAML 1.1, with numbers' digits intact. */
import { ExactNumber } from "../json.ts";
import { plainValue } from "./node.ts";

const SAFE_PLAIN = /^[\p{L}_/$][\p{L}\p{N}_/$.\-+ @()=:,'?[\]{}&*<>;]*$/u;
const YAML_1_1_WORD = /^(?:y|n|yes|no|on|off)$/i;
// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\p{Surrogate}]/gu;

function quoted(text: string): string {
  return JSON.stringify(text).replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function inline(text: string, inFlow: boolean): string {
  const plain = SAFE_PLAIN.test(text) && !/: |[: ]$/.test(text) && !YAML_1_1_WORD.test(text) &&
    plainValue(text) === text && !(inFlow && /[,[\]{}?:]/.test(text));
  if (plain) return text;
  const single = text.includes('"') && !/['\n\t]/.test(text) && text.search(UNPRINTABLE) < 0;
  return single ? `'${text}'` : quoted(text);
}

function isScalar(value: unknown): boolean {
  return typeof value !== "object" || value === null || value instanceof ExactNumber;
}

function scalar(value: unknown, inFlow: boolean): string {
  return typeof value === "string" ? inline(value, inFlow) : String(value ?? null);
}

/** A value as it follows `key:` or `-`, starting with its space or line break. */
function nested(value: unknown, indent: string, afterDash: boolean): string {
  if (typeof value === "string" && /^\S[^\n]*\n/.test(value) && !/\s\n$|[^\S\n]$/.test(value)) {
    const lines = value.replace(/\n$/, "").split("\n").map((line) => line && indent + line);
    if (value.search(UNPRINTABLE) < 0) return ` |${value.endsWith("\n") ? "" : "-"}\n${lines.join("\n")}`;
  }
  if (isScalar(value)) return ` ${scalar(value, false)}`;
  if (Array.isArray(value) && value.every(isScalar)) {
    const flow = ` [${value.map((item) => scalar(item, true)).join(", ")}]`;
    if (flow.length <= 80) return flow;
  }
  const lines = Array.isArray(value)
    ? value.map((item) => `-${nested(item, `${indent}  `, true)}`)
    : Object.entries(value as object).filter(([, item]) => item !== undefined).map(([key, item]) => {
      const name = inline(key, false);
      // A key on the line of its value may be 1024 characters at most.
      return `${name.length > 1000 ? `? ${name}\n${indent}` : name}:${nested(item, `${indent}  `, false)}`;
    });
  if (lines.length === 0) return " {}";
  return (afterDash ? " " : `\n${indent}`) + lines.join(`\n${indent}`);
}

/** One document. Keys whose value is `undefined` are left out. */
export function toYaml(value: unknown): string {
  return `${isScalar(value) ? scalar(value, false) : nested(value, "", true).slice(1)}\n`;
}
