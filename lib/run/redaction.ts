/** Hides secrets in whatever leaves a run. It sits before the listeners, so no output can forget it. */
import { ExactNumber, isNumber, isObject } from "../core/json.ts";
import { REDACTED, type Secrets, SHORTEST_SEARCHED } from "../core/secrets.ts";
import { findSecretFields, type SecretField } from "../core/sensitive/fields.ts";
import { describesSecret, holdsSecrets, isReference, isSecretField, isSecretNumber } from "../core/sensitive/names.ts";
import { fromByteString, toByteString } from "../core/text.ts";
import { Body } from "../transport/body.ts";
import type { Request, Response } from "../transport/message.ts";
import { contentOf, type StreamMessage } from "../transport/stream/stream.ts";

/**
 * Whose keys an object has.
 * - `record`: ours.
 * - `plan`: a file's, some ours and some the user's.
 * - `data`: the user's or the API's.
 * - `secret`: the same, under a name such as `credentials`.
 */
type Keys = "record" | "plan" | "headers" | "data" | "secret";

/** What lies under some keys of ours. */
const CONTENTS = new Map<string, Keys>([
  ...["headers", "trailers"].map((key) => [key, "headers"] as const),
  ...["plan", "instantiatedPlan"].map((key) => [key, "plan"] as const),
  ...["inputs", "outputs", "values", "send", "vars", "value", "rawValue", "finalValue", "tried", "expected", "actual"]
    .map((key) => [key, "data"] as const),
]);

/** Keys of ours that hold names, never data. A password such as `demo` must not rename a step. */
const NAME_KEYS = new Set(
  ("type kind phase stepId node parent cleanupFor via runId planName language outcome method inputName source " +
    "fromStep fromOutput environment file version startTime timestamp").split(" "),
);

