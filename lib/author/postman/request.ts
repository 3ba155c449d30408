/** Writes one request of a collection, with its variables, its body and its authentication. */
import { type Json, type JsonObject, own, tryParseJson } from "../../core/json.ts";
import { basicAuthorization, loginHeader, splitAddress } from "../inline/address.ts";
import { type Credentials, isCredential, type Spot, withoutScheme } from "../inline/credentials.ts";
import { decoderFor, type Fill, inlineRequest, type Pair, type Part, type PlainBody } from "../inline/request.ts";
import { type PlainRequest, whyUnsendable } from "../inline/request.ts";
import { fromExpression, merged, type Pieces } from "../inline/text.ts";
import { type Auth, enabledIn, type Item, objectIn, pairsIn, textIn } from "./collection.ts";
import { dynamicText } from "./dynamic.ts";
import type { FolderPlan, Variables } from "./variables.ts";

const RAW_TYPES: Record<string, string> = {
  json: "application/json",
  xml: "application/xml",
  html: "text/html",
  javascript: "application/javascript",
};

/** Postman drops the body of these, unless it is told not to. */
const BODILESS = ["GET", "HEAD", "COPY", "PURGE", "UNLOCK"];

/** Postman stops filling variables into variables at this depth. */
const DEEPEST = 19;
const MOST_FILLINGS = 10_000;

/** What all the requests of a collection share. */
export interface Shared {
  variables: Variables;
  credentials: Credentials;
  /** The base URL of the project. It is not known on the first reading. */
  base?: string;
  server?: string;
  /** The authentication that the environment sends. */
  environmentAuth?: Auth;
  /** Gives a file's path from the plan. */
  pathFromPlan(path: string): string;
}

export class RequestWriter {
  readonly gaps: string[] = [];
  /** The recorded base URL, and the variable that holds it. */
  base = "";
  baseVariable?: string;
  #fillings = 0;

  constructor(readonly shared: Shared, readonly plan: FolderPlan) {}

  /** With `keepsSyntax`, a file's variable that holds a part of a URL's syntax is written out, so that it is not escaped. */
  fill(text: string, keepsSyntax = false, depth = 0): Pieces {
    return merged(
      text.split(/\{\{([^{}]*)\}\}/).flatMap((piece, index): Pieces => {
        if (index % 2 === 0) return [piece];
        if (depth === DEEPEST || ++this.#fillings > MOST_FILLINGS) {
          return this.#gap(`the variable ${piece} holds itself`, piece);
        }
        const { variables } = this.shared;
        let value = variables.get(undefined, piece, this.plan);
        if (value.kind === "known" && value.value === undefined) {
          if (piece.startsWith("$")) {
            return dynamicText(piece.slice(1)) ?? this.#gap(`the dynamic variable ${piece} has no counterpart`, piece);
          }
          value = variables.unsetVariable(piece, this.plan);
        }
        if (value.kind === "known") return this.fill(textIn(value.value), keepsSyntax, depth + 1);
        const { recorded = "" } = value;
        const isWrittenOut = recorded.includes("{{") || (keepsSyntax && /[/?&%]/.test(recorded));
        return isWrittenOut ? this.fill(recorded, keepsSyntax, depth + 1) : fromExpression(value.text);
      }),
    );
  }

