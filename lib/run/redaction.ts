/** Hides credentials in whatever leaves a run. It sits before the listeners, so no output can forget it. */
import { ExactNumber, isObject } from "../core/json.ts";
import { isSensitiveHeader, isSensitiveName, REDACTED, type Secrets } from "../core/secrets.ts";
import { fromByteString, toByteString } from "../core/text.ts";
import { Body } from "../transport/body.ts";
import type { StepRecord } from "./record.ts";

const HEADER_KEYS = new Set(["headers", "trailers"]);
/** Keys of our own that hold names, never data. A password such as `demo` must not rename a step. */
const NAME_KEYS = new Set(
  ("type kind phase stepId node parent cleanupFor runId planName language outcome method inputName source " +
    "fromStep fromOutput environment file version").split(" "),
);
/** Keys of our own whose content is the user's or the API's. */
const DATA_KEYS = new Set(["inputs", "outputs", "values", "value", "rawValue", "finalValue", "expected", "actual"]);
/** Large parts of our own that hold no headers, and so nothing to hide while no secret is known. */
const HEADERLESS_KEYS = new Set(["execution", "resolutions", "validation", "source"]);

const JSON_FIELD = /(?<!\\)("((?:[^"\\]|\\.)*)"\s*:\s*)("(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*)/g;
const FORM_FIELD = /(?<=^|[?&;\s])([\w.[\]%-]+)=[^&#\s"']+/g;
const XML_FIELD = /(<([\w:.-]+)(?:\s[^<>]*)?>)[^<>]+(?=<\/)/g;

/** Hides the values of sensitively named fields in text that may be a URL, a form, XML or a piece of JSON. */
function hideFieldsInText(text: string): string {
  if (!isSensitiveName(text) && !/pass|bearer|auth/i.test(text)) return text;
  return text
    .replace(JSON_FIELD, (whole, start, name) => (isSensitiveName(name) ? `${start}"${REDACTED}"` : whole))
    .replace(FORM_FIELD, (whole, name) => (isSensitiveName(name) ? `${name}=${REDACTED}` : whole))
    .replace(XML_FIELD, (whole, start, name) => (isSensitiveName(name) ? start + REDACTED : whole));
}

export class Redactor {
  /** `byName` adds the second policy: hide whatever is under a name such as `password` or `token`. */
  constructor(readonly secrets: Secrets, readonly byName: boolean = false) {}

  text(text: string): string {
    const hidden = this.secrets.hide(text);
    return this.byName ? hideFieldsInText(hidden) : hidden;
  }

  /** Redacts a record or an event. What needs no change is shared with the original. */
  record<T>(value: T): T {
    return this.#walk(value, false, false) as T;
  }

  /** Redacts the user's or the API's data, in which every key is theirs. */
  data<T>(value: T): T {
    return this.#walk(value, true, false) as T;
  }

  body(body: Body): Body {
    if (this.secrets.size === 0 && !this.byName) return body;
    const isWalked = this.byName && body.shallowJson !== undefined;
    if (isWalked) {
      const hidden = this.data(body.json);
      if (hidden !== body.json) body = new Body(JSON.stringify(hidden));
    }
    if (body.isText) {
      const hidden = isWalked ? this.secrets.hide(body.text) : this.text(body.text);
      return hidden === body.text ? body : new Body(hidden);
    }
    const bytes = toByteString(body.bytes);
    const hidden = this.secrets.hide(bytes);
    return hidden === bytes ? body : new Body(fromByteString(hidden));
  }

  /** Registers the values that the second policy hides, so that they stay hidden when passed on under another name. */
  learn(data: unknown, sensitive: boolean = false): void {
    if (typeof data === "string" && sensitive) this.secrets.suspect(data);
    else if (Array.isArray(data)) { for (const item of data) this.learn(item, sensitive); }
    else if (isObject(data)) { for (const key in data) this.learn(data[key], isSensitiveName(key)); }
  }

  /** Learns from all that a step sent and got. */
  learnStep({ inputs, outputs, request, response }: StepRecord): void {
    this.learn([inputs, outputs, request?.body?.shallowJson, response?.body?.shallowJson]);
  }

  #walk(value: unknown, isData: boolean, isHeaders: boolean): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null || value instanceof ExactNumber) return value;
    if (value instanceof Body) return this.body(value);
    const source = value as Record<string, unknown>;
    let copy: Record<string, unknown> | undefined;
    for (const key in source) {
      const next = this.#field(source, key, isData, isHeaders);
      if (next === source[key]) continue;
      copy ??= Array.isArray(value) ? [...value] as unknown as Record<string, unknown> : { ...source };
      copy[key] = next;
    }
    return copy ?? value;
  }

  #field(source: Record<string, unknown>, key: string, isData: boolean, isHeaders: boolean): unknown {
    const item = source[key];
    if (item === undefined || item === null || typeof item === "boolean") return item;
    if (isHeaders && isSensitiveHeader(key)) return REDACTED;
    if (this.byName) {
      // A resolution, a check and a displayed output keep a value apart from its name.
      const name = isData || isHeaders ? key : DATA_KEYS.has(key) && (source.inputName ?? source.name ?? source.path);
      if (typeof name === "string" && isSensitiveName(name)) return REDACTED;
    }
    if (!isData && typeof item === "string" && NAME_KEYS.has(key)) return item;
    const holdsData = isData || DATA_KEYS.has(key);
    if (
      this.secrets.size === 0 && !this.byName && (holdsData || typeof item !== "object" || HEADERLESS_KEYS.has(key))
    ) return item;
    return this.#walk(item, holdsData, !isData && HEADER_KEYS.has(key));
  }
}