/** In a refusal, `"password": "is too short"` tells what is wrong with the field, and is no secret. */
function isComplaint(status: number, { value }: SecretField): boolean {
  return status >= 400 && /^[\p{L}\d.,:;!'"()]+(?: [\p{L}\d.,:;!'"()-]+)+$/u.test(value);
}

/** A body as text. Bytes that are not UTF-8 are one character each, so that they can be put back. */
function textOf(body: Body): string {
  return body.isText ? body.text : toByteString(body.bytes);
}

function withoutFields(text: string, fields: readonly SecretField[]): string {
  let hidden = "";
  let copied = 0;
  for (const { start, end, isNumber } of fields) {
    hidden += text.slice(copied, start) + (isNumber ? `"${REDACTED}"` : REDACTED);
    copied = end;
  }
  return hidden + text.slice(copied);
}

export class Redactor {
  /** A body is searched once, for learning and for hiding. */
  #bodyFields = new WeakMap<Body, SecretField[]>();

  /** With `byName` off, only credentials are hidden, and not what merely lies under a name such as `password`. */
  constructor(readonly secrets: Secrets, readonly byName: boolean = true) {}

  /** Registers the secrets in the user's or the API's data, so that they stay hidden when passed on under another name. */
  learn(data: unknown, name: string = "", keys: Keys = "data"): void {
    if (!this.byName) return;
    if (typeof data === "string" || isNumber(data)) {
      if (this.#isSecretValue(name, data, keys)) this.secrets.suspect(String(data));
    } else if (Array.isArray(data)) {
      for (const item of data) this.learn(item, name, keys);
    } else if (isObject(data)) {
      for (const key in data) this.learn(data[key], key, keysUnder(name, keys));
    }
  }

  /** Registers a value that will be sent as a credential. */
  learnCredential(value: unknown): void {
    if (typeof value === "string") this.secrets.suspect(value.replace(/^(?:Bearer|Basic|Token) +/i, ""));
    else if (isNumber(value)) this.secrets.suspect(String(value));
  }

  /** Registers the secrets in the URL, the headers and the body of a request or a response. */
  learnMessage(message: Request | Response): void {
    const { secrets } = this;
    secrets.addHeaders(message.headers);
    const isRequest = "url" in message;
    if (!isRequest) secrets.addHeaders(message.trailers);
    const urls = isRequest
      ? [message.url]
      : [message.headers.Location ?? "", ...message.redirects?.map(({ to }) => to) ?? []];
    for (const url of urls) secrets.addUrl(url);
    if (!this.byName) return;
    for (const { value } of urls.flatMap(findSecretFields)) secrets.suspect(value);
    if (message.body) this.learnBody(message.body, isRequest ? 0 : message.status);
  }

  /** Registers the secrets in a body, or in a message of a stream. `status` is that of the response, if it is one's. */
  learnBody(body: Body, status: number = 0): void {
    if (!this.byName) return;
    for (const { value } of this.#fieldsOf(body, status)) this.secrets.suspect(value);
  }

  text(text: string): string {
    // Known secrets go first: one may hold a character at which a field's value would seem to end.
    const hidden = this.secrets.hide(text);
    return this.byName ? withoutFields(hidden, findSecretFields(hidden)) : hidden;
  }

  /** Redacts a record or an event. What needs no change is shared with the original. */
  record<T>(value: T): T {
    return this.#walk(value, "", "record") as T;
  }

  /** Redacts the user's or the API's data, in which every key is theirs. */
  data<T>(value: T): T {
    return this.#walk(value, "", "data") as T;
  }

  /** A JSON body stays JSON, with the same keys. `status` is that of the response, if the body is one's. */
  body(body: Body, status: number = 0): Body {
    const text = textOf(body);
    let hidden = this.secrets.hide(text);
    if (this.byName) {
      const fields = hidden === text ? this.#fieldsOf(body, status) : secretFieldsOf(hidden, status);
      hidden = withoutFields(hidden, fields);
    }
    if (hidden === text) return body;
    const redacted = body.isText ? this.#withText(body, hidden, status) : new Body(fromByteString(hidden));
    // A secret that is a bare number leaves a mark without quotes.
    const isBroken = body.isJson && !redacted.isJson && body.shallowJson !== undefined;
    return isBroken ? new Body(JSON.stringify(this.data(body.shallowJson))) : redacted;
  }

  /** A body that reads as `hidden`. It keeps its charset and its byte order mark, if hiding in the bytes gives that text. */
  #withText(body: Body, hidden: string, status: number): Body {
    if (body.isPlainUtf8) return new Body(hidden);
    const known = this.secrets.hide(toByteString(body.bytes));
    const bytes = fromByteString(this.byName ? withoutFields(known, secretFieldsOf(known, status)) : known);
    const inPlace = new Body(bytes, bytes.length, body.charset);
    return inPlace.isText && inPlace.text === hidden ? inPlace : new Body(hidden);
  }

  #fieldsOf(body: Body, status: number): SecretField[] {
    const fields = this.#bodyFields.get(body) ?? secretFieldsOf(textOf(body), status);
    this.#bodyFields.set(body, fields);
    return fields;
  }

  #isSecretValue(name: string, value: string | number | ExactNumber, keys: Keys): boolean {
    if (!this.byName || keys === "record") return false;
    if (typeof value !== "string") return isSecretNumber(name, String(value));
    if (keys === "secret" && !describesSecret(name)) return value !== "" && !isReference(value);
    return isSecretField(name, value);
  }

  /** `name` is the key that the value lies under, and `keys` says whose key that is. */
  #walk(value: unknown, name: string, keys: Keys): unknown {
    if (typeof value === "string") {
      if (keys === "headers" && this.secrets.isCredentialHeader(name) && value !== "") return REDACTED;
      if ((keys === "record" || keys === "plan") && NAME_KEYS.has(name)) return value;
      return this.#isSecretValue(name, value, keys) ? REDACTED : this.text(value);
    }
    if (isNumber(value)) {
      const isKnown = (): boolean => String(value).length >= SHORTEST_SEARCHED && this.secrets.occurIn(String(value));
      return keys !== "record" && (this.#isSecretValue(name, value, keys) || isKnown()) ? REDACTED : value;
    }
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Body) return this.body(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.#walk(item, name, keys));
      return items.some((item, index) => item !== value[index]) ? items : value;
    }
    return this.#walkObject(value as Record<string, unknown>, keysUnder(name, keys));
  }

  #walkObject(object: Record<string, unknown>, keys: Keys): object {
    let copy: Record<string, unknown> | undefined;
    for (const key in object) {
      const item = object[key];
      if (item === undefined) continue;
      const hidden = this.#walkMember(object, key, keys);
      const shownKey = keys === "data" || keys === "secret" ? this.#key(key) : key;
      if (hidden === item && shownKey === key) continue;
      copy ??= { ...object };
      if (shownKey !== key) delete copy[key];
      copy[shownKey] = hidden;
    }
    return copy ?? object;
  }

  #walkMember(object: Record<string, unknown>, key: string, keys: Keys): unknown {
    const item = object[key];
    if (item instanceof Body) return this.body(item, typeof object.status === "number" ? object.status : 0);
    if (keys === "record" && key === "messages" && "via" in object) return this.#messages(item as StreamMessage[]);
    if (keys !== "record" && keys !== "plan") return this.#walk(item, key, keys);
    const contents = CONTENTS.get(key);
    if (contents !== "data") return this.#walk(item, key, keys);
    // A resolution, a check and a displayed output keep a value apart from its name.
    const name = object.inputName ?? object.name ?? object.path ?? object.input;
    return this.#walk(item, typeof name === "string" ? name : "", "data");
  }

  /** The content of a message is hidden as a body is, so JSON stays JSON and bytes are searched too. */
  #messages(messages: StreamMessage[]): StreamMessage[] {
    const hidden = messages.map((message) => {
      const content = contentOf(message);
      const body = this.body(content);
      const type = this.text(message.type);
      const id = message.id && this.text(message.id);
      if (body === content && type === message.type && id === message.id) return message;
      const shown = message.base64 === undefined ? { text: body.text } : { base64: body.bytes.toBase64() };
      return { ...message, type, id, ...shown };
    });
    return hidden.some((message, index) => message !== messages[index]) ? hidden : messages;
  }

  /** A secret may be a key, as in a table of tokens. A short one is not looked for there: it would rename fields. */
  #key(key: string): string {
    return key.length < SHORTEST_SEARCHED ? key : this.secrets.hide(key);
  }
}

function secretFieldsOf(text: string, status: number): SecretField[] {
  return findSecretFields(text).filter((field) => !isComplaint(status, field));
}

/** Whose keys the object has that lies under `name`. */
function keysUnder(name: string, keys: Keys): Keys {
  if (keys === "record" || keys === "plan") return CONTENTS.get(name) ?? keys;
  if (holdsSecrets(name)) return "secret";
  return keys === "secret" && !describesSecret(name) ? "secret" : "data";
}