  /** The keys of the step that say what it sends, and as whom. */
  write(item: Item): { as?: string; request: string | object } {
    const { credentials, environmentAuth } = this.shared;
    const { login, ...address } = this.#address(item.url);
    const headers = item.headers.map(({ name, value }) => ({ name: this.#fixed(name), value }));
    const request: PlainRequest = {
      method: this.#fixed(item.method),
      ...address,
      headers,
      body: this.#body(item, headers),
    };
    if (item.behaviour.followRedirects === false) request.redirects = false;
    const obstacle = whyUnsendable(request);
    if (obstacle) {
      this.gaps.push(obstacle);
      request.body = undefined;
    }
    const isEnvironments = item.auth === environmentAuth && address.start === undefined;
    const ready = isEnvironments ? {} : this.#authHeaders(item.auth, request);
    if (login) ready.Authorization ??= loginHeader(login, credentials, (value) => this.fill(value));
    const fill: Fill = (spot, value) => this.#guarded(spot, value);
    const isReplaced = environmentAuth?.type !== "apikey" && "Authorization" in ready;
    const as = environmentAuth && !isEnvironments && !isReplaced ? "anonymous" : undefined;
    return { as, request: inlineRequest(request, fill, ready) };
  }

  /** The text with every variable of a file written out. Nothing if it needs one that only a run knows. */
  recordedText(text: string, depth = 0): string | undefined {
    const pieces = text.split(/\{\{([^{}]*)\}\}/).map((piece, index) => {
      if (index % 2 === 0) return piece;
      const value = this.shared.variables.peek(piece);
      return value === undefined || depth === DEEPEST || ++this.#fillings > MOST_FILLINGS
        ? undefined
        : this.recordedText(value, depth + 1);
    });
    return pieces.includes(undefined) ? undefined : pieces.join("");
  }

  /** A variable that is sent where a credential goes is one, whatever it is called. */
  #guarded(spot: Spot, written: string): Pieces {
    const recorded = written.includes("{{") ? this.recordedText(written) : undefined;
    const isSole = /^(?:\w+ )?\{\{[^{}]*\}\}$/.test(written);
    if (recorded && isSole && isCredential(spot, recorded)) {
      const name = written.replace(/.*\{\{|\}\}/g, "");
      const { scheme, rest } = withoutScheme(recorded);
      return [
        scheme,
        ...fromExpression(`env.${this.shared.credentials.variableFor(name, rest, `the Postman variable ${name}`)}`),
      ];
    }
    const text = this.fill(written, spot.place === "path" || spot.place === "query");
    return this.shared.credentials.guarded(spot, text, decoderFor(spot));
  }

  #gap(why: string, name: string): Pieces {
    if (!this.gaps.includes(why)) this.gaps.push(why);
    return [`{{${name}}}`];
  }

  /** For a place that takes no placeholder, such as a header's name. */
  #fixed(text: string): string {
    const fixed = this.recordedText(text);
    if (fixed === undefined) this.gaps.push(`${text} is a name that only a run could fill in`);
    return fixed ?? text.replace(/[{}]/g, "");
  }

  #address(written: string): { start?: Pieces; path: string; login?: string } {
    const { base: projectBase, server, variables } = this.shared;
    const [, head = "", rest = ""] = /^((?:[^/]*:\/\/)?(?:\{\{[^{}]*\}\}|[^/?#])*)([^#]*)/s.exec(written) ?? [];
    const recorded = this.recordedText(head);
    const sole = /^\{\{([^{}]*)\}\}$/.exec(head)?.[1];
    if (sole && variables.isMarkedSecret(sole) && !server) return { start: this.fill(head), path: rest };
    if (recorded === undefined) {
      const names = [...head.matchAll(/\{\{([^{}]*)\}\}/g)].map(([, name]) => name);
      const isSetByRun = names.some((name) => variables.peek(name) === undefined && variables.has(name));
      return isSetByRun ? { start: this.fill(head), path: rest } : { path: rest.startsWith("/") ? rest : `/${rest}` };
    }
    const { origin, path, login } = splitAddress(recorded + rest);
    const prefix = splitAddress(recorded).path.replace(/\/$/, "");
    const isBase = sole !== undefined && rest.startsWith("/") && !prefix.includes("?");
    this.base = isBase ? origin + prefix : origin;
    this.baseVariable = isBase ? sole : undefined;
    const whole = origin + path;
    if (projectBase && whole.startsWith(`${projectBase}/`)) return { path: whole.slice(projectBase.length), login };
    return { start: [server ? splitAddress(server).origin : origin], path, login };
  }

  #body({ method, body, behaviour, scripts }: Item, headers: Pair[]): PlainBody | undefined {
    if (!body || (BODILESS.includes(method) && !behaviour.disableBodyPruning)) return undefined;
    const usualType = (value: string): void => {
      if (!headers.some(({ name }) => /^content-type$/i.test(name))) headers.push({ name: "Content-Type", value });
    };
    if (body.mode === "raw" && textIn(body.raw) !== "") {
      usualType(own(RAW_TYPES, textIn(objectIn(objectIn(body.options).raw).language)) ?? "text/plain");
      return { kind: "text", text: textIn(body.raw) };
    }
    if (body.mode === "urlencoded" && pairsIn(body.urlencoded).length > 0) {
      usualType("application/x-www-form-urlencoded");
      return { kind: "form", fields: pairsIn(body.urlencoded) };
    }
    if (body.mode === "formdata" && enabledIn(body.formdata).length > 0) {
      return { kind: "multipart", parts: enabledIn(body.formdata).flatMap((part) => this.#parts(part)) };
    }
    if (body.mode === "file") {
      return this.#files(objectIn(body.file).src).map((path) => ({ kind: "file" as const, path })).at(0);
    }
    if (body.mode !== "graphql") return undefined;
    const { query, variables } = objectIn(body.graphql);
    // A test that reads the errors wants to see them.
    const allowErrors = scripts.test.some((script) => script.includes("errors")) || undefined;
    const variablesText = textIn(variables).trim();
    const parsed = tryParseJson(variablesText);
    const hasPlaceholder = textIn(query).includes("{{") || (variablesText !== "" && parsed === undefined);
    if (!hasPlaceholder) return { kind: "graphql", query: textIn(query), variables: parsed, allowErrors };
    usualType("application/json");
    return { kind: "text", text: `{"query": ${JSON.stringify(textIn(query))}, "variables": ${variablesText || "{}"}}` };
  }

  #parts({ key, type, value, src, contentType }: JsonObject): Part[] {
    const about = { name: this.#fixed(textIn(key)), contentType: textIn(contentType) || undefined };
    return type === "file"
      ? this.#files(src).map((file) => ({ ...about, file }))
      : [{ ...about, value: textIn(value) }];
  }

  #files(src: Json | undefined): string[] {
    const paths = [src ?? []].flat().map(textIn).filter(Boolean);
    if (paths.length === 0) this.gaps.push("the collection does not say which file is sent");
    return paths.map((path) => this.shared.pathFromPlan(this.#fixed(path)));
  }

  /** An API key that goes in the query is added to the request. */
  #authHeaders(auth: Auth | undefined, request: PlainRequest): Record<string, Pieces> {
    if (!auth || auth.type === "noauth") return {};
    const {
      type,
      settings: { username = "", password = "", token = "", accessToken = "", key = "", value = "", ...more },
    } = auth;
    const secret = (name: string, written: string): Pieces => this.#guarded({ place: "header", name }, written);
    if (type === "basic") {
      const user = password === "" ? secret("apiKey", username) : this.fill(username);
      return { Authorization: basicAuthorization(user, secret("password", password)) };
    }
    if (type === "bearer") return { Authorization: ["Bearer ", ...secret("token", token)] };
    if (type === "oauth2" && more.addTokenTo !== "queryParams") {
      return {
        Authorization: [
          `${(more.headerPrefix ?? "Bearer").trim()} `,
          ...secret("accessToken", accessToken || "{{accessToken}}"),
        ],
      };
    }
    if (type === "apikey" && more.in !== "query") return { [this.#fixed(key)]: secret("apiKey", value) };
    if (type === "apikey") {
      request.end = [request.path.includes("?") ? "&" : "?", `${this.#fixed(key)}=`, ...secret("apiKey", value)];
    } else this.gaps.push(`authentication by ${type} is not supported`);
    return {};
  }
}
